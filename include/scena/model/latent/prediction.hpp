#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "scena/model/latent/kept_depth.hpp"
#include "scena/model/latent/loadings.hpp"
#include "scena/model/latent/model_terms.hpp"

/// From the fitted loadings to the terms of the matrix, with a diagonal under 1.

namespace scena::inline SCENA_ABI {

namespace detail {

/// Multiplies each gene's row of every term but L by `scale`.
inline void scale_other_terms(LatentModel& model, const Vector& scale) {
    model.sparse_loadings = model.sparse_loadings.scale_genes(scale);
    model.pair_loadings = model.pair_loadings.scale_genes(scale);
    model.sparse_errors = model.sparse_errors.scale_genes(scale);
    for (SingleEstimate& term : model.prior_terms) term = scaled_estimate(std::move(term), scale);
    multiply_entries(model.residual_scale.data(), 1, scale.data(), scale.size());
}

/// Sets t and the unbounded L, and scales the other terms by √(1 - t² f²), since the residual term
/// holds the rest of them. The cells in hand share their residuals with the target, so the part of
/// B that the loadings do not explain has the weight of any residual. t falls by the share
/// of the factors that a reference predicts, which `reference_shares` has for each gene.
SCENA_DECLARED inline void predict_targets(LatentModel& model, const Loadings& loadings,
                                           const Vector& reference_shares,
                                           const ModelOptions& options) {
    const PosteriorGenes& genes = *model.genes;
    const Index own_rank = model.projections.cols();
    model.loadings = loadings.of_targets;
    model.residual_scale = Vector::Zero(genes.size());
    const Vector shared = model.compute_diagonal();
    model.unbounded_loadings = Matrix::Zero(genes.size(), model.loadings.cols());
    Vector residual_scale = Vector::Zero(genes.size());
    Vector other_scale = Vector::Zero(genes.size());
    for (Index g = 0; g < genes.size(); ++g) {
        if (!genes[g].informative()) continue;
        const double f = genes[g].sqrt_reliability;
        // A communality above 1 means that the gene's variance was underestimated.
        const double unit = 1 / std::sqrt(std::max(1.0001 * shared[g], 1.0));
        const double h = shared[g] * squared(unit);
        const double t = (1 - reference_shares[g]) * f * (1 - h) / (1 - squared(f) * h);
        // Shapes that differ between cells widen the target beyond one gamma distribution.
        const double extrapolated =
            unit * sum_of(own_rank, [&](Index k) {
                return loadings.of_targets(g, k) * loadings.extrapolated(g, k);
            });
        const double width =
            std::sqrt(1 + options.extrapolated_variance * std::max(extrapolated, 0.0) *
                              (1 - squared(genes[g].linearity)));
        other_scale[g] =
            static_cast<float>(unit * std::sqrt(1 - squared(t * genes[g].attenuation)) / width);
        for (Index k = 0; k < model.loadings.cols(); ++k) {
            // The loadings of a sparse factor were corrected by the attenuation, and not by f.
            const double gain = f + loadings.inclusion(g, k) * (genes[g].attenuation - f);
            model.unbounded_loadings(g, k) = static_cast<float>(
                k < own_rank ? ((1 - t * gain) * unit * loadings.of_targets(g, k) +
                                t * model.projections(g, k)) /
                                   width
                             : other_scale[g] * loadings.of_targets(g, k));
        }
        residual_scale[g] = static_cast<float>(t);
    }
    scale_other_terms(model, other_scale);
    model.residual_scale = residual_scale;
}

/// A correlation is a covariance over standard deviations. Where a gene's variance is hardly told
/// from counting noise, the quotient is large by chance or by borrowing from other genes. So its
/// communality h becomes h / (1 + h⁴ (limit⁻⁴ - 1))^¼, which stays under
///
///     limit = 1 - (1 - least_communality) (1 - |B|⁴) x² / (1 + x²),
///
/// where x is `variance_evidence` times the variance's relative error. |B|² is the communality of
/// u, which is observed and needs no such variance. What the bound removes counts as error.
/// Well-measured members of sparse factors are exempt, and a reference's
/// cells, which are also evidence for the variance, relax the bound.
SCENA_DECLARED inline void bound_communality(LatentModel& model, const Loadings& loadings,
                                             const Vector& reference_shares,
                                             const ModelOptions& options) {
    const Index rank = model.unbounded_loadings.cols();
    const auto get_bounded_share = [&](Index g, Index k) {
        return (1 - loadings.inclusion(g, k)) * (1 - 0.3 * reference_shares[g]);
    };
    const Vector communality =
        row_squares(tabulate(model.genes->size(), rank, [&](Index g, Index k) {
            return model.unbounded_loadings(g, k) * get_bounded_share(g, k);
        }));
    const Vector observed = row_squares(model.projections);
    const Vector scale = tabulate(communality.size(), [&](Index g) {
        const double error_variance =
            squared(options.variance_evidence * (*model.genes)[g].variance_error);
        const double limit = 1 - (1 - options.least_communality) *
                                     (1 - squared(std::min(observed[g], 1.0F))) * error_variance /
                                     (1 + error_variance);
        return std::pow(1 + std::pow(communality[g], 4) * (std::pow(limit, -4) - 1), -0.125);
    });
    model.loadings = tabulate(scale.size(), rank, [&](Index g, Index k) {
        return model.unbounded_loadings(g, k) * (1 - (1 - scale[g]) * get_bounded_share(g, k));
    });
    model.loading_variances = tabulate(scale.size(), model.loadings.cols(), [&](Index g, Index k) {
        return loadings.variances(g, k) +
               squared(model.unbounded_loadings(g, k) - model.loadings(g, k));
    });
}

/// Adds log depth as one more factor; see `KeptDepth`.
SCENA_DECLARED inline void restore_depth(LatentModel& model, const ScoreSums& scores,
                                         const Sample& sample) {
    const KeptDepth depth(*model.genes, sample);
    const Index rank = model.loadings.cols();
    const Index own_rank = model.projections.cols();
    // ln D's correlation with each factor, and last what the factors leave of it.
    const MatrixD with_depth =
        product(scores.design_projections, depth.direction, sample.context());
    const double length =
        std::sqrt(sum_of(own_rank, [&](Index k) { return squared(with_depth(k, 0)); }));
    const double divisor = std::max(length, depth.sqrt_reliability);
    const VectorD along = tabulate<double>(rank + 1, [&](Index k) {
        return k < own_rank ? with_depth(k, 0) / divisor
               : k < rank   ? 0
                            : std::sqrt(1 - squared(length / divisor));
    });
    const Vector rescaling = tabulate(model.genes->size(), [&](Index g) {
        return depth.rescaling(
            g, sum_of(rank, [&](Index k) { return model.loadings(g, k) * along[k]; }));
    });
    model.loadings = tabulate(rescaling.size(), rank + 1, [&](Index g, Index k) {
        return ((k < rank ? model.loadings(g, k) : 0) + depth.loadings[g] * along[k]) *
               rescaling[g];
    });
    model.loading_variances =
        append_columns(model.loading_variances, Matrix::Zero(rescaling.size(), 1));
    scale_other_terms(model, rescaling);
}

/// Adds a factor of two genes for each significant pair whose own estimate, less one standard
/// error, exceeds the model's. They share what the other terms leave of each gene's variance, so
/// they matter where edges are few, and fade where a gene has hundreds.
SCENA_DECLARED inline void add_pair_factors(LatentModel& model,
                                            const std::vector<Edge>& significant) {
    const PosteriorGenes& genes = *model.genes;
    const Matrix loadings = model.loadings.transpose();
    const Matrix projections = model.projections.transpose();
    const auto multiply_rows = [](const Matrix& by_gene, Index a, Index b) {
        return by_gene.rows() > 0 ? inner_product(&by_gene(0, a), &by_gene(0, b), by_gene.rows())
                                  : 0;
    };
    const double error = 1 / std::sqrt(static_cast<double>(genes.free_cells));
    SparseCells by_factor{.gene_count = genes.size()};
    Vector sums = Vector::Zero(genes.size());
    for (const auto [a, b, weight] : significant) {
        const float observed = model.observed(a, b);
        const double modelled = multiply_rows(loadings, a, b) +
                                model.sparse_loadings.multiply_genes(a, b) +
                                model.residual_scale[a] * model.residual_scale[b] *
                                    (observed - multiply_rows(projections, a, b));
        const double own =
            linearize(std::copysign(std::max(std::abs(observed) - error, 0.0), observed), genes[a],
                      genes[b]) /
            (genes[a].attenuation * genes[b].attenuation);
        const double excess = weight * (std::clamp(own, -0.65, 0.65) - modelled);
        if (excess * observed <= 0) continue;
        const auto root = static_cast<float>(std::sqrt(std::abs(excess)));
        by_factor.push(a, root);
        by_factor.push(b, std::copysign(root, observed));
        by_factor.finish_cell();
        for (const Index g : {a, b}) sums[g] += squared(root);
    }
    const Vector diagonal = model.compute_diagonal();
    for (Index k = 0; k < by_factor.nonzeros(); ++k) {
        const Index g = by_factor.genes[k];
        by_factor.values[k] *=
            std::sqrt(std::clamp((0.995F - diagonal[g]) / sums[g], 1e-12F, 1.0F));
    }
    model.pair_loadings = SparseLoadings(transpose(by_factor));
}

}  // namespace detail

}  // namespace scena::inline SCENA_ABI
