#pragma once

#include <memory>
#include <vector>

#include "scena/model/gene_prior.hpp"
#include "scena/model/latent/sparse_loadings.hpp"
#include "scena/model/pair_tests/pair_null.hpp"
#include "scena/model/pair_tests/pair_weights.hpp"
#include "scena/model/pair_tests/weighted_fdr.hpp"

namespace scena::inline SCENA_ABI {

/// The correlation of the expression behind the counts, as a sum of positive semidefinite terms
/// whose diagonal is under 1:
///
///     R = L Lᵀ + S Sᵀ + P Pᵀ + Σ β s ∘ K ∘ s + t ∘ (C - B Bᵀ) ∘ t
///
/// L holds the posterior mean loadings of the dense factors, and S those of the sparse ones. P has
/// a factor for each significant pair that the others fall short of. K is a
/// prior's kernel, on the share s² of each gene's variance that the factors leave. C is the
/// correlation of the posterior log expression u, and B its projection on the dense factors. For a
/// gene of reliability f², of whose variance the other terms explain the share h, the best linear
/// prediction of the target is (1 - t f) × the shared part + t u, where
///
///     t = f (1 - h) / (1 - f² h).
struct LatentModel {
    GeneIndex gene_names;
    std::shared_ptr<const PosteriorGenes> genes;
    /// C.
    PairTable observed;
    /// B.
    Matrix projections;
    /// L, and its posterior variances.
    Matrix loadings;
    Matrix loading_variances;
    /// S, and its posterior standard deviations.
    SparseLoadings sparse_loadings;
    SparseLoadings sparse_errors;
    /// P.
    SparseLoadings pair_loadings;
    /// s ∘ K ∘ s for each prior, and β.
    Estimates prior_terms;
    VectorD prior_weights;
    /// The share of the terms' variance that priors predict.
    double prior_share = 0;
    /// t.
    Vector residual_scale;
    /// L before the bound on communality and without depth, for ranking edges.
    Matrix unbounded_loadings;
    std::shared_ptr<const detail::PairNull> null;
    detail::PairWeights pair_weights;
    std::shared_ptr<const WeightedFdr> fdr;
    /// True if the eigensolver converged.
    bool converged = true;

    /// The diagonal of R, before it is set to 1.
    [[nodiscard]] Vector compute_diagonal() const {
        const Vector dense = row_squares(loadings);
        const Vector sparse = sparse_loadings.diagonal() + pair_loadings.diagonal();
        const Vector projected = row_squares(projections);
        return tabulate(dense.size(), [&](Index g) {
            return dense[g] + sparse[g] +
                   squared(residual_scale[g]) * std::max(1 - projected[g], 0.0F) +
                   sum_of(prior_weights.size(),
                          [&](Index p) { return prior_weights[p] * prior_terms[p].diagonal[g]; });
        });
    }

    /// A tile of R - L Lᵀ - P Pᵀ.
    void fill_specific_terms(Tile tile, MatrixSpan values) const {
        values = observed[tile];
        factor_tile(tile, projections, values, {-1, 1});
        scale_tile(tile, residual_scale, values);
        sparse_loadings.add_tile(tile, values);
        for (Index p = 0; p < prior_weights.size(); ++p) {
            if (prior_weights[p] == 0) continue;
            Matrix term(values.rows(), values.cols());
            prior_terms[p].fill(tile, term);
            for (Index j = 0; j < term.cols(); ++j)
                add_scaled(&values(0, j), static_cast<float>(prior_weights[p]), &term(0, j),
                           term.rows());
        }
    }

    /// A tile of R.
    void fill(Tile tile, MatrixSpan values) const {
        fill_specific_terms(tile, values);
        add_other_terms(tile, values);
    }

    /// Adds a tile of L Lᵀ + P Pᵀ.
    void add_other_terms(Tile tile, MatrixSpan values) const {
        factor_tile(tile, loadings, values, {1, 1});
        pair_loadings.add_tile(tile, values);
    }
};

}  // namespace scena::inline SCENA_ABI
