#include "scena/analysis/cluster_cells.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

SCENA_DECLARED [[nodiscard]] inline Matrix to_points(const MatrixView& scores,
                                                     const ClusterOptions& options) {
    Matrix points = scores.transpose();
    if (options.standardize_scores) points = standardize_rows(std::move(points));
    return points;
}

}  // namespace detail

SCENA_DEFINED Indices cluster_scores(const MatrixView& scores, Index clusters,
                                     const ClusterOptions& options, const Context& context) {
    return cluster_points(detail::to_points(scores, options), clusters, options.points, context);
}

SCENA_DEFINED CellClusters cluster_cells(const LogExpression& expression, const Matrix& correlation,
                                         Index clusters, const ClusterOptions& options) {
    if (clusters != 0) require_clusters(clusters, expression.cell_count());
    PcaOptions pca = options.pca;
    Indices tried;
    if (pca.components == 0 && clusters == 0) {
        pca.components = detail::choose_component_count(0);
    } else if (pca.components == 0) {
        const Index middle = detail::choose_component_count(clusters);
        for (const Index percent : {70, 85, 100, 120, 150})
            tried.push_back((middle * percent + 50) / 100);
        pca.components = tried.back();
    }
    PrincipalComponents components = principal_components(expression, correlation, pca);
    const Matrix& scores = components.scores;
    if (clusters == 0) {
        ClusterLevels levels = find_cluster_levels(detail::to_points(scores, options),
                                                   options.points, expression.context());
        return {std::move(levels.clusters), std::move(components), std::move(levels.coarse),
                std::move(levels.fine)};
    }
    if (tried.empty() || pca.variance_share) tried = {scores.cols()};
    std::vector<Indices> candidates(tried.size());
    parallel_for(expression.context(), std::ssize(tried), [&](Index k, int) {
        candidates[k] = cluster_scores(scores.leftCols(std::min(tried[k], scores.cols())), clusters,
                                       options, expression.context());
    });
    return {candidates[find_most_typical(candidates)], std::move(components)};
}

}  // namespace scena::inline SCENA_ABI
