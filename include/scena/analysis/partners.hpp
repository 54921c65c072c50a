#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "scena/core/parallel.hpp"
#include "scena/data/gene_matrix.hpp"
#include "scena/data/network.hpp"

namespace scena::inline SCENA_ABI {

/// The positions of the `count` largest values but for that at `own`, from the largest down.
SCENA_DECLARED [[nodiscard]] inline Indices strongest_partners(
    const Eigen::Ref<const Vector>& strength, Index own, Index count) {
    Indices best;
    if (count <= 0) return best;
    const auto stronger = [&](Index a, Index b) {
        return strength[a] != strength[b] ? strength[a] > strength[b] : a < b;
    };
    // A heap with the weakest on top, which few values get past.
    float floor = -std::numeric_limits<float>::infinity();
    for (Index other = 0; other < strength.size(); ++other) {
        if (strength[other] < floor || other == own) continue;
        best.push_back(other);
        std::ranges::push_heap(best, stronger);
        if (std::ssize(best) <= count) continue;
        std::ranges::pop_heap(best, stronger);
        best.pop_back();
        floor = strength[best.front()];
    }
    std::ranges::sort_heap(best, stronger);
    return best;
}

namespace detail {

/// Each pair in which one lists the other, once, with the weight 1.
[[nodiscard]] inline std::vector<Edge> edges_from_lists(const std::vector<Indices>& lists) {
    std::vector<Edge> edges;
    for (Index a = 0; a < std::ssize(lists); ++a) {
        for (const Index b : lists[a]) {
            if (b < a && std::count(lists[b].begin(), lists[b].end(), a) > 0) continue;
            edges.push_back({static_cast<std::int32_t>(std::min(a, b)),
                             static_cast<std::int32_t>(std::max(a, b))});
        }
    }
    return edges;
}

}  // namespace detail

/// Links each gene to its `count` most correlated genes, where the correlation is at least
/// `weakest`.
SCENA_DECLARED [[nodiscard]] inline Network partner_network(const GeneMatrix& correlation,
                                                            Index count, float weakest,
                                                            const Context& context = {}) {
    const Matrix& values = correlation.values;
    std::vector<Indices> lists(values.cols());
    parallel_for(context, values.cols(), [&](Index g, int) {
        lists[g] = strongest_partners(values.col(g), g, count);
        std::erase_if(lists[g], [&](Index other) { return values(other, g) < weakest; });
    });
    Network network{correlation.genes, detail::edges_from_lists(lists)};
    for (Edge& edge : network.edges) edge.weight = values(edge.a, edge.b);
    return network;
}

}  // namespace scena::inline SCENA_ABI
