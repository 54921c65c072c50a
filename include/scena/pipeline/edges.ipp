#include <algorithm>
#include <atomic>
#include <cmath>
#include <span>
#include <utility>

#include "scena/model/test_pairs.hpp"
#include "scena/pipeline/edges.hpp"

namespace scena::inline SCENA_ABI {

SCENA_DEFINED double edge_bytes(Index genes, Index cells, const EdgeOptions& options,
                                const Context& context) {
    return bytes_of(genes, genes) + latent_model_bytes(genes, cells, context) +
           bytes_of<char>(cells, 160) +
           bytes_of<TestedEdge>(3, std::min(options.max_edges, genes * genes / 2));
}

SCENA_DEFINED EdgeList find_edges(const Sample& sample, const GeneMatrix& correlation,
                                  const EdgeOptions& options) {
    const Context& context = sample.context();
    if (correlation.genes.names() != sample.genes().names()) {
        throw InputError("the correlation matrix is not over the genes of this sample");
    }
    require_memory(context, edge_bytes(sample.gene_count(), sample.cell_count(), options, context),
                   "testing the edges", "use fewer genes");
    EdgeList list = test_pairs(sample, options);
    set_correlations(list, correlation.values, context);
    return list;
}

SCENA_DEFINED void set_correlations(EdgeList& list, const Matrix& correlation,
                                    const Context& context) {
    parallel_ranges(context, std::ssize(list.edges), 4096, [&](Range range, int) {
        for (TestedEdge& edge : std::span(list.edges).subspan(range.first, range.size)) {
            edge.correlation = correlation(edge.a, edge.b);
        }
    });
}

SCENA_DEFINED EdgeList test_pairs(const Sample& sample, const EdgeOptions& options) {
    return test_pairs(fit_latent_model(sample), options, sample.model_options(), sample.context());
}

}  // namespace scena::inline SCENA_ABI
