#pragma once

#include <sys/resource.h>
#include <unistd.h>
#ifdef __APPLE__
#include <mach/mach.h>
#endif

#include <algorithm>
#include <array>
#include <fstream>
#include <iomanip>
#include <string>
#include <string_view>

#include "scena/core/context.hpp"
#include "scena/core/control_group.hpp"
#include "scena/core/types.hpp"

namespace scena::inline SCENA_ABI {

/// The size of a dense matrix in bytes, as a double so that an oversized request cannot overflow.
template <class T = float>
[[nodiscard]] double bytes_of(Index rows, Index columns) {
    return static_cast<double>(rows) * static_cast<double>(columns) * sizeof(T);
}

/// Formats `bytes` as, for example, "1.5 GB", in powers of 1024.
[[nodiscard]] inline std::string format_size(double bytes) {
    constexpr std::array units{"B", "kB", "MB", "GB", "TB", "PB"};
    std::size_t unit = 0;
    for (; bytes >= 1000 && unit + 1 < units.size(); ++unit) bytes /= 1024;
    return concat(std::fixed, std::setprecision(bytes < 10 && unit > 0 ? 1 : 0), bytes, ' ',
                  units[unit]);
}

/// The minimum of the physical memory, `ulimit -v` and the control groups' limit, in bytes.
[[nodiscard]] inline double machine_memory() {
    double limit = bytes_of<char>(sysconf(_SC_PHYS_PAGES), sysconf(_SC_PAGESIZE));
    if (rlimit space{}; getrlimit(RLIMIT_AS, &space) == 0) {
        limit = std::min(limit, static_cast<double>(space.rlim_cur));
    }
    return std::min(limit, ControlGroups{}.memory());
}

/// The total budget in bytes, including `context.memory_held`.
[[nodiscard]] inline double memory_limit(const Context& context) {
    static const double default_limit = 0.8 * machine_memory();
    return context.memory > 0 ? static_cast<double>(context.memory) : default_limit;
}

/// The bytes that a job may still allocate.
[[nodiscard]] inline double memory_budget(const Context& context) {
    return std::max(memory_limit(context) - static_cast<double>(context.memory_held), 1.0);
}

/// The resident set size of the process.
[[nodiscard]] inline std::size_t resident_bytes() {
#ifdef __APPLE__
    mach_task_basic_info task{};
    mach_msg_type_number_t size = MACH_TASK_BASIC_INFO_COUNT;
    task_info(mach_task_self(), MACH_TASK_BASIC_INFO, reinterpret_cast<task_info_t>(&task), &size);
    return task.resident_size;
#else
    std::size_t mapped = 0;
    std::size_t resident = 0;
    std::ifstream("/proc/self/statm") >> mapped >> resident;
    return resident * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
#endif
}

/// An allowance for the program's code and the buffers of BLAS and HDF5, which become resident
/// during a job.
inline constexpr std::size_t process_overhead = std::size_t{16} << 20;

/// Throws `MemoryError` if the peak `bytes` of `job` exceed the budget; `remedy` ends the message.
/// The message suggests a sufficient budget: it is rounded up, includes the memory already in use,
/// and has a margin for counts that a larger budget would load instead of streaming.
inline void require_memory(const Context& context, double bytes, std::string_view job,
                           std::string_view remedy) {
    if (bytes <= memory_budget(context)) return;
    const std::size_t held =
        std::max(context.memory_held, context.budget_covers_process ? 3 * process_overhead : 0);
    // At least two digits are shown, so rounding loses under 5%.
    const double sufficient_budget =
        1.2 * (bytes + static_cast<double>(held + context.memory_later));
    throw MemoryError(job, " needs ", format_size(sufficient_budget), " and the memory budget is ",
                      format_size(memory_limit(context)), "; ", remedy);
}

}  // namespace scena::inline SCENA_ABI
