#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>

#include "scena/core/context.hpp"
#include "scena/workflow/settings/settings.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// Such as 4G, 1.5GB or 800MiB, in powers of 1024.
[[nodiscard]] inline std::size_t parse_memory(const std::string& text) {
    const std::size_t split = std::min(text.find_first_not_of("0123456789."), text.size());
    const std::string unit = normalize_token(text.substr(split));
    const std::size_t power = unit.empty() ? 0 : std::string_view("bkmgt").find(unit.front());
    const double number = parse_number(text.substr(0, split)).value_or(0);
    const bool known =
        unit.empty() || (power != std::string::npos && is_one_of(unit.substr(1), {"", "b", "ib"}));
    const double bytes = known ? std::ldexp(number, 10 * static_cast<int>(power)) : 0;
    if (bytes < 1024 || bytes > 1e18)
        throw SettingError(setting("memory"), " takes a size such as 4G or 800M, not ",
                           in_quotes(text));
    return static_cast<std::size_t>(bytes);
}

/// The settings that every workflow has.
struct Resources {
    std::uint64_t seed = Context{}.seed;
    int threads = 0;
    std::string memory = {};

    void describe(SettingList& list) {
        list.add("seed", seed, "Seed of all random choices");
        list.add("threads", threads, "Threads to use (default: all cores)").between(0, 4096);
        list.add("memory", memory, "Memory budget, such as 4G (default: most of the machine's)")
            .value("SIZE");
    }

    [[nodiscard]] Context given_to(Context context) const {
        context.seed = seed;
        context.threads = threads;
        context.memory = memory.empty() ? 0 : parse_memory(memory);
        return context;
    }
};

}  // namespace scena::inline SCENA_ABI::workflow
