#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>
#include <span>
#include <vector>

#include "scena/compare/pair_tests.hpp"
#include "scena/compare/results.hpp"
#include "scena/core/statistics.hpp"

/// Converts the tests of all pairs to the rows of a result.

namespace scena::inline SCENA_ABI::detail {

/// The correlation of log expression, as `correlate` gives it, for a correlation of log-normal
/// expression. It is the same increasing function in both conditions, so it changes no test.
class LogScale {
public:
    LogScale(const Vector& dispersion, Index a, Index b)
        : spread_(std::sqrt(dispersion[a] * dispersion[b])),
          log_spread_(std::sqrt(std::log1p(dispersion[a]) * std::log1p(dispersion[b]))) {}

    [[nodiscard]] double operator()(double correlation) const {
        const double x = correlation * spread_;
        // Noise can pass the logarithm's pole, so its tangent takes over.
        return (x > -0.5 ? std::log1p(x) : 2 * x + 1 - std::numbers::ln2) / log_spread_;
    }

private:
    double spread_;
    double log_spread_;
};

/// The posterior mean of a correlation with this positive `estimate` and error `variance`, under a
/// normal prior with a standard deviation of 0.5 that is truncated to (-1, 1).
[[nodiscard]] inline double shrink_correlation(double estimate, double variance) {
    constexpr double prior_variance = 0.25;
    const double weight = prior_variance / (prior_variance + variance);
    const double deviation = std::sqrt(weight * variance);
    // The bound keeps the normalizing constant from underflowing.
    const double mean = std::min(weight * estimate, 1 + 6 * deviation);
    const double lower = (-1 - mean) / deviation / std::numbers::sqrt2;
    const double upper = (1 - mean) / deviation / std::numbers::sqrt2;
    return mean + deviation * std::sqrt(2 / std::numbers::pi) *
                      (std::exp(-lower * lower) - std::exp(-upper * upper)) /
                      (std::erfc(-upper) - std::erfc(-lower));
}

/// Correcting for counting noise can carry an estimate past 1. Both correlations are shrunk by the
/// factor of the larger one, which keeps their ratio and the sign of their difference. The
/// interval is that of the test, joined with its shrunken copy.
[[nodiscard]] inline PairChange pair_change(const PairTests& tests, Index pair,
                                            const Vector& dispersion, double centre) {
    const auto [a, b] = tests.order.genes_of(pair);
    const LogScale to_log(dispersion, a, b);
    const double difference = tests.pairs[pair].difference;
    const double reference = tests.pairs[pair].mean - centre * difference;
    const double step = std::abs(difference) > 1e-6 ? difference : 1e-6;
    const double slope = (to_log(reference + step) - to_log(reference)) / step;
    const double first = to_log(reference);
    const double second = to_log(reference + difference);
    const double larger = std::max({std::abs(first), std::abs(second), 1e-6});
    const double factor =
        shrink_correlation(larger, slope * slope * tests.tests[pair].variance / 2) / larger;
    PairChange change{
        {static_cast<float>(factor * first), static_cast<float>(factor * second)}, a, b};
    const auto [low, high] = tests.interval(pair);
    change.low = std::min(static_cast<float>(std::max(slope * std::min(low, factor * low), -2.0)),
                          change.difference());
    change.high = std::max(static_cast<float>(std::min(slope * std::max(high, factor * high), 2.0)),
                           change.difference());
    change.p = tests.tests[pair].p;
    return change;
}

/// The first `changed` of `ranked` count as changed.
SCENA_DECLARED [[nodiscard]] inline std::vector<GeneChange> gene_changes(const PairTests& tests,
                                                                         const RankedTests& ranked,
                                                                         Index changed,
                                                                         const Context& context) {
    Indices calls(tests.order.genes);
    for (Index rank = 0; rank < changed; ++rank) {
        const auto [a, b] = tests.order.genes_of(ranked[rank].second);
        ++calls[a];
        ++calls[b];
    }
    const Index partners = std::ssize(tests.tested) - 1;
    std::vector<GeneChange> genes(tests.tested.size());
    parallel_for(context, std::ssize(genes), [&](Index i, int) {
        const Index gene = tests.tested[i];
        RankedTests own;
        double squares = 0;
        for (const Index other : tests.tested) {
            if (other == gene) continue;
            const Index pair = tests.order.at(std::min(gene, other), std::max(gene, other));
            own.emplace_back(tests.tests[pair].p, pair);
            squares += squared(tests.t(pair));
        }
        rank_by_fdr(own, partners);
        genes[i] = {gene, static_cast<float>(squares / static_cast<double>(partners)), calls[gene],
                    own.front().first};
    });
    set_fdr(genes);
    sort_by_key(genes, [](const GeneChange& gene) { return -gene.rewiring; });
    return genes;
}

/// The sorted genes of the first pairs, at most `max_genes` of them.
SCENA_DECLARED [[nodiscard]] inline Indices genes_of_first(std::span<const PairChange> pairs,
                                                           Index max_genes) {
    std::set<Index> genes;
    for (const PairChange& pair : pairs) {
        if (std::ssize(genes) + 2 > max_genes) break;
        genes.insert({pair.a, pair.b});
    }
    return {genes.begin(), genes.end()};
}

/// Samples x pairs, on the linear scale, by one more pass over the cells.
SCENA_DECLARED [[nodiscard]] inline MatrixD compute_sample_correlations(
    std::span<const PairChange> pairs, const SampleResiduals& residuals, Index samples,
    const Context& context) {
    const Indices genes = genes_of_first(pairs, 2 * std::ssize(pairs));
    MatrixD values = MatrixD::Zero(samples, std::ssize(pairs));
    if (genes.empty()) return values;
    const auto index = [&](Index gene) { return std::ranges::find(genes, gene) - genes.begin(); };
    ResidualProducts products;
    for (const Range donor : residuals.donors()) {
        for (Index s = donor.first; s < donor.end(); ++s) {
            residuals.multiply(s, genes, products);
            for (Index i = 0; i < values.cols(); ++i) {
                const Index a = pairs[i].a;
                const Index b = pairs[i].b;
                values(s, i) =
                    products.second(index(b), index(a)) / residuals.fit(s).attenuation(a, b);
            }
        }
    }
    context.team.all_reduce_sum(values.data(), values.size());
    return values;
}

}  // namespace scena::inline SCENA_ABI::detail
