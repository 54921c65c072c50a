#pragma once

#include <algorithm>
#include <cmath>
#include <string>

#include "scena/imputers/imputer.hpp"
#include "scena/imputers/sparse_svd.hpp"

/// ALRA (Linderman et al. 2022): a low-rank approximation in which each gene's values up to the
/// size of its most negative ones are taken as true zeros.

namespace scena::inline SCENA_ABI {

struct AlraOptions {
    /// 0 selects the last gap between singular values that exceeds the gaps of the noise.
    Index rank = 0;
    /// A gene's threshold is the absolute value of this quantile of its approximation.
    double quantile = 0.001;
};

/// Selects the rank at the last gap that is more than 6 standard deviations above the mean of the
/// last fifth of the gaps.
template <class Real = float>
[[nodiscard]] Index alra_rank(const Column<Real>& singular_values) {
    constexpr Index min_value_count = 15;
    if (singular_values.size() < min_value_count) {
        throw InputError(
            "ALRA needs 15 genes and 15 cells to estimate its rank; give more of them, or set the "
            "rank (",
            setting("rank"), " of impute)");
    }
    // Singular values below 0.002 of the largest are dominated by rounding error.
    const Index count = (singular_values.array() > 2e-3F * singular_values[0]).count() - 1;
    if (count + 1 < min_value_count) return count + 1;
    const Column<Real> gaps = singular_values.head(count) - singular_values.segment(1, count);
    const auto noise = gaps.tail(count / 5 + 2).array();
    const float spread =
        std::sqrt((noise - noise.mean()).square().sum() / static_cast<float>(noise.size() - 1));
    Index rank = count;
    while (rank > 1 && gaps[rank - 1] <= noise.mean() + 6 * spread) --rank;
    return rank;
}

struct Alra {
    AlraOptions options = {};

    static constexpr Scale scale{.total = 1e4};
    static constexpr bool scales_by_depth = true;
    static constexpr DenseNeeds needs{.genes_by_cells = 1.5};

    [[nodiscard]] static std::string name() { return "alra"; }

    SCENA_DECLARED [[nodiscard]] Imputation impute(const Counts& counts,
                                                   const Context& context = {}) const;

private:
    struct Spread {
        float mean;
        /// NaN with fewer than two values.
        float deviation;
    };

    template <class Real = float>
    static Spread spread_of_positive(const Eigen::ArrayX<Real>& values) {
        const auto count = static_cast<float>((values > 0).count());
        const float mean = values.sum() / count;
        const float squares = (values > 0).select(values - mean, 0).square().sum();
        return {mean, count > 1 ? std::sqrt(squares / (count - 1)) : NAN};
    }

    template <class Real = float>
    [[nodiscard]] Column<Real> complete_gene(const Eigen::ArrayX<Real>& observed,
                                             const Eigen::ArrayX<Real>& fitted) const {
        if ((observed == 0).all()) return observed;
        const auto threshold = static_cast<float>(std::abs(quantile(fitted, options.quantile)));
        Eigen::ArrayX<Real> kept = (fitted > threshold).select(fitted, 0);
        const Spread from = spread_of_positive(kept);
        const Spread to = spread_of_positive(observed);
        if (from.deviation > 1e-5F * from.mean && to.deviation >= 0) {
            const float stretch = to.deviation / from.deviation;
            kept = (kept > 0).select((kept - from.mean) * stretch + to.mean, 0);
        }
        return (kept > 0).select(kept, observed);
    }
};

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/imputers/alra.ipp"
#endif
