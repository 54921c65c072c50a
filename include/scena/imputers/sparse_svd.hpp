#pragma once

#include "scena/data/sparse_products.hpp"
#include "scena/linalg/partial_svd.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// Returns `sparse`ᵀ × `block`.
SCENA_DECLARED [[nodiscard]] inline Matrix transposed_product(const SparseCells& sparse,
                                                              const Matrix& block,
                                                              const Context& context) {
    const auto columns = AlignedMatrix::of_rows(block);
    Matrix sums = Matrix::Zero(pad_to_cache_lines(block.cols()), sparse.cell_count());
    parallel_ranges(context, sparse.cell_count(), 64, [&](Range cells, int) {
        add_sparse_product(sums.middleCols(cells.first, cells.size), *columns, {sparse, cells});
    });
    return sums.topRows(block.cols()).transpose();
}

}  // namespace detail

/// The largest singular triplets of a sparse genes x cells matrix; `left` is the genes' side.
SCENA_DECLARED [[nodiscard]] inline PartialSvd partial_svd(const SparseCells& by_cell, Index count,
                                                           const PartialOptions& options = {},
                                                           const Context& context = {}) {
    const SparseCells by_gene = transpose(by_cell);
    const auto through = [&context](const SparseCells& side) {
        return
            [&](const Matrix& block) { return detail::transposed_product(side, block, context); };
    };
    return partial_svd(
        LinearMap{by_cell.gene_count, by_cell.cell_count(), through(by_gene), through(by_cell)},
        count, options, context);
}

}  // namespace scena::inline SCENA_ABI
