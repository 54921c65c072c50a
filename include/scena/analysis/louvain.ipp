#include "scena/analysis/louvain.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// A graph whose nodes stand for groups of genes.
SCENA_DECLARED struct CoarseGraph {
    std::vector<std::vector<std::pair<Index, double>>> links;
    /// The weight of all edges at a group's genes, inside it or not.
    VectorD volume;

    CoarseGraph(const Network& network, const Indices& groups)
        : links(members_by_label(groups).size()), volume(VectorD::Zero(std::ssize(links))) {
        for (const Edge& edge : network.edges) {
            const double weight = std::abs(edge.weight);
            const Index a = groups[edge.a];
            const Index b = groups[edge.b];
            volume[a] += weight;
            volume[b] += weight;
            if (a == b) continue;
            links[a].emplace_back(b, weight);
            links[b].emplace_back(a, weight);
        }
    }

    /// Moves nodes to the neighbouring community that gains most, until none gains. False if no
    /// node moved.
    bool move_nodes(Indices& community, double resolution, Random random) const {
        const double probability_value = resolution / volume.sum();
        VectorD held = VectorD::Zero(volume.size());
        for (Index node = 0; node < volume.size(); ++node) held[community[node]] += volume[node];
        VectorD pull = VectorD::Zero(volume.size());
        const Indices order = shuffled_indices(volume.size(), random);
        bool ever_moved = false;
        for (bool moved = true; std::exchange(moved, false);) {
            for (const Index node : order) {
                for (const auto& [other, weight] : links[node]) pull[community[other]] += weight;
                Index best = community[node];
                held[best] -= volume[node];
                const auto gain = [&](Index to) {
                    return pull[to] - probability_value * volume[node] * held[to];
                };
                for (const auto& link : links[node]) {
                    const Index to = community[link.first];
                    if (gain(to) > gain(best) + 1e-10 * volume[node]) best = to;
                }
                for (const auto& link : links[node]) pull[community[link.first]] = 0;
                held[best] += volume[node];
                if (std::exchange(community[node], best) != best) moved = ever_moved = true;
            }
        }
        return ever_moved;
    }
};

}  // namespace detail

SCENA_DEFINED Communities Louvain::find(const Network& network, const Context& context) const {
    const Random random(context.seed, "louvain");
    const Indices singletons = all_indices(network.genes.size());
    Indices membership = singletons;
    for (Index level = 0;; ++level) {
        context.throw_if_cancelled();
        const detail::CoarseGraph graph(network, membership);
        Indices merged = all_indices(graph.volume.size());
        if (!graph.move_nodes(merged, options.resolution, random.fork(level))) break;
        membership = number_by_size(gather(merged, membership));
    }
    // Merging can strand a gene in the wrong community, or leave one in pieces.
    detail::CoarseGraph(network, singletons).move_nodes(membership, options.resolution, random);
    DisjointSets pieces(network.genes.size());
    for (const Edge& edge : network.edges) {
        if (membership[edge.a] == membership[edge.b]) pieces.join(edge.a, edge.b);
    }
    membership = number_by_size(pieces.roots());
    return {membership, modularity(network, membership, EdgeWeights::absolute)};
}

}  // namespace scena::inline SCENA_ABI
