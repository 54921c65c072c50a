#include <algorithm>
#include <functional>

#include "scena/pipeline/against_all.hpp"
#include "scena/pipeline/edges.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// `list.edges` has every pair whose p-value is within the rate.
SCENA_DECLARED inline void keep_discoveries(EdgeList& list, const EdgeOptions& options) {
    auto& edges = list.edges;
    sort_by_key(edges, [](const TestedEdge& edge) { return edge.p; });
    double minimum = 1;
    for (Index rank = std::ssize(edges); rank > 0; --rank)
        edges[rank - 1].fdr = minimum =
            std::min(minimum, edges[rank - 1].p * static_cast<double>(list.tested) /
                                  static_cast<double>(rank));
    std::erase_if(edges, [&](const TestedEdge& edge) { return edge.fdr > options.fdr; });
    list.significant = std::ssize(edges);
    sort_by_key(edges, [](const TestedEdge& edge) { return -edge.score; });
    sort_by_key(edges, [](const TestedEdge& edge) { return edge.flag != PairFlag::none; });
    edges.resize(std::min(list.significant, options.max_edges));
}

}  // namespace detail

SCENA_DEFINED ListFit correlate_against_all(const Sample& sample, const Indices& listed,
                                            const NamedPipeline& pipeline,
                                            const EdgeOptions& options) {
    const Index size = std::ssize(listed);
    if (size == 0) throw InputError("the list of genes is empty");
    const auto is_listed = [&](Index g) { return std::ranges::binary_search(listed, g); };
    Indices others = order_decreasing(sample.totals().gene_sum);
    std::erase_if(others, is_listed);
    const Index blocks = std::max<Index>(std::ssize(others) / std::max<Index>(size, 1000), 1);
    require_memory(sample.context(), bytes_of(size, sample.gene_count()), "the list's correlations",
                   "list fewer genes");
    ListFit fit{Matrix(size, sample.gene_count()),
                {.edges = {}, .tested = size * std::ssize(others) + size * (size - 1) / 2}};
    for (Index block = 0; block < blocks; ++block) {
        Indices genes = listed;
        for (Index i = block; i < std::ssize(others); i += blocks) genes.push_back(others[i]);
        sort_indices(genes);
        const Index count = std::ssize(genes);
        Sample part = sample.select({genes, all_indices(sample.cell_count())});
        const GeneMatrix correlation = pipeline.run(part).correlation;
        const Indices rows = indices_where(count, [&](Index i) { return is_listed(genes[i]); });
        // The pairs within the list are those of the first block.
        const Indices columns =
            indices_where(count, [&](Index i) { return block == 0 || !is_listed(genes[i]); });
        fit.correlation(Eigen::indexing::all, gather(genes, columns)) =
            correlation.values(rows, columns);
        for (TestedEdge edge :
             find_edges(
                 part, correlation,
                 {.fdr = 1, .max_edges = size * count, .of_genes = rows, .loci = options.loci})
                 .edges) {
            edge.a = static_cast<std::int32_t>(genes[edge.a]);
            edge.b = static_cast<std::int32_t>(genes[edge.b]);
            if (!is_listed(edge.a)) std::swap(edge.a, edge.b);
            if (edge.p <= options.fdr && (block == 0 || !is_listed(edge.b)))
                fit.edges.edges.push_back(edge);
        }
    }
    detail::keep_discoveries(fit.edges, options);
    return fit;
}

}  // namespace scena::inline SCENA_ABI
