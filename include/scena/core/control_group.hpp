#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <string>

#include "scena/core/config.hpp"
#include "scena/core/function_ref.hpp"

namespace scena::inline SCENA_ABI {

/// The limits that Linux control groups (v1 or v2) impose on a process, including those of ancestor
/// groups. A limit is infinite if no group sets it.
struct ControlGroups {
    std::filesystem::path membership = "/proc/self/cgroup";
    std::filesystem::path root = "/sys/fs/cgroup";

    [[nodiscard]] double memory() const {
        return find_min_limit("memory", [](const std::filesystem::path& group) {
            return std::min(read_limit(group / "memory.max"),
                            read_limit(group / "memory.limit_in_bytes"));
        });
    }

    /// The CPU quota, in cores.
    [[nodiscard]] double cores() const {
        return find_min_limit("cpu", [](const std::filesystem::path& group) {
            double quota = 0;
            double period = 0;
            if (std::ifstream(group / "cpu.max") >> quota >> period) return quota / period;
            quota = read_limit(group / "cpu.cfs_quota_us");
            return std::isinf(quota) ? quota : quota / read_limit(group / "cpu.cfs_period_us");
        });
    }

private:
    /// "max", -1 and a missing file all mean no limit.
    static double read_limit(const std::filesystem::path& file) {
        double number = 0;
        return std::ifstream(file) >> number && number > 0 ? number : HUGE_VAL;
    }

    double find_min_limit(const std::string& controller,
                          FunctionRef<double(const std::filesystem::path&)> limit_of) const {
        double limit = HUGE_VAL;
        std::ifstream groups(membership);
        // Such as "0::/job/7" or "4:cpu,cpuacct:/job/7".
        for (std::string line; std::getline(groups, line);) {
            const std::size_t first = line.find(':') + 1;
            const std::string listed =
                ',' + line.substr(first, line.find(':', first) - first) + ',';
            const bool unified = listed == ",,";
            if (!unified && listed.find(',' + controller + ',') == std::string::npos) continue;
            for (std::filesystem::path group = line.substr(line.find('/') + 1);;
                 group = group.parent_path()) {
                limit = std::min(limit, limit_of((unified ? root : root / controller) / group));
                if (group.empty()) break;
            }
        }
        return limit;
    }
};

}  // namespace scena::inline SCENA_ABI
