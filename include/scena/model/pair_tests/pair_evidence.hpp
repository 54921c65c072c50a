#pragma once

#include <utility>
#include <vector>

#include "scena/model/latent/model_terms.hpp"
#include "scena/model/latent/prior_loadings.hpp"
#include "scena/model/pair_tests/strongest_pairs.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// Without priors, a pair's share of the false discoveries is the product of these.
[[nodiscard]] inline VectorD get_fdr_weights(const PosteriorGenes& genes) {
    return tabulate<double>(genes.size(), [&](Index g) {
        return genes[g].informative() ? squared(genes[g].sqrt_reliability) : 1e-4;
    });
}

SCENA_DECLARED [[nodiscard]] inline PairWeights fit_pair_weights(const PosteriorGenes& genes,
                                                                 const GenePriors& priors,
                                                                 const Context& context) {
    const Index count = std::ssize(priors);
    if (count == 0) return {};
    const VectorD weights = get_fdr_weights(genes);
    const Vector roots = tabulate(genes.size(), [&](Index g) { return std::sqrt(weights[g]); });
    const MatrixD sums =
        sum_pair_gram(count + 1, genes.size(), context, [&](Index p, Tile tile, MatrixSpan values) {
            if (p < count) {
                PairWeights::fill_power(priors[p], tile, values);
            } else {
                values.setOnes();
            }
            scale_tile(tile, roots, values);
        });
    return {priors,
            tabulate<double>(count, [&](Index p) { return sums(p, count) / sums(count, count); })};
}

struct PairEvidence {
    /// The deviates of the strongest residuals, as a symmetric matrix.
    SparseCells residual_links;
    /// The strongest discoveries, each with a weight from 0 to 1.
    std::vector<Edge> significant;
};

/// Tests every pair twice in one sweep. The test for any dependence sets the model's `fdr`. The
/// other is for a residual of `dense`, the dense loadings on the scale of u.
SCENA_DECLARED [[nodiscard]] inline PairEvidence test_all_pairs(LatentModel& model,
                                                                const Matrix& dense,
                                                                const Sample& sample) {
    const Context& context = sample.context();
    const Index count = model.genes->size();
    WeightedFdr fdr(get_fdr_weights(*model.genes), thread_count(context));
    constexpr float min_deviate = 2.5;
    StrongestPairs strongest(sample.model_options().pairs_per_gene * count, min_deviate);
    StrongestPairs dependent(sample.model_options().pairs_per_gene * count, min_deviate);
    const auto tiles = upper_tiles(count, {0, count});
    ProgressReporter stage(context, "testing pairs", std::ssize(tiles));
    parallel_for(context, std::ssize(tiles), [&](Index t, int worker) {
        const Tile tile = tiles[t];
        Matrix residuals = std::as_const(model.observed)[tile];
        const NullTile cumulants = model.null->cumulants(tile);
        const Matrix deviates = model.null->deviates(tile, residuals, cumulants);
        const Matrix log_weights = model.pair_weights.compute_logs(tile);
        fdr.count(tile, deviates, log_weights, worker);
        factor_tile(tile, dense, residuals, {-1, 1});
        std::vector<RankedPair> pairs;
        const float floor = strongest.floor();
        std::vector<RankedPair> dependent_pairs;
        const float dependent_floor = dependent.floor();
        for_each_pair_above(
            tile, deviates, std::min(floor, dependent_floor), [&](Index i, Index j) {
                const auto a = static_cast<std::int32_t>(tile.rows.first + i);
                const auto b = static_cast<std::int32_t>(tile.columns.first + j);
                const float z = deviates(i, j);
                if (std::abs(z) > dependent_floor)
                    dependent_pairs.push_back(
                        {a, b, std::abs(z), z, 0, log_weights.size() > 0 ? log_weights(i, j) : 0});
                if (squared(residuals(i, j)) <= squared(floor) * cumulants.variance(i, j)) return;
                // A dependence that the first test ascribes to depth is none.
                const float rank =
                    std::min(std::abs(cumulants.deviate(i, j, residuals(i, j))), std::abs(z));
                if (rank > floor) pairs.push_back({a, b, rank, rank});
            });
        strongest.offer(pairs);
        dependent.offer(dependent_pairs);
        stage.advance();
    });
    fdr.settle();
    model.fdr = std::make_shared<const WeightedFdr>(std::move(fdr));
    std::vector<Edge> links;
    for (const RankedPair& pair : strongest.take(context))
        links.push_back({pair.a, pair.b, pair.rank});
    PairEvidence evidence{symmetric_sparse(count, links), {}};
    for (const RankedPair& pair : dependent.take(context)) {
        // Weights rise from 0 at both thresholds, so that rounding cannot make an entry jump.
        const double rate = model.fdr->test(pair.a, pair.b, pair.deviate, pair.log_weight).fdr;
        const double weight = std::min(2.0 * (pair.rank - dependent.floor()), 1.0) *
                              std::clamp(4 * (1 - rate / 0.05), 0.0, 1.0);
        if (weight > 0)
            evidence.significant.push_back({pair.a, pair.b, static_cast<float>(weight)});
    }
    return evidence;
}

}  // namespace detail

}  // namespace scena::inline SCENA_ABI
