#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "scena/analysis/cluster_points.hpp"
#include "scena/analysis/pca.hpp"
#include "scena/analysis/rand_index.hpp"

namespace scena::inline SCENA_ABI {

/// The defaults did best over seven labelled data sets; `paper_clustering` gives the paper's.
struct ClusterOptions {
    /// 0 components are 30 if the number of clusters is chosen. If it is given, five numbers around
    /// it are tried and the most typical result is kept, since any one may join the wrong pieces.
    PcaOptions pca = {.components = 0, .variable_genes = 2000, .standardize_genes = false};
    /// Whether each component is scaled to unit variance, so that weak ones count as much as
    /// strong.
    bool standardize_scores = false;
    PointClusterOptions points = {};
};

/// The SCENA paper's recipe: Ward on Manhattan distances between the standardised scores that
/// explain this share of the variance.
[[nodiscard]] inline ClusterOptions paper_clustering(double variance_share = 0.9) {
    return {.pca = {.variance_share = variance_share},
            .standardize_scores = true,
            .points = {.distance = Distance::manhattan, .pieces_per_cluster = 1}};
}

struct CellClusters {
    /// For each cell, numbered from the largest cluster down.
    Indices clusters;
    PrincipalComponents components;
    /// See `ClusterLevels`; empty if the number of clusters was given.
    Indices coarse = {};
    Indices fine = {};
};

namespace detail {

[[nodiscard]] inline Index choose_component_count(Index clusters) {
    return clusters == 0 ? 30 : std::clamp<Index>(clusters + 2, 10, 40);
}

}  // namespace detail

/// The peak of `cluster_cells`, with the correlations.
[[nodiscard]] inline double clustering_bytes(Index genes, Index cells, Index clusters,
                                             const ClusterOptions& options,
                                             const Context& context) {
    const PcaOptions& pca = options.pca;
    const Index used = pca.variable_genes > 0 ? std::min(genes, pca.variable_genes) : genes;
    const bool searches = pca.components == 0 && !pca.variance_share;
    const Index components =
        std::min(used, pca.variance_share ? used
                       : searches         ? 3 * detail::choose_component_count(clusters) / 2
                                          : pca.components);
    const Index tree = std::min(cells, options.points.largest_tree);
    // A tree's points have their neighbours, edges and merges: about a kilobyte each.
    const double candidate =
        bytes_of(2 * components + 16, cells) +
        bytes_of(2 * components + (clusters == 0 ? 512 : 256), tree) +
        (options.points.distance == Distance::manhattan ? bytes_of(tree, tree) / 2 : 0);
    return bytes_of(genes, genes) + bytes_of(components, cells + 4 * genes) +
           std::max(
               (pca.variance_share ? 5 : 1) * bytes_of(used, used) + bytes_of(components, cells),
               (searches ? std::min(thread_count(context), 5) : 1) * candidate);
}

/// Clusters the rows of `scores`.
SCENA_DECLARED [[nodiscard]] Indices cluster_scores(const MatrixView& scores, Index clusters,
                                                    const ClusterOptions& options = {},
                                                    const Context& context = {});

/// Clusters the cells by their scores on an estimate of the genes' correlations. With 0 `clusters`,
/// their number is chosen.
SCENA_DECLARED [[nodiscard]] CellClusters cluster_cells(const LogExpression& expression,
                                                        const Matrix& correlation, Index clusters,
                                                        const ClusterOptions& options = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/analysis/cluster_cells.ipp"
#endif
