#include "scena/analysis/cluster_points.hpp"
#include "scena/analysis/louvain.hpp"
#include "scena/analysis/rand_index.hpp"
#include "scena/data/counts.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// Calls `use(point, closeness)` for each of `points`, with a value for each of `targets` that
/// rises as the distance falls.
template <class Real, class Use>
void for_each_closeness(const Dense<Real>& points, const Dense<Real>& targets,
                        const Context& context, const Use& use) {
    const Column<Real> offset = targets.colwise().squaredNorm() / 2;
    parallel_ranges(context, points.cols(), 64, [&](Range part, int) {
        Dense<Real> closeness =
            product(targets.transpose(), points.middleCols(part.first, part.size), context);
        closeness.colwise() -= offset;
        for (Index k = 0; k < part.size; ++k) use(part.first + k, closeness.col(k));
    });
}

/// Near points, weighted by the Jaccard index of their neighbourhoods.
template <class Real>
[[nodiscard]] std::vector<Edge> shared_neighbours(const Dense<Real>& points, Index count,
                                                  const Context& context) {
    std::vector<Indices> lists(points.cols());
    for_each_closeness(points, points, context, [&](Index point, const auto& closeness) {
        lists[point] = strongest_partners(closeness, point, count);
    });
    std::vector<Edge> edges = edges_from_lists(lists);
    for (Index point = 0; point < points.cols(); ++point) lists[point].push_back(point);
    for (Edge& edge : edges) {
        const Indices& theirs = lists[edge.b];
        Index shared = 0;
        for (const Index point : lists[edge.a])
            shared += std::count(theirs.begin(), theirs.end(), point);
        edge.weight =
            static_cast<float>(shared) / static_cast<float>(2 * std::ssize(theirs) - shared);
    }
    return edges;
}

/// Joins pieces until `clusters` are left: always the piece that sends the largest share of its
/// edges to one other. Pieces that no edge connects follow `tree`. With 0 `clusters`, it stops at
/// the share `min_shared`, which must be positive, and `tree` is not used.
template <class Real>
[[nodiscard]] Indices join_pieces(const Indices& piece_of, const Dendrogram& tree, Index clusters,
                                  const std::vector<Edge>& edges, double min_shared = 0) {
    const Index pieces = std::ranges::max(piece_of) + 1;
    Dense<Real> between = Dense<Real>::Zero(pieces, pieces);
    for (const Edge& edge : edges) {
        between(piece_of[edge.a], piece_of[edge.b]) += edge.weight;
        between(piece_of[edge.b], piece_of[edge.a]) += edge.weight;
    }
    Column<Real> volume = between.rowwise().sum();
    DisjointSets joined(pieces);
    auto next_merge = tree.merges.begin();
    for (Index left = pieces; left > std::max<Index>(clusters, 1); --left) {
        between.diagonal().setZero();
        Index from = 0;
        Index into = 0;
        const double share = (between.array().colwise() / volume.array()).maxCoeff(&from, &into);
        if (clusters == 0 && share < min_shared) break;
        if (share == 0) {
            for (into = from; from == into; ++next_merge) {
                from = joined.root(piece_of[next_merge->a]);
                into = joined.root(piece_of[next_merge->b]);
            }
        }
        between.col(into) += between.col(from);
        between.row(into) += between.row(from);
        between.col(from).setZero();
        between.row(from).setZero();
        volume[into] += volume[from];
        joined.join(from, into);
    }
    return gather(joined.roots(), piece_of);
}

/// Gives each point the label of the nearest of the sample's fine groups, each of one label.
template <class Real>
[[nodiscard]] Indices extend_labels(const Dense<Real>& points, const Dense<Real>& sample,
                                    const Indices& labels, const Indices& fine,
                                    const Context& context) {
    const auto groups = members_by_label(fine);
    Dense<Real> centres(points.rows(), std::ssize(groups));
    for (Index k = 0; k < centres.cols(); ++k)
        centres.col(k) = sample(Eigen::indexing::all, groups[k]).rowwise().mean();
    Indices extended(points.cols());
    for_each_closeness(points, centres, context, [&](Index point, const auto& closeness) {
        Index nearest = 0;
        closeness.maxCoeff(&nearest);
        extended[point] = labels[groups[nearest].front()];
    });
    return extended;
}

