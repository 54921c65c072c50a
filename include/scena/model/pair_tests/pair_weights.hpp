#pragma once

#include <vector>

#include "scena/model/gene_prior.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// How priors move the budget of false discoveries. Half of it is spread as without them, and each
/// prior spreads an equal part of the rest in proportion to the fourth power of its correlations.
/// The weights do not depend on any pair's statistic, so the FDR holds even if a prior is wrong.
class PairWeights {
public:
    PairWeights() = default;
    /// `mean_powers` has each prior's mean of `fill_power`, weighted as the pairs are without it.
    PairWeights(GenePriors priors, VectorD mean_powers)
        : priors_(std::move(priors)), mean_powers_(std::move(mean_powers)) {}

    static void fill_power(const GenePrior& prior, Tile tile, MatrixSpan values) {
        prior.kernel.fill(tile, values);
        if (prior.loadings.size() > 0) factor_tile(tile, prior.loadings, values, {1, 1});
        update_tile(values, [](Index, Index, float r) { return squared(squared(r)); });
    }

    [[nodiscard]] bool empty() const { return priors_.empty(); }

    /// The logarithms of a tile's weights; empty without priors.
    [[nodiscard]] Matrix compute_logs(Tile tile) const {
        if (empty()) return {};
        Matrix weights = Matrix::Constant(tile.rows.size, tile.columns.size, 0.5F);
        Matrix powers(tile.rows.size, tile.columns.size);
        for (Index p = 0; p < mean_powers_.size(); ++p) {
            if (mean_powers_[p] <= 0) continue;
            fill_power(priors_[p], tile, powers);
            add_scaled(
                weights.data(),
                static_cast<float>(0.5 / (mean_powers_[p] * static_cast<double>(priors_.size()))),
                powers.data(), powers.size());
        }
        take_log(weights.data(), weights.size());
        return weights;
    }

private:
    GenePriors priors_;
    VectorD mean_powers_;
};

}  // namespace detail

}  // namespace scena::inline SCENA_ABI
