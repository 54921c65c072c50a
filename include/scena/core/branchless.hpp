#pragma once

#include <bit>
#include <cstdint>
#include <numbers>

#include "scena/core/config.hpp"

/// Functions for `fill_vectorized`. The standard ones set `errno` or may branch, which keeps a
/// compiler from vectorising, and Eigen's are fixed to the instructions of the build.

namespace scena::inline SCENA_ABI {
namespace detail::branchless {

[[nodiscard]] inline float choose(bool condition, float yes, float no) {
    const std::int32_t mask = -static_cast<std::int32_t>(condition);
    return std::bit_cast<float>((std::bit_cast<std::int32_t>(yes) & mask) |
                                (std::bit_cast<std::int32_t>(no) & ~mask));
}

[[nodiscard]] inline float max(float a, float b) {
    return choose(a < b, b, a);
}

[[nodiscard]] inline float min(float a, float b) {
    return choose(b < a, b, a);
}

/// 1 / √x to a float's precision, by Newton's method from halving the exponent. Finite at 0.
[[nodiscard]] inline float inverse_sqrt(float x) {
    auto y = std::bit_cast<float>(0x5f375a86 - (std::bit_cast<std::int32_t>(x) >> 1));
    y *= 1.5F - 0.5F * x * y * y;
    y *= 1.5F - 0.5F * x * y * y;
    return y + y * (0.5F - 0.5F * x * y * y);
}

[[nodiscard]] inline float sqrt(float x) {
    return x * inverse_sqrt(x);
}

/// For normal x > 0. With x = 2ᵉ m and m within √2 of 1, ln m = 2 atanh((m - 1) / (m + 1)).
[[nodiscard]] inline float log(float x) {
    constexpr auto lowest = std::bit_cast<std::int32_t>(std::numbers::sqrt2_v<float> / 2);
    const std::int32_t above = std::bit_cast<std::int32_t>(x) - lowest;
    const auto m = std::bit_cast<float>((above & 0x7fffff) + lowest);
    const float s = (m - 1) / (m + 1);
    const float t = s * s;
    return static_cast<float>(above >> 23) * std::numbers::ln2_v<float> +
           s * (2 + t * (2.0F / 3 + t * (2.0F / 5 + t * (2.0F / 7 + t * (2.0F / 9)))));
}

/// For x >= 0. The last term restores what the sum 1 + x rounded away.
[[nodiscard]] inline float log1p(float x) {
    const float sum = 1 + x;
    return log(sum) + (x - (sum - 1)) / sum;
}

}  // namespace detail::branchless
}  // namespace scena::inline SCENA_ABI
