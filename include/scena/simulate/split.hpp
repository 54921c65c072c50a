#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "scena/simulate/redrawn.hpp"

namespace scena::inline SCENA_ABI {

/// Draws the first half's part of `count` from Binomial(count, 1/2). A fractional remainder goes to
/// one half undivided.
[[nodiscard]] inline float draw_half(float count, Random& random) {
    if (count > 1000) {
        return std::clamp(
            std::round((count + std::sqrt(count) * static_cast<float>(random.normal())) / 2), 0.0F,
            count);
    }
    int coins = static_cast<int>(count);
    const float fraction = count - static_cast<float>(coins);
    int heads = 0;
    for (; coins > 63; coins -= 64) heads += std::popcount(random());
    const std::uint64_t bits = random();
    heads += std::popcount(bits & ((std::uint64_t{1} << coins) - 1));
    return static_cast<float>(heads) + fraction * static_cast<float>(static_cast<int>(bits >> 63));
}

/// The counts in two halves that add up to them. Poisson counts split into independent ones, so
/// each half is a second measurement of the same cells.
SCENA_DECLARED [[nodiscard]] inline std::array<Cells, 2> split_counts(const Cells& counts,
                                                                      const Context& context = {}) {
    const auto half = [&](bool first) -> Cells {
        const auto draw = [first](Random random) {
            return [first, random](float count) mutable {
                const float drawn = draw_half(count, random);
                return first ? drawn : count - drawn;
            };
        };
        return Redrawn(counts, draw, Random(context.seed, "split"));
    };
    return {half(true), half(false)};
}

}  // namespace scena::inline SCENA_ABI
