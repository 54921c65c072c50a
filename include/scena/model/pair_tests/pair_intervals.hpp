#pragma once

#include <algorithm>
#include <cmath>

#include "scena/model/latent/model_terms.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// The posterior standard error of an entry r of the model. Its variance is the sum of
///
/// - that of the loadings' products, Σ V_a L_b² + V_b L_a² + V_a V_b, and the same for S;
/// - r² times the squared relative errors of the two attenuations;
/// - (1 - r²)² / cells, for the sample of cells;
/// - the second moment of a term δ that only this pair has. Its estimate is what the pair's own
///   counts leave, and it is 0 unless that estimate is several standard errors.
class PairIntervals {
public:
    explicit PairIntervals(const LatentModel& model)
        : model_(model),
          rank_(model.loadings.cols()),
          left_(tabulate(2 * rank_, model.loadings.rows(),
                         [&](Index k, Index g) {
                             return k < rank_ ? model.loading_variances(g, k)
                                              : squared(model.loadings(g, k - rank_));
                         })),
          right_(tabulate(2 * rank_, model.loadings.rows(), [&](Index k, Index g) {
              return model.loading_variances(g, k % rank_) +
                     (k < rank_ ? squared(model.loadings(g, k)) : 0);
          })) {}

    /// The 95% interval around `estimate`. `observed` is the pair's entry of C, and `error` its
    /// standard error.
    [[nodiscard]] std::pair<float, float> compute_interval(Index a, Index b, double estimate,
                                                           double observed, double error) const {
        const PosteriorGenes& genes = *model_.genes;
        const double attenuation = genes[a].attenuation * genes[b].attenuation;
        const double own = linearize(observed, genes[a], genes[b]) / attenuation;
        const double of_attenuations =
            squared(genes[a].attenuation_error) + squared(genes[b].attenuation_error);
        const double factor_variance =
            (rank_ > 0 ? inner_product(&left_(0, a), &right_(0, b), 2 * rank_) : 0) +
            compute_sparse_variance(a, b) + squared(estimate) * of_attenuations;
        const double deviate_squared =
            squared(own - estimate) / (squared(error * own / observed) + factor_variance);
        const double has_own_term = 1 / (1 + std::exp((12 - deviate_squared) / 2));
        const double variance =
            factor_variance + has_own_term * 0.5 * squared(std::clamp(own, -0.9, 0.9) - estimate);
        const double centre = std::clamp(estimate, -0.999, 0.999);
        // The slope of Fisher's transform is capped, or the interval of a large r would reach -1.
        const double half_width =
            1.96 * std::sqrt(variance / squared(std::max(1 - squared(centre), 0.5)) +
                             1 / static_cast<double>(genes.free_cells));
        const double shift = std::tanh(half_width);
        return {static_cast<float>((centre - shift) / (1 - centre * shift)),
                static_cast<float>((centre + shift) / (1 + centre * shift))};
    }

private:
    [[nodiscard]] double compute_sparse_variance(Index a, Index b) const {
        const CellEntries x = model_.sparse_errors.by_gene().cell(a);
        const CellEntries y = model_.sparse_errors.by_gene().cell(b);
        const auto x_means = model_.sparse_loadings.by_gene().cell(a).values;
        const auto y_means = model_.sparse_loadings.by_gene().cell(b).values;
        return sum_of(x.size(), [&](Index i) {
            return sum_of(y.size(), [&](Index j) {
                if (x.genes[i] != y.genes[j]) return 0.0F;
                return squared(x.values[i] * y_means[j]) + squared(x_means[i] * y.values[j]) +
                       squared(x.values[i] * y.values[j]);
            });
        });
    }

    const LatentModel& model_;
    Index rank_;
    /// (V, L²) and (V + L², V), with a column for each gene.
    Matrix left_;
    Matrix right_;
};

}  // namespace detail

}  // namespace scena::inline SCENA_ABI