/// At most this many groups of sampled points represent them in `extend_labels`.
inline constexpr Index max_point_groups = 1000;

}  // namespace detail

SCENA_DEFINED ClusterLevels find_cluster_levels(const Matrix& points,
                                                const PointClusterOptions& options,
                                                const Context& context) {
    constexpr Index seed_count = 5;
    const Indices chosen =
        sample_indices(points.cols(), options.largest_tree, Random(0, "cluster sample"));
    const Index size = std::ssize(chosen);
    if (size < 2) {
        const Indices single(points.cols(), 0);
        return {single, single, single};
    }
    // A cell's distance from the mean depends on its depth far more than its direction does.
    Matrix directions = points;
    for (Index point = 0; point < points.cols(); ++point) directions.col(point).normalize();
    const Matrix sample = directions(Eigen::indexing::all, chosen);
    // A small population must be able to keep its neighbours to itself.
    const Index neighbours = std::min(options.neighbours, std::max<Index>(size / 30 + 1, 5));
    const Network graph{GeneIndex(numbered_names("", size)),
                        detail::shared_neighbours(sample, neighbours, context)};
    const double min_shared = 0.07 * std::max(options.resolution, 1e-3);
    const auto join = [&](const Indices& pieces, double share) {
        return number_by_size(detail::join_pieces<double>(pieces, {}, 0, graph.edges, share));
    };
    std::vector<Indices> pieces(seed_count);
    std::vector<Indices> candidates(seed_count);
    parallel_for(context, seed_count, [&](Index k, int) {
        // Fixed seeds make the clusters independent of `context.seed`.
        Context fixed = context;
        fixed.seed = k;
        pieces[k] = Louvain{{2 * std::max(options.resolution, 1.0)}}.find(graph, fixed).membership;
        candidates[k] = join(pieces[k], min_shared);
    });
    const Indices fine = join(pieces[find_most_typical(candidates)], 2 * min_shared);
    const Indices clusters = join(fine, min_shared);
    const Indices coarse = join(clusters, min_shared / 2);
    // For each point, the index of a sampled point of the same piece.
    Indices nearest = all_indices(size);
    if (size < points.cols()) {
        Indices groups = ward(sample, Distance::euclidean, context)
                             .cut(std::min(size, detail::max_point_groups));
        const Index fine_count = std::ranges::max(fine) + 1;
        for (Index k = 0; k < size; ++k) groups[k] = groups[k] * fine_count + fine[k];
        nearest =
            detail::extend_labels(directions, sample, nearest, number_by_size(groups), context);
        for (Index k = 0; k < size; ++k) nearest[chosen[k]] = k;
    }
    return {number_by_size(gather(coarse, nearest)), number_by_size(gather(clusters, nearest)),
            number_by_size(gather(fine, nearest))};
}

SCENA_DEFINED Indices cluster_points(const Matrix& points, Index clusters,
                                     const PointClusterOptions& options, const Context& context) {
    if (clusters == 0) return find_cluster_levels(points, options, context).clusters;
    require_clusters(clusters, points.cols());
    const Indices chosen = sample_indices(points.cols(), std::max(options.largest_tree, clusters),
                                          Random(0, "cluster sample"));
    const Matrix sample = points(Eigen::indexing::all, chosen);
    const Index size = sample.cols();
    const Dendrogram tree = ward(sample, options.distance, context);
    const Index pieces =
        std::max(clusters,
                 std::min({options.pieces_per_cluster * clusters, size, detail::max_point_groups}));
    Indices labels = tree.cut(clusters);
    if (pieces > clusters) {
        // A small population must be able to keep its neighbours to itself. Only Ward's pieces are
        // joined here, which takes fewer neighbours than finding communities does.
        const Index neighbours =
            std::max<Index>(1, std::min(options.neighbours * 3 / 4, size / (3 * clusters)));
        labels =
            detail::join_pieces<double>(tree.cut(pieces), tree, clusters,
                                        detail::shared_neighbours(sample, neighbours, context));
    }
    if (size == points.cols()) return number_by_size(labels);
    const Indices fine = tree.cut(std::max(pieces, std::min(size, detail::max_point_groups)));
    Indices extended = detail::extend_labels(points, sample, labels, fine, context);
    for (Index k = 0; k < size; ++k) extended[chosen[k]] = labels[k];
    return number_by_size(extended);
}

}  // namespace scena::inline SCENA_ABI
