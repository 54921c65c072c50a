#include "scena/analysis/log_expression.hpp"

namespace scena::inline SCENA_ABI {

SCENA_DEFINED Matrix LogExpression::scores(Matrix weights, bool standardize) const {
    require_genes(weights.rows());
    if (standardize) {
        const Vector scale = tabulate(variance_.size(), [&](Index g) {
            return variance_[g] > 0 ? 1 / std::sqrt(variance_[g]) : 0;
        });
        weights = scaled_rows(std::move(weights), scale);
    }
    require_memory(context_, 2 * bytes_of(cell_count(), weights.cols()), "the cells' scores",
                   "use fewer components");
    Matrix scores(cell_count(), weights.cols());
    const FeatureExpander expander(logs_);
    std::vector<Matrix> blocks(thread_count(context_));
    for_each_chunk(cells_, context_, "scores",
                   [&](const SparseCells& chunk, Range cells, int worker) {
                       expander.fill(chunk, cells, blocks[worker]);
                       multiply_into(scores.middleRows(cells.first, cells.size),
                                     blocks[worker].transpose(), weights, context_);
                   });
    return scores;
}

SCENA_DEFINED MatrixD LogExpression::group_sums(const Indices& labels, Index groups) const {
    const FeatureExpander expander(logs_);
    const auto add = [&](const SparseCells& chunk, Range cells, MatrixD& sums) {
        Matrix block;
        expander.fill(chunk, cells, block);
        for (Index c = 0; c < cells.size; ++c) {
            if (labels[cells.first + c] < 0) continue;
            double* const group = &sums(0, labels[cells.first + c]);
            double* const squares = &sums(0, groups);
            for (Index g = 0; g < block.rows(); ++g) {
                group[g] += block(g, c);
                squares[g] += squared<double>(block(g, c));
            }
        }
    };
    return sum_over_cells(cells_, context_, "group means", gene_count(), groups + 1, add);
}

}  // namespace scena::inline SCENA_ABI
