#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "scena/core/statistics.hpp"
#include "scena/data/network.hpp"

namespace scena::inline SCENA_ABI {

/// Items that are joined into groups one pair at a time.
class DisjointSets {
public:
    explicit DisjointSets(Index size) : parent_(all_indices(size)) {}

    Index root(Index item) {
        while (parent_[item] != item) item = parent_[item] = parent_[parent_[item]];
        return item;
    }

    void join(Index a, Index b) {
        const Index joined = root(a);
        parent_[joined] = root(b);
    }

    /// A label for each item, equal within a group.
    SCENA_DECLARED [[nodiscard]] Indices roots() {
        Indices labels(parent_.size());
        for (Index item = 0; item < std::ssize(labels); ++item) labels[item] = root(item);
        return labels;
    }

private:
    Indices parent_;
};

/// The items of each label 0, 1, ..., in increasing order. Negative labels are left out.
[[nodiscard]] inline std::vector<Indices> members_by_label(const Indices& labels) {
    std::vector<Indices> members;
    for (Index item = 0; item < std::ssize(labels); ++item) {
        if (labels[item] >= std::ssize(members)) members.resize(labels[item] + 1);
        if (labels[item] >= 0) members[labels[item]].push_back(item);
    }
    return members;
}

/// The same groups, numbered from the largest down; equal ones in order of their first item.
SCENA_DECLARED [[nodiscard]] inline Indices number_by_size(Indices labels) {
    auto groups = members_by_label(labels);
    std::erase(groups, Indices{});
    sort_by_key(groups, [](const Indices& group) { return group.front(); });
    sort_by_key(groups, [](const Indices& group) { return -std::ssize(group); });
    for (Index group = 0; group < std::ssize(groups); ++group) {
        for (const Index item : groups[group]) labels[item] = group;
    }
    return labels;
}

/// The number of edges at each gene. Hubs are the genes with the most.
[[nodiscard]] inline Indices degrees(const Network& network) {
    Indices counts(network.genes.size(), 0);
    for (const Edge& edge : network.edges) {
        ++counts[edge.a];
        ++counts[edge.b];
    }
    return counts;
}

/// Sorts `edges` stably by decreasing absolute weight.
inline void sort_by_strength(std::vector<Edge>& edges) {
    sort_by_key(edges, [](Edge edge) { return -std::abs(edge.weight); });
}

enum class EdgeWeights { ignored, absolute };

/// Newman's modularity: the share of edges inside communities, less what chance would give.
SCENA_DECLARED [[nodiscard]] inline double modularity(const Network& network,
                                                      const Indices& communities,
                                                      EdgeWeights weights = EdgeWeights::ignored) {
    VectorD volume = VectorD::Zero(network.genes.size());
    double inside = 0;
    for (const Edge& edge : network.edges) {
        const double weight = weights == EdgeWeights::ignored ? 1 : std::abs(edge.weight);
        volume[communities[edge.a]] += weight;
        volume[communities[edge.b]] += weight;
        if (communities[edge.a] == communities[edge.b]) inside += 2 * weight;
    }
    const double total = volume.sum();
    return total > 0 ? inside / total - volume.squaredNorm() / (total * total) : 0;
}

struct Communities {
    /// For each gene, numbered from the largest community down.
    Indices membership;
    double modularity = 0;
};

/// The F1 score of the edges of `found` against those of `truth`, on the same genes.
[[nodiscard]] inline double edge_f1(const Network& found, const Network& truth) {
    Indices pairs;
    for (const Network* network : {&found, &truth}) {
        for (const Edge& edge : network->edges) pairs.push_back((Index{edge.a} << 32) + edge.b);
    }
    sort_indices(pairs);
    const auto shared = pairs.end() - std::unique(pairs.begin(), pairs.end());
    return pairs.empty() ? 1 : 2 * static_cast<double>(shared) / static_cast<double>(pairs.size());
}

}  // namespace scena::inline SCENA_ABI
