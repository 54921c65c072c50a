#pragma once

#include <algorithm>

#include "scena/core/types.hpp"

namespace scena::inline SCENA_ABI {

/// Evenly spaced points, between which a function is interpolated linearly.
struct Knots {
    double first = 0;
    double step = 1;
    Index count = 1;

    /// The knot at or below a position, and the weight of the next one.
    struct Interpolation {
        Index knot;
        float next;
    };

    [[nodiscard]] static Knots spanning(const VectorD& positions, Index count) {
        const auto [lowest, highest] =
            std::minmax_element(positions.data(), positions.data() + positions.size());
        const double low = *lowest;
        const double span = *highest - low;
        if (count < 2 || span < 1e-6) return {low, 1, 1};
        return {low, span / static_cast<double>(count - 1), count};
    }

    [[nodiscard]] double operator[](Index knot) const {
        return first + step * static_cast<double>(knot);
    }

    [[nodiscard]] double span() const { return step * static_cast<double>(count - 1); }

    [[nodiscard]] Interpolation locate(double position) const {
        if (count == 1) return {0, 0};
        const double scaled =
            std::clamp((position - first) / step, 0.0, static_cast<double>(count - 1));
        const Index knot = std::min(static_cast<Index>(scaled), count - 2);
        return {knot, static_cast<float>(scaled - static_cast<double>(knot))};
    }
};

}  // namespace scena::inline SCENA_ABI
