#include "scena/stackers/normal_equations.hpp"

namespace scena::inline SCENA_ABI {

SCENA_DEFINED std::vector<MatrixD> normal_equations(const Estimates& estimates,
                                                    const Sample& sample,
                                                    const NormalEquationOptions& options,
                                                    double reserved) {
    const Index columns = std::ssize(estimates) + 1;
    const Index folds = options.folds;
    const Index strips = sample.gene_count() / PairTable::strip_height + 1;
    // Tiles are summed in a fixed order afterwards, so the result is bitwise reproducible.
    std::vector<std::vector<MatrixD>> by_tile(strips * strips);
    for_each_tile(estimates, sample, reserved, "calibrating", [&](Tile tile, int) {
        Matrix values(tile.rows.size, tile.columns.size);
        const Index per_fold = values.size() / folds + 1;
        Matrix design = Matrix::Zero(per_fold * folds, columns);
        for (Index m = 0; m < columns; ++m) {
            if (m == 0) {
                values.setOnes();
            } else {
                estimates[m - 1].fill(tile, values);
                apply_link(options.link, values);
            }
            if (options.gene_weights.size() > 0) scale_tile(tile, options.gene_weights, values);
            Index fold = 0;
            Index row = 0;
            for (Index j = 0; j < values.cols(); ++j) {
                for (Index i = 0; i < rows_above_diagonal(tile, j); ++i) {
                    design(fold * per_fold + row, m) = values(i, j);
                    if (++fold == folds) fold = 0;
                    row += static_cast<Index>(fold == 0);
                }
            }
        }
        auto& sums = by_tile[tile.rows.first / PairTable::strip_height * strips +
                             tile.columns.first / PairTable::strip_height];
        for (Index fold = 0; fold < folds; ++fold) {
            const MatrixD rows = tabulate<double>(per_fold, columns, [&](Index row, Index m) {
                return design(fold * per_fold + row, m);
            });
            sums.push_back(gram(rows.transpose(), sample.context()));
        }
    });
    std::vector<MatrixD> sums(folds, MatrixD::Zero(columns, columns));
    for (const auto& tile : by_tile) {
        for (std::size_t fold = 0; fold < tile.size(); ++fold) sums[fold] += tile[fold];
    }
    return sums;
}

}  // namespace scena::inline SCENA_ABI
