#pragma once

#include <algorithm>
#include <vector>

#include "scena/analysis/partners.hpp"
#include "scena/analysis/ward.hpp"
#include "scena/linalg/products.hpp"

namespace scena::inline SCENA_ABI {

struct PointClusterOptions {
    Distance distance = Distance::euclidean;
    /// Ward's tree is cut into this many pieces for each cluster, which are then joined where
    /// their cells are each other's neighbours. Alone, at 1, Ward's method would rather halve a
    /// large population than keep a small one apart.
    Index pieces_per_cluster = 3;
    /// Where the number of clusters is not given, pieces are joined while one sends 0.07 times this
    /// share of its edges to another, so a higher value gives more clusters.
    double resolution = 1;
    /// The most neighbours of a cell.
    Index neighbours = 20;
    /// With more cells than this, a sample is clustered and the rest join their nearest part of it.
    Index largest_tree = 20'000;
};

/// Three nested clusterings, each numbered from the largest cluster down.
struct ClusterLevels {
    /// At half of `resolution`.
    Indices coarse;
    Indices clusters;
    /// At twice `resolution`.
    Indices fine;
};

/// Clusters the columns of `points` by direction. Louvain's method cuts their shared-neighbour
/// graph too finely, and well-connected pieces are joined.
SCENA_DECLARED [[nodiscard]] ClusterLevels find_cluster_levels(
    const Matrix& points, const PointClusterOptions& options = {}, const Context& context = {});

/// For each column of `points`, its cluster, numbered from the largest down. With 0 `clusters`,
/// these are the `clusters` of `find_cluster_levels`.
SCENA_DECLARED [[nodiscard]] Indices cluster_points(const Matrix& points, Index clusters,
                                                    const PointClusterOptions& options = {},
                                                    const Context& context = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/analysis/cluster_points.ipp"
#endif
