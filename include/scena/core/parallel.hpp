#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <thread>
#include <utility>
#include <vector>

#ifdef __linux__
#include <sched.h>
#endif

#include "scena/core/context.hpp"
#include "scena/core/control_group.hpp"
#include "scena/core/types.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// The number of cores under the affinity mask and the CPU quota. `hardware_concurrency` ignores
/// both.
[[nodiscard]] inline int usable_cores(const ControlGroups& groups = {}) {
    double cores = std::thread::hardware_concurrency();
#ifdef __linux__
    if (cpu_set_t allowed; sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        cores = CPU_COUNT(&allowed);
#endif
    return std::max(1, static_cast<int>(std::min(cores, std::ceil(groups.cores()))));
}

}  // namespace detail

/// The number of threads for a loop started here: 1 inside another parallel loop. Each thread
/// buffers its own chunks of cells, so a small memory budget lowers the number.
[[nodiscard, gnu::noinline]] inline int thread_count(const Context& context) {
    static const int cores = detail::usable_cores();
    if (detail::ThreadPool::inside()) return 1;
    constexpr std::size_t bytes_per_thread = std::size_t{128} << 20;
    const int requested = context.threads > 0 ? context.threads : cores;
    if (context.memory == 0) return requested;
    return static_cast<int>(
        std::clamp<std::size_t>(context.memory / bytes_per_thread, 1, requested));
}

/// Calls `body(task, worker)` for each task in [0, tasks), in order of start. `worker` is below
/// `thread_count(context)` and indexes per-thread scratch space. The first exception ends the loop
/// and is rethrown.
[[gnu::noinline]] inline void parallel_for(const Context& context, Index tasks,
                                           FunctionRef<void(Index task, int worker)> body) {
    const auto workers = static_cast<int>(std::min<Index>(thread_count(context), tasks));
    if (workers <= 1) {
        for (Index task = 0; task < tasks; ++task) {
            context.throw_if_cancelled();
            body(task, 0);
        }
        return;
    }
    std::atomic<Index> next = 0;
    const auto work = [&](int worker) {
        for (Index task = next++; task < tasks; task = next++) {
            context.throw_if_cancelled();
            body(task, worker);
        }
    };
    detail::ThreadPool::shared().run(workers - 1, work, [&] { next = tasks; });
}

/// Runs two single-threaded tasks concurrently.
inline void side_by_side(const Context& context, FunctionRef<void()> first,
                         FunctionRef<void()> second) {
    parallel_for(context, 2, [&](Index task, int) { task == 0 ? first() : second(); });
}

/// Splits [0, size) into ranges of at most `grain` indices.
[[nodiscard]] inline std::vector<Range> split_range(Index size, Index grain) {
    std::vector<Range> ranges;
    grain = std::max<Index>(grain, 1);
    for (Index first = 0; first < size; first += grain) {
        ranges.push_back({first, std::min(grain, size - first)});
    }
    return ranges;
}

/// Splits `full` into ranges of at most `grain` indices.
[[nodiscard]] inline std::vector<Range> split_range(Range full, Index grain) {
    auto ranges = split_range(full.size, grain);
    for (Range& range : ranges) range.first += full.first;
    return ranges;
}

/// Calls `body(range, worker)` for ranges of at most `grain` that cover [0, size).
[[gnu::noinline]] inline void parallel_ranges(const Context& context, Index size, Index grain,
                                              FunctionRef<void(Range range, int worker)> body) {
    const auto ranges = split_range(size, grain);
    parallel_for(context, std::ssize(ranges),
                 [&](Index task, int worker) { body(ranges[task], worker); });
}

}  // namespace scena::inline SCENA_ABI
