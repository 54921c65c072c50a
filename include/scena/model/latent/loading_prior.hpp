#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "scena/core/parallel.hpp"
#include "scena/linalg/vectors.hpp"

/// Empirical Bayes for noisy loadings. A gene's loadings on all factors are seen as
///
///     seen ~ N(true, diag(noise)),    true ~ Σ_m share(m, band) N(centre_m, diag(variance_m)),
///
/// and the mixture is fitted by EM. Genes fall into modules, so a weak gene then takes after the
/// genes that it resembles. The rounds of EM are few by design: stopping early regularises it.

namespace scena::inline SCENA_ABI {
namespace detail {

class LoadingPrior {
public:
    /// `seen` holds unbiased loadings, genes x factors, and `noise` their variances.
    LoadingPrior(const Matrix& seen, const Matrix& noise, const std::vector<Indices>& bands)
        : seen_(seen), noise_(noise), bands_(bands), genes_(seen.rows()), rank_(seen.cols()) {}

    /// Genes x factors.
    struct Posterior {
        Matrix mean;
        Matrix variance;
    };

    [[nodiscard]] Posterior fit(Index max_components, const Context& context) const {
        Posterior posterior = shrink_within_bands(context);
        const Matrix& start = posterior.mean;
        const Index components = std::min(genes_ / genes_per_component, max_components);
        if (components < 2 || rank_ == 0) return posterior;
        const auto count = static_cast<double>(genes_);
        const Vector mean = tabulate(rank_, [&](Index k) {
            return sum_of(genes_, [&](Index g) { return start(g, k); }) / count;
        });
        const Vector spread = tabulate(rank_, [&](Index k) {
            return sum_of(genes_, [&](Index g) { return squared(start(g, k) - mean[k]); }) / count +
                   1e-6;
        });
        // The components start at either end of the leading factors, so nothing is random.
        const auto centre = [&](Index m, Index k) {
            const Index lap = m / (2 * rank_);
            const auto steps =
                static_cast<float>(k == m / 2 % rank_ ? (m % 2 == 0 ? 1 : -1) * (1 + lap) : 0);
            return mean[k] + steps * std::sqrt(spread[k]);
        };
        Mixture mixture{tabulate(components, rank_, centre),
                        tabulate(components, rank_, [&](Index, Index k) { return spread[k]; }),
                        Matrix::Zero(genes_, components)};
        Matrix membership;
        for (int round = 0; round < rounds; ++round) {
            membership = memberships(mixture, context);
            parallel_for(context, components,
                         [&](Index m, int) { update(mixture, m, &membership(0, m), spread); });
        }
        parallel_for(context, rank_, [&](Index k, int) {
            for (Index g = 0; g < genes_; ++g) {
                float first = 0;
                float second = 0;
                for (Index m = 0; m < components; ++m) {
                    const float variance = mixture.variances(m, k);
                    const float value = shrunk(g, k, mixture.centres(m, k), variance);
                    first += membership(g, m) * value;
                    second += membership(g, m) *
                              (squared(value) + get_posterior_variance(g, k, variance));
                }
                posterior.mean(g, k) = first;
                posterior.variance(g, k) = std::max(second - squared(first), 0.0F);
            }
        });
        return posterior;
    }

private:
    static constexpr Index genes_per_component = 25;
    static constexpr int rounds = 16;

    struct Mixture {
        /// Components x factors.
        Matrix centres;
        Matrix variances;
        /// Genes x components, the same within a band.
        Matrix log_shares;
    };

    /// The posterior mean under one normal prior.
    [[nodiscard]] float shrunk(Index g, Index k, float centre, float variance) const {
        return centre + (seen_(g, k) - centre) * variance / (variance + noise_(g, k));
    }

    [[nodiscard]] float get_posterior_variance(Index g, Index k, float variance) const {
        return variance * noise_(g, k) / (variance + noise_(g, k));
    }

