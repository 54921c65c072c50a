#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "scena/compare/moderation.hpp"
#include "scena/compare/pseudobulk.hpp"
#include "scena/core/statistics.hpp"

/// Tests of each gene's mean across the replicates. A response that all cells of a condition share
/// correlates no genes within a sample, so only these tests can find its genes.

namespace scena::inline SCENA_ABI::detail {

/// The change of one gene's natural log rate.
struct MeanChange {
    double difference = 0;
    double variance = 0;
    double p = 1;
    double fdr = 1;
};

/// Moderated t-tests, with a prior for each band of genes of similar count.
SCENA_DECLARED [[nodiscard]] inline std::vector<MeanChange> test_means(
    const Pseudobulk& bulk, const Contrast& contrast, const SampleRegression& regression) {
    // The variance between donors that is assumed before the prior rescales it.
    constexpr double donor_variance = 0.02;
    constexpr double max_prior_df = 20;
    const Index gene_count = bulk.counts.rows();
    const Index band_count = std::clamp<Index>(gene_count / 200, 1, 8);
    const Indices order = order_decreasing(VectorD(bulk.counts.rowwise().sum()));
    std::vector<MeanChange> changes(gene_count);
    std::vector<LogVariances> bands(band_count);
    VectorD scatter(gene_count);
    VectorD ratio(gene_count);
    VectorD logs(contrast.size());
    for (Index rank = 0; rank < gene_count; ++rank) {
        const Index g = order[rank];
        // A prior count in proportion to the exposure gives equal rates equal logarithms.
        const double prior_rate = 0.5 / bulk.exposure.row(g).mean();
        double expected_scatter = 0;
        for (Index s = 0; s < contrast.size(); ++s) {
            const double rate = bulk.counts(g, s) / bulk.exposure(g, s) + prior_rate;
            const double variance = 1 / std::max(rate * bulk.exposure(g, s), 1.0) + donor_variance;
            logs[s] = std::log(rate);
            changes[g].variance += squared(regression.coefficient(s)) * variance;
            expected_scatter += regression.expected[s] * variance;
        }
        const SampleRegression::Fit fit = regression.fit(logs);
        changes[g].difference = fit.difference;
        scatter[g] = fit.scatter;
        ratio[g] = fit.scatter / expected_scatter;
        if (ratio[g] > 1e-9) bands[rank * band_count / gene_count].add(ratio[g]);
    }
    const double own_df = regression.degrees_of_freedom;
    std::vector<VariancePrior> priors(band_count);
    for (Index k = 0; k < band_count; ++k)
        priors[k] = bands[k].prior(own_df, std::min(bands[k].count() / 2, max_prior_df));
    for (Index rank = 0; rank < gene_count; ++rank) {
        const Index g = order[rank];
        const VariancePrior& prior = priors[rank * band_count / gene_count];
        MeanChange& change = changes[g];
        // Moderation must not hide a gene's own scatter, which one outlier donor may cause.
        change.variance =
            std::max({change.variance * prior.moderate(ratio[g], own_df), scatter[g], 1e-6});
        change.p = two_sided_p(change.difference / std::sqrt(change.variance),
                               own_df + prior.degrees_of_freedom);
    }
    set_fdr(changes);
    return changes;
}

/// Rescales each sample's exposure so that the typical gene does not change. Depth is a sum over
/// genes, so without this, genes that rise make all others appear to fall.
SCENA_DECLARED inline void normalize_composition(Pseudobulk& bulk, const Contrast& contrast,
                                                 const SampleRegression& regression) {
    constexpr int iteration_count = 4;
    // The share of genes, nearest to the median change, that defines the size factors.
    constexpr double stable_share = 0.6;
    // Bounds the weight of a highly expressed gene.
    constexpr double dispersion = 0.1;
    const Index gene_count = bulk.counts.rows();
    const VectorD mean_count = bulk.counts.rowwise().mean();
    Indices stable = largest_positions(mean_count, (gene_count + 1) / 2);
    for (int iteration = 0; iteration < iteration_count; ++iteration) {
        const auto changes = test_means(bulk, contrast, regression);
        const double centre = median(tabulate<double>(
            std::ssize(stable), [&](Index i) { return changes[stable[i]].difference; }));
        const VectorD distance = tabulate<double>(gene_count, [&](Index g) {
            return squared(changes[g].difference - centre) / changes[g].variance;
        });
        const double max_distance = quantile(distance, stable_share);
        stable = indices_where(gene_count, [&](Index g) { return distance[g] <= max_distance; });
        const VectorD mean_exposure = bulk.exposure.rowwise().mean();
        for (Index s = 0; s < contrast.size(); ++s) {
            double observed = 0.5;
            double expected = 0.5;
            for (const Index g : stable) {
                const double weight = 1 / (1 + dispersion * mean_count[g]);
                observed += weight * bulk.counts(g, s);
                expected += weight * mean_count[g] * bulk.exposure(g, s) / mean_exposure[g];
            }
            bulk.exposure.col(s) *= observed / expected;
        }
    }
}

/// The genes that change at least 1.5-fold in the direction `sign`, at a false discovery rate of
/// 5%, by decreasing lower bound of the change. Empty if there are fewer than four.
SCENA_DECLARED [[nodiscard]] inline Indices select_response_genes(
    const std::vector<MeanChange>& changes, double sign) {
    constexpr std::size_t min_genes = 4;
    Indices genes = indices_where(std::ssize(changes), [&](Index g) {
        return changes[g].fdr <= 0.05 && sign * changes[g].difference >= std::log(1.5);
    });
    if (genes.size() < min_genes) return {};
    sort_by_key(genes, [&](Index g) {
        return 2 * std::sqrt(changes[g].variance) - sign * changes[g].difference;
    });
    return genes;
}

}  // namespace scena::inline SCENA_ABI::detail
