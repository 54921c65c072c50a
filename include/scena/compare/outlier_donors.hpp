#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "scena/compare/pair_changes.hpp"

namespace scena::inline SCENA_ABI::detail {

/// The donors on which many significant pairs depend alone: without the donor, under 40% of such a
/// pair's difference would remain. It takes one more pass over the cells, for up to 300 pairs.
SCENA_DECLARED [[nodiscard]] inline std::vector<std::string> find_outlier_donors(
    const PairTests& tests, const RankedTests& ranked, const SampleResiduals& residuals,
    const Contrast& contrast, const SampleRegression& regression, const Context& context) {
    constexpr Index max_examined = 300;
    constexpr Index min_dependent = 4;
    constexpr double min_dependent_share = 0.03;
    constexpr double min_influence = 0.6;
    const Index significant_count = count_significant(ranked, 0.05);
    if (significant_count < min_dependent) return {};
    std::vector<PairChange> pairs(std::min(significant_count, max_examined));
    const Index pair_count = std::ssize(pairs);
    for (Index i = 0; i < pair_count; ++i) {
        const auto [a, b] = tests.order.genes_of(ranked[i * significant_count / pair_count].second);
        pairs[i] = {{}, a, b};
    }
    const MatrixD values = compute_sample_correlations(pairs, residuals, contrast.size(), context);
    Indices dependent_counts(regression.donors.size());
    for (Index i = 0; i < pair_count; ++i) {
        const SampleRegression::Fit fit = regression.fit(values.col(i));
        for (Index d = 0; d < fit.influence.size(); ++d) {
            if (fit.influence[d] * fit.difference > min_influence * squared(fit.difference))
                ++dependent_counts[d];
        }
    }
    std::vector<std::string> names;
    for (const Index d : order_decreasing(dependent_counts)) {
        if (dependent_counts[d] >= min_dependent &&
            static_cast<double>(dependent_counts[d]) >=
                min_dependent_share * static_cast<double>(pair_count))
            names.push_back(contrast.samples[regression.donors[d].first].donor);
    }
    return names;
}

}  // namespace scena::inline SCENA_ABI::detail
