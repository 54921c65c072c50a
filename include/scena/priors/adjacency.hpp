#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "scena/data/network.hpp"
#include "scena/priors/auxiliary.hpp"

/// A network's subgraph on the wanted genes, kept sparse.

namespace scena::inline SCENA_ABI {
namespace detail {

/// The symmetric adjacency matrix: the "cell" g lists gene g's neighbours.
[[nodiscard]] inline SparseCells adjacency(const Network& network, const Indices& positions,
                                           bool weighted) {
    const Indices requested = invert_positions(positions, network.genes.size());
    std::vector<Edge> links;
    for (const Edge& edge : network.edges) {
        if (requested[edge.a] == absent || requested[edge.b] == absent) continue;
        links.push_back({static_cast<std::int32_t>(requested[edge.a]),
                         static_cast<std::int32_t>(requested[edge.b]), weighted ? edge.weight : 1});
    }
    return symmetric_sparse(std::ssize(positions), links);
}

[[nodiscard]] inline double adjacency_bytes(const Network& network, Index genes) {
    return 3 * sparse_bytes(std::min(2 * std::ssize(network.edges), genes * genes));
}

/// D^(-1/2) (D + A) D^(-1/2): the signless Laplacian is positive semidefinite whatever the graph.
[[nodiscard]] inline SingleEstimate graph_kernel(SparseCells links) {
    const Vector degree = absolute_sums(links);
    SingleEstimate kernel = sparse_estimate("", std::move(links));
    kernel.diagonal = degree;
    return scaled_estimate(std::move(kernel), tabulate(degree.size(), [&](Index g) {
                               return 1 / std::sqrt(std::max(degree[g], 1.0F));
                           }));
}

}  // namespace detail
}  // namespace scena::inline SCENA_ABI
