#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "scena/analysis/graph.hpp"
#include "scena/core/memory.hpp"
#include "scena/core/parallel.hpp"
#include "scena/core/stage.hpp"
#include "scena/linalg/kmeans.hpp"

/// Ward's hierarchical clustering in O(n²) time, by chains of nearest neighbours.

namespace scena::inline SCENA_ABI {

enum class Distance {
    /// Ward's own criterion, R's `ward.D2`. It needs no n x n matrix.
    euclidean,
    /// Ward's update applied to Manhattan distances, R's `ward.D`: the SCENA paper's choice.
    manhattan
};

/// Joins the clusters that hold the points `a` and `b`.
struct Merge {
    Index a = 0;
    Index b = 0;
    double height = 0;
};

/// The n - 1 merges, from the lowest up.
struct Dendrogram {
    std::vector<Merge> merges;

    /// For each point, its cluster, numbered from the largest down.
    SCENA_DECLARED [[nodiscard]] Indices cut(Index clusters) const {
        const Index points = std::ssize(merges) + 1;
        require_clusters(clusters, points);
        DisjointSets sets(points);
        for (Index m = 0; m < points - clusters; ++m) sets.join(merges[m].a, merges[m].b);
        return number_by_size(sets.roots());
    }
};

/// The tree of the columns of `points`.
SCENA_DECLARED [[nodiscard]] Dendrogram ward(const Matrix& points,
                                             Distance distance = Distance::euclidean,
                                             const Context& context = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/analysis/ward.ipp"
#endif
