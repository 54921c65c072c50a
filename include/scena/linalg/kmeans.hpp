#pragma once

#include <algorithm>
#include <limits>
#include <mutex>
#include <tuple>
#include <utility>

#include "scena/core/parallel.hpp"
#include "scena/core/random.hpp"

/// k-means by Hartigan's rule from k-means++ starts: a point moves whenever that lowers the sum of
/// squares, counting the shift of both centres. It escapes many of Lloyd's local optima.

namespace scena::inline SCENA_ABI {

struct KmeansOptions {
    /// The best of this many starts is kept.
    Index starts = 20;
    /// The maximum number of passes over the points in one start.
    int max_passes = 50;
};

struct KmeansResult {
    /// The cluster of each point. No cluster is empty.
    Indices clusters;
    /// Dimensions x clusters.
    Matrix centres;
    double sum_of_squares = std::numeric_limits<double>::infinity();
};

inline void require_clusters(Index clusters, Index cells) {
    if (clusters >= 1 && clusters <= cells) return;
    throw InputError("cannot split ", cells, " cells into ", clusters, " clusters; ask for 1 to ",
                     cells);
}

/// Clusters the columns of `points`.
SCENA_DECLARED [[nodiscard]] KmeansResult kmeans(const Matrix& points, Index clusters,
                                                 const KmeansOptions& options = {},
                                                 const Context& context = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/linalg/kmeans.ipp"
#endif