    /// One normal distribution for each band and factor.
    [[nodiscard]] Posterior shrink_within_bands(const Context& context) const {
        Posterior result{Matrix(genes_, rank_), Matrix(genes_, rank_)};
        parallel_for(context, std::ssize(bands_), [&](Index b, int) {
            const Indices& band = bands_[b];
            const auto over_band = [&](const auto& term) {
                return static_cast<float>(
                    sum_of(std::ssize(band), [&](Index i) { return term(band[i]); }));
            };
            for (Index k = 0; k < rank_; ++k) {
                float variance = over_band([&](Index g) { return squared(seen_(g, k)); }) /
                                     static_cast<float>(band.size()) +
                                 1e-6F;
                float centre = 0;
                const auto weight = [&](Index g) { return 1 / (variance + noise_(g, k)); };
                for (int round = 0; round < 15; ++round) {
                    centre = over_band([&](Index g) { return weight(g) * seen_(g, k); }) /
                             over_band(weight);
                    const float excess = over_band([&](Index g) {
                        return squared(weight(g)) * (squared(seen_(g, k) - centre) - noise_(g, k));
                    });
                    variance = std::max(
                        excess / over_band([&](Index g) { return squared(weight(g)); }), 1e-6F);
                }
                for (const Index g : band) {
                    result.mean(g, k) = shrunk(g, k, centre, variance);
                    result.variance(g, k) = get_posterior_variance(g, k, variance);
                }
            }
        });
        return result;
    }

    [[nodiscard]] Matrix memberships(const Mixture& mixture, const Context& context) const {
        Matrix score = mixture.log_shares;
        parallel_for(context, score.cols(), [&](Index m, int) {
            for (Index k = 0; k < rank_; ++k) {
                const float centre = mixture.centres(m, k);
                const float variance = mixture.variances(m, k);
                float* const sum = &score(0, m);
                fill_vectorized(
                    sum, genes_, [=, seen = &seen_(0, k), noise = &noise_(0, k)](Index g) {
                        const float total = variance + noise[g];
                        return sum[g] -
                               (squared(seen[g] - centre) / total + branchless::log(total)) / 2;
                    });
            }
        });
        for (Index g = 0; g < genes_; ++g) {
            float best = score(g, 0);
            for (Index m = 1; m < score.cols(); ++m) best = std::max(best, score(g, m));
            float total = 0;
            for (Index m = 0; m < score.cols(); ++m)
                total += score(g, m) = std::exp(std::max(score(g, m) - best, -30.0F));
            for (Index m = 0; m < score.cols(); ++m) score(g, m) /= total;
        }
        return score;
    }

    void update(Mixture& mixture, Index m, const float* member, const Vector& spread) const {
        float size = 0;
        for (const Indices& band : bands_) {
            const auto members = static_cast<float>(
                sum_of(std::ssize(band), [&](Index i) { return member[band[i]]; }));
            const float log_share = std::log(members + 0.5F);
            for (const Index g : band) mixture.log_shares(g, m) = log_share;
            size += members;
        }
        for (Index k = 0; k < rank_; ++k) {
            const float centre = mixture.centres(m, k);
            const float variance = mixture.variances(m, k);
            const Vector kept =
                tabulate(genes_, [&](Index g) { return variance / (variance + noise_(g, k)); });
            const Vector shift =
                tabulate(genes_, [&](Index g) { return kept[g] * (seen_(g, k) - centre); });
            const Vector scatter = tabulate(
                genes_, [&](Index g) { return squared(shift[g]) + kept[g] * noise_(g, k); });
            const auto total = [&](const Vector& values) {
                return inner_product(member, values.data(), genes_);
            };
            mixture.centres(m, k) += total(shift) / (total(kept) + 1e-9F);
            // One gene of the overall spread keeps a small component from collapsing to a point.
            mixture.variances(m, k) = (total(scatter) + spread[k]) / (size + 1);
        }
    }

    const Matrix& seen_;
    const Matrix& noise_;
    const std::vector<Indices>& bands_;
    Index genes_;
    Index rank_;
};

}  // namespace detail
}  // namespace scena::inline SCENA_ABI
