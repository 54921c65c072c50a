#include <atomic>

#include "scena/linalg/symmetric.hpp"
#include "scena/model/pair_tests/pair_flags.hpp"
#include "scena/model/pair_tests/pair_intervals.hpp"
#include "scena/model/pair_tests/strongest_pairs.hpp"
#include "scena/model/test_pairs.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

SCENA_DEFINED Matrix partial_loadings(const Matrix& loadings, double ridge,
                                      const Context& context) {
    if (loadings.cols() == 0) return loadings;
    const auto spectrum = symmetric_eigen(gram(loadings.transpose(), context), context);
    const auto scaled = [&](Index j, Index k) {
        return spectrum.vectors(j, k) / std::sqrt(1 + spectrum.values[k] / ridge);
    };
    return product(loadings, tabulate(loadings.cols(), loadings.cols(), scaled), context);
}

/// The significant pairs of the highest score. Sets `significant` to the number of all of them.
SCENA_DECLARED [[nodiscard]] inline std::vector<RankedPair> rank_significant_pairs(
    const LatentModel& model, const EdgeOptions& options, double ridge, const Context& context,
    Index& significant) {
    const Index genes = model.genes->size();
    const Matrix partial = partial_loadings(model.unbounded_loadings, ridge, context);
    const float min_deviate = model.fdr->floor_for(options.fdr, !model.pair_weights.empty());
    const auto tiles = upper_tiles(genes, {0, genes});
    std::vector<bool> is_requested(genes, options.of_genes.empty());
    for (const Index g : options.of_genes) is_requested.at(g) = true;

    StrongestPairs strongest(options.max_edges);
    std::atomic<Index> significant_count = 0;
    ProgressReporter stage(context, "listing edges", std::ssize(tiles));
    parallel_for(context, std::ssize(tiles), [&](Index t, int) {
        const Tile tile = tiles[t];
        const Matrix deviates =
            model.null->deviates(tile, model.observed[tile], model.null->cumulants(tile));
        const Matrix log_weights = model.pair_weights.compute_logs(tile);
        Matrix estimates(tile.rows.size, tile.columns.size);
        model.fill_specific_terms(tile, estimates);
        Matrix scores = estimates;
        factor_tile(tile, partial, scores, {1, 1});
        model.add_other_terms(tile, estimates);
        std::vector<RankedPair> pairs;
        Index found = 0;
        const float floor = strongest.floor();
        for_each_pair_above(tile, deviates, min_deviate, [&](Index i, Index j) {
            const Index a = tile.rows.first + i;
            const Index b = tile.columns.first + j;
            const float z = deviates(i, j);
            const float log_weight = log_weights.size() > 0 ? log_weights(i, j) : 0;
            if (!model.fdr->within(options.fdr, a, b, z, log_weight) ||
                !(is_requested[a] || is_requested[b]))
                return;
            ++found;
            // Half at a deviate of 4, about what genes reach that coincide in a few cells.
            const float score =
                (z < 0 ? -scores(i, j) : scores(i, j)) * (1 - 256 / (256 + squared(z * z)));
            if (score >= floor)
                pairs.push_back({static_cast<std::int32_t>(a), static_cast<std::int32_t>(b), score,
                                 z, estimates(i, j), log_weight});
        });
        significant_count += found;
        strongest.offer(pairs);
        stage.advance();
    });
    significant = significant_count;
    return strongest.take(context);
}

}  // namespace detail

SCENA_DEFINED EdgeList test_pairs(const LatentModel& model, const EdgeOptions& options,
                                  const ModelOptions& model_options, const Context& context) {
    const PosteriorGenes& genes = *model.genes;
    EdgeList list{{}, 0, genes.size() * (genes.size() - 1) / 2};
    const auto ranked = detail::rank_significant_pairs(model, options, model_options.ranking_ridge,
                                                       context, list.significant);
    list.edges.resize(ranked.size());
    const detail::PairIntervals intervals(model);
    const detail::PairFlagger flagger(model.gene_names, options.loci.get());
    const Index rank = model.projections.cols();
    const Matrix projections =
        tabulate(rank, genes.size(), [&](Index k, Index g) { return model.projections(g, k); });
    parallel_ranges(context, std::ssize(ranked), 4096, [&](Range range, int) {
        // Fetched apart, so that the waits for memory overlap.
        const Vector observed_values = tabulate(range.size, [&](Index i) {
            return model.observed(ranked[range.first + i].a, ranked[range.first + i].b);
        });
        for (Index e = range.first; e < range.end(); ++e) {
            const auto [a, b, score, deviate, estimate, log_weight] = ranked[e];
            const float observed = observed_values[e - range.first];
            const double error =
                std::sqrt(model.null->sampling_variance(a, b, observed, genes.free_cells));
            const auto [z, p, fdr] = model.fdr->test(a, b, deviate, log_weight);
            const auto [low, high] = intervals.compute_interval(a, b, estimate, observed, error);
            list.edges[e] = {a, b, estimate, z, p, fdr, low, high, score};
            if (z < 0) continue;
            const bool is_specific =
                rank == 0 ||
                observed > 2 * inner_product(&projections(0, a), &projections(0, b), rank);
            PairFlag& flag = list.edges[e].flag;
            flag = flagger.flag_pair(a, b, is_specific);
            const double largest =
                genes[a].attenuation * genes[b].attenuation *
                (1 + 2 * std::hypot(genes[a].attenuation_error, genes[b].attenuation_error));
            // A strong pair can be a dense factor of its own.
            if (flag == PairFlag::none && (is_specific || observed > 0.3F) &&
                linearize(observed, genes[a], genes[b]) > 1.2 * largest + 3 * error)
                flag = PairFlag::shared_reads;
        }
    });
    std::stable_partition(list.edges.begin(), list.edges.end(),
                          [](const TestedEdge& edge) { return edge.flag == PairFlag::none; });
    return list;
}

}  // namespace scena::inline SCENA_ABI
