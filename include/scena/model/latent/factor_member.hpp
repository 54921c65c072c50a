#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "scena/model/latent/posterior_genes.hpp"

/// The posterior of one gene's loading on a sparse factor. sparse_factors.hpp has the model.

namespace scena::inline SCENA_ABI {

namespace detail {

/// A gene of a factor.
struct FactorMember {
    Index gene;
    /// The posterior of ℓ: its mean, its second moment, and the probability that it is not 0.
    double mean = 0;
    double second_moment = 0;
    double inclusion = 0;
    /// The gene's share of the factor's evidence lower bound.
    double evidence = 0;
    /// The loading over its standard error.
    double deviate = 0;
    /// E[b] and E[b²].
    double feature_mean = 0;
    double feature_moment = 0;
};

struct LoadingEstimate {
    double loading;
    double error;
    /// The variance of the factor's score over that of its noise.
    double score_variance;
};

/// b for the loading ℓ.
[[nodiscard]] inline double attenuate(const PosteriorGene& gene, double loading) {
    const double curvature =
        (1 / squared(gene.linearity) - 1) * (1 - squared(gene.sqrt_reliability));
    return gene.attenuation * loading * std::sqrt(1 + curvature * squared(loading));
}

/// Sets the posterior of ℓ, whose size is at most `largest`, by summing over a grid.
inline void update_member(FactorMember& member, LoadingEstimate estimate, double prior_inclusion,
                          double largest, const PosteriorGene& gene) {
    constexpr int steps = 12;
    const double sign = estimate.loading < 0 ? -1 : 1;
    const double size = std::abs(estimate.loading);
    // The grid covers the part of the prior's range that the likelihood allows.
    const double centre = std::min(size, attenuate(gene, largest));
    const double reach = 4 * (estimate.error + centre * gene.attenuation_error);
    const double lower = std::max(centre - reach, 0.0) * largest / attenuate(gene, largest);
    const double step = (std::min((centre + reach) / gene.attenuation, largest) - lower) / steps;
    std::array<double, steps> features{};
    std::array<double, steps> log_likelihoods{};
    double peak = 0;
    for (int s = 0; s < steps; ++s) {
        const double expected = features[s] = attenuate(gene, lower + (s + 0.5) * step);
        const double inflation = 1 + squared(expected * gene.attenuation_error / estimate.error);
        log_likelihoods[s] =
            (squared(size) - squared(size - expected) / inflation) / (2 * squared(estimate.error)) -
            std::log(inflation) / 2;
        peak = std::max(peak, log_likelihoods[s]);
    }
    const double sign_probability = sign > 0 ? 0.9 : 0.1;
    const double null_mass = (1 - prior_inclusion) * std::exp(-peak);
    std::array<double, 5> moments{};
    double expected_log_likelihood = 0;
    for (int s = 0; s < steps; ++s) {
        const double loading = lower + (s + 0.5) * step;
        const double mass = prior_inclusion * sign_probability * step / largest *
                            std::exp(log_likelihoods[s] - peak);
        moments = {moments[0] + mass, moments[1] + mass * loading,
                   moments[2] + mass * squared(loading), moments[3] + mass * features[s],
                   moments[4] + mass * squared(features[s])};
        expected_log_likelihood += mass * log_likelihoods[s];
    }
    const double total = null_mass + moments[0] + 1e-300;
    member.deviate = size / estimate.error;
    member.inclusion = moments[0] / total;
    member.mean = sign * moments[1] / total;
    member.second_moment = moments[2] / total;
    member.feature_mean = sign * moments[3] / total;
    member.feature_moment = moments[4] / total;
    // Each pair's likelihood is seen from both of its genes, so a gene is credited with half of
    // it. The variance of the score is evidence for the factor too.
    member.evidence =
        peak + std::log(total) -
        expected_log_likelihood / total * (1 - std::sqrt(estimate.score_variance) / 2);
}

/// From 0 to 1. The skewness keeps the deviates of genes that only coincide in a cell or two
/// under about 5, however many they are, so a factor needs two members above that.
[[nodiscard]] inline double weigh_leaders(const std::vector<FactorMember>& members) {
    std::array<double, 2> largest{};
    for (const FactorMember& member : members) {
        const double deviate = member.deviate * member.inclusion;
        largest = {std::max(largest[0], deviate),
                   std::max(largest[1], std::min(largest[0], deviate))};
    }
    return std::clamp((largest[1] - 4.8) / 0.8, 0.0, 1.0);
}

}  // namespace detail

}  // namespace scena::inline SCENA_ABI
