#pragma once

#include <algorithm>
#include <utility>

#include "scena/model/latent/loadings.hpp"
#include "scena/model/latent/model_terms.hpp"

/// The terms that priors add to the model.

namespace scena::inline SCENA_ABI {

namespace detail {

/// Adds the factors that references show to `loadings`.
SCENA_DECLARED inline void add_transferred_factors(Loadings& loadings, const LatentModel& model,
                                                   const GenePriors& priors,
                                                   const Context& context) {
    for (const GenePrior& prior : priors) {
        if (prior.loadings.size() == 0) continue;
        const Matrix added = transfer_factors(prior.loadings, *model.genes, model.observed,
                                              loadings.of_features, context);
        // The loadings of another study are taken to differ from these cells' by half their size.
        const Matrix variances = tabulate(
            added.rows(), added.cols(), [&](Index g, Index k) { return squared(added(g, k) / 2); });
        loadings.of_targets = append_columns(loadings.of_targets, added);
        loadings.predicted = append_columns(loadings.predicted, added);
        loadings.inclusion =
            append_columns(loadings.inclusion, Matrix::Zero(added.rows(), added.cols()));
        loadings.variances = append_columns(loadings.variances, variances);
        loadings.of_features = append_columns(loadings.of_features,
                                              scaled_rows(added, model.genes->get_attenuations()));
    }
}

/// Regresses what the factors leave of C on the priors' kernels, for β.
SCENA_DECLARED inline void fit_prior_terms(LatentModel& model, const Loadings& loadings,
                                           const GenePriors& priors, const Context& context) {
    const Index count = std::ssize(priors);
    if (count == 0) return;
    const Vector attenuation = model.genes->get_attenuations();
    const Vector shared = row_squares(loadings.of_targets) + model.sparse_loadings.diagonal();
    const Vector unexplained = tabulate(shared.size(), [&](Index g) {
        return attenuation[g] > 0 ? std::sqrt(std::max(1 - shared[g], 0.0F)) : 0;
    });
    for (const GenePrior& prior : priors)
        model.prior_terms.push_back(scaled_estimate(prior.kernel, unexplained));
    const SparseLoadings sparse = model.sparse_loadings.scale_genes(attenuation);
    MatrixD sums = sum_pair_gram(count + 1, shared.size(), context,
                                 [&](Index p, Tile tile, MatrixSpan values) {
                                     if (p < count) {
                                         model.prior_terms[p].fill(tile, values);
                                         scale_tile(tile, attenuation, values);
                                         return;
                                     }
                                     values = std::as_const(model.observed)[tile];
                                     factor_tile(tile, loadings.of_features, values, {-1, 1});
                                     sparse.add_tile(tile, values, -1);
                                 });
    // Each entry of C has the variance 1 / cells; one standard error is taken off each effect.
    const VectorD cross = tabulate<double>(count, [&](Index p) {
        return sums(p, count) -
               std::sqrt(sums(p, p) / static_cast<double>(model.genes->free_cells));
    });
    model.prior_weights = nonnegative_least_squares(sums.topLeftCorner(count, count), cross,
                                                    VectorD::Zero(count), VectorD::Ones(count));
    // A database's kernel also matches the sampling noise of the largest factors. On held-out real
    // cells, about a quarter of the fitted weight holds.
    for (Index p = 0; p < count; ++p)
        model.prior_weights[p] *= priors[p].loadings.size() > 0 ? 1 : 0.25;
}

/// The share of the factors' variance on the scale of u that `part` accounts for.
[[nodiscard]] inline double compute_share(const Matrix& part, const Loadings& loadings,
                                          const Vector& attenuation) {
    const auto total = [&](const Matrix& matrix) {
        return row_squares(scaled_rows(matrix, attenuation)).sum();
    };
    return std::clamp(total(part) / (total(loadings.of_targets) + 1e-20), 0.0, 1.0);
}

}  // namespace detail

}  // namespace scena::inline SCENA_ABI
