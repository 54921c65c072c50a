#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "scena/model/latent/factor_scores.hpp"
#include "scena/model/latent/loading_prior.hpp"
#include "scena/model/latent/prior_loadings.hpp"

/// The loadings of the targets on the factors. A gene's projection B on a factor of strength s
/// holds the share 1 / (1 + s) of its own noise, as the gene helped to make the scores, and the
/// scores are at an angle θ to the true factor. So the loading of u is
///
///     B s / ((1 + s) cos θ),
///
/// the gains of posterior_genes.hpp turn it into that of y, and `LoadingPrior` shrinks it.

namespace scena::inline SCENA_ABI {
namespace detail {

/// Each is genes x factors.
struct Loadings {
    /// Of the targets, shrunk.
    Matrix of_targets;
    /// The same on the scale of u.
    Matrix of_features;
    /// The part of the unshrunk loadings that is extrapolated from the nonlinear part of u.
    Matrix extrapolated;
    /// The posterior variances of `of_targets`.
    Matrix variances = {};
    /// The part of `of_targets` that priors predict.
    Matrix predicted = {};
    /// From 0 to 1: how surely an entry is a well-measured member of a sparse factor.
    Matrix inclusion = {};
};

[[nodiscard]] inline Matrix append_columns(const Matrix& left, const Matrix& right) {
    return tabulate(left.rows(), left.cols() + right.cols(), [&](Index g, Index k) {
        return k < left.cols() ? left(g, k) : right(g, k - left.cols());
    });
}

SCENA_DECLARED [[nodiscard]] inline Loadings fit_loadings(
    const PosteriorGenes& genes, const Matrix& projections, const ScoreSums& scores,
    const std::vector<Spike>& spikes, const GenePriors& priors, const Sample& sample) {
    Loadings fit{projections, projections, projections};
    Matrix unshrunk = projections;
    Matrix noise = projections;
    const double informative = genes.informative();
    // The noise of a projection is what the factors leave of the feature.
    const Matrix linear = scores.linear_projections.leftCols(projections.cols());
    const Matrix nonlinear = tabulate(genes.size(), projections.cols(), [&](Index g, Index k) {
        return (projections(g, k) - genes[g].feature_correlation * linear(g, k)) /
               genes[g].nonlinear_length();
    });
    const auto left_of = [](const Matrix& part) -> Vector {
        const Vector shared = row_squares(part);
        return tabulate(shared.size(), [&](Index g) { return std::max(1 - shared[g], 0.05F); });
    };
    const Vector linear_noise = left_of(linear);
    const Vector nonlinear_noise = left_of(nonlinear);
    parallel_for(sample.context(), std::ssize(spikes), [&](Index k, int) {
        const Spike& spike = spikes[k];
        const double cosine =
            std::sqrt(spike.overlap * spike.seen * spike.strength) / (1 + spike.strength);
        const auto own = [&](Index g) { return projections(g, k) / (1 + spike.strength); };
        const auto of_u = [&](Index g) { return (projections(g, k) - own(g)) / cosine; };
        const auto of_v = [&](Index g) {
            return (scores.linear_projections(g, k) - own(g) * genes[g].feature_correlation) /
                   cosine;
        };
        const auto of_nonlinear = [&](Index g) {
            return (of_u(g) - genes[g].feature_correlation * of_v(g)) / genes[g].nonlinear_length();
        };
        const double unit_noise =
            spike.strength * std::max(1 / spike.overlap - 1, 1e-6) / informative;
        for (const Indices& band : genes.gamma.bands) {
            const double pooled = median_over(
                band, [&](Index g) { return genes[g].pooled_nonlinear_gain * of_nonlinear(g); });
            for (const Index g : band) {
                const PosteriorGene& gene = genes[g];
                fit.of_features(g, k) = static_cast<float>(of_u(g));
                fit.extrapolated(g, k) =
                    static_cast<float>(gene.nonlinear_gain * of_nonlinear(g) + pooled);
                unshrunk(g, k) =
                    static_cast<float>(gene.linear_gain * of_v(g)) + fit.extrapolated(g, k);
                noise(g, k) =
                    static_cast<float>((squared(gene.linear_gain) * linear_noise[g] +
                                        squared(gene.nonlinear_gain) * nonlinear_noise[g]) *
                                       unit_noise) *
                    scores.noise_inflation(g, k);
            }
        }
    });
    fit.predicted = predict_loadings(unshrunk, noise, priors, sample.context());
    const Matrix unpredicted = unshrunk - fit.predicted;
    auto posterior = LoadingPrior(unpredicted, noise, genes.gamma.bands)
                         .fit(sample.model_options().loading_components, sample.context());
    if (!priors.empty()) {
        // A gene that no prior has must not be shrunk as if it had been predicted.
        const auto uninformed =
            LoadingPrior(unshrunk, noise, genes.gamma.bands)
                .fit(sample.model_options().loading_components, sample.context());
        const Vector predicted_squares = row_squares(fit.predicted);
        for (Index i = 0; i < unshrunk.size(); ++i) {
            if (predicted_squares[i % genes.size()] > 0) continue;
            posterior.mean(i) = uninformed.mean(i);
            posterior.variance(i) = uninformed.variance(i);
        }
    }
    fit.of_targets = fit.predicted + posterior.mean;
    fit.variances = std::move(posterior.variance);
    const auto if_informative = [&](const auto& value) {
        return tabulate(genes.size(),
                        [&](Index g) { return genes[g].informative() ? value(genes[g]) : 0; });
    };
    fit.of_features +=
        scaled_rows(fit.of_targets - unshrunk,
                    if_informative([](const auto& gene) { return gene.sqrt_reliability; }));
    fit.of_targets = scaled_rows(fit.of_targets, if_informative([](const auto&) { return 1; }));
    return fit;
}

}  // namespace detail
}  // namespace scena::inline SCENA_ABI
