#include "scena/imputers/drimpute.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// Replaces each cell's values by their ranks; ties share the mean rank.
template <class Real>
void rank_within_cells(Dense<Real>& values, const Context& context) {
    parallel_for(context, values.cols(), [&](Index c, int) {
        auto cell = values.col(c);
        std::vector<std::pair<Real, Index>> nonzeros;
        for (Index g = 0; g < cell.size(); ++g) {
            if (cell[g] > 0) nonzeros.emplace_back(cell[g], g);
        }
        std::sort(nonzeros.begin(), nonzeros.end());
        const Index zeros = cell.size() - std::ssize(nonzeros);
        cell.setConstant(static_cast<float>(zeros + 1) / 2);
        for (Index first = 0, end = 0; first < std::ssize(nonzeros); first = end) {
            while (end < std::ssize(nonzeros) && nonzeros[end].first == nonzeros[first].first)
                ++end;
            for (Index k = first; k < end; ++k) {
                cell[nonzeros[k].second] = static_cast<float>(2 * zeros + first + end + 1) / 2;
            }
        }
    });
}

/// Dimensions x cells: singular vectors of the standardised distances 1 - r between cells.
SCENA_DECLARED [[nodiscard]] inline Matrix embed_by_correlation(const Matrix& values,
                                                                const Context& context) {
    const auto dimensions =
        std::clamp<Index>(std::lrint(0.05 * static_cast<double>(values.cols())), 2, 100);
    const Matrix distances = standardize_rows(pearson(values.transpose(), context));
    return partial_svd(distances, dimensions, {.tolerance = 3e-3}, context).left.transpose();
}

}  // namespace detail

SCENA_DEFINED Imputation DrImpute::impute(const Counts& counts, const Context& context) const {
    detail::require_imputable("DrImpute", counts, needs, context);
    const Index cells = counts.cell_count();
    // Clusters must average at least two cells, since a singleton cannot be imputed.
    const Index max_clusters = std::clamp<Index>(options.max_clusters, 1, cells / 2);
    const Index min_clusters = std::clamp<Index>(options.min_clusters, 1, max_clusters);
    if (max_clusters < options.max_clusters) {
        context.note("DrImpute uses at most ", max_clusters, " clusters for ", cells, " cells");
    }
    const Index partitions = 2 * (max_clusters - min_clusters + 1);
    ProgressReporter stage(context, "DrImpute", partitions);
    Matrix values = dense_on_scale(counts, scale);
    Matrix members = Matrix::Zero(partitions * (min_clusters + max_clusters) / 2, cells);
    Index first = 0;
    for (const bool by_rank : {true, false}) {
        Matrix compared = values;
        if (by_rank) detail::rank_within_cells(compared, context);
        const Matrix embedding = detail::embed_by_correlation(compared, context);
        for (Index count = min_clusters; count <= max_clusters; first += count++) {
            const auto found = kmeans(embedding, count, {.starts = options.starts}, context);
            for (Index c = 0; c < cells; ++c) members(first + found.clusters[c], c) = 1;
            stage.advance();
        }
    }
    const Vector share = tabulate(members.rows(), [&](Index k) {
        return 1 / (static_cast<double>(partitions) *
                    sum_of(cells, [&](Index c) { return members(k, c); }));
    });
    const Matrix means = scale_columns(product(values, members.transpose(), context), share);
    const Matrix imputed = product(means, members, context);
    for (Index k = 0; k < values.size(); ++k) values(k) = values(k) > 0 ? values(k) : imputed(k);
    return {std::move(values), scale};
}

}  // namespace scena::inline SCENA_ABI
