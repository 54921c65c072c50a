#pragma once

#include <array>
#include <cstdint>

#include "scena/core/cache_lines.hpp"
#include "scena/data/sparse_cells.hpp"

/// Products of a thin dense matrix and a sparse one, on the calling thread. The dense matrices' row
/// counts must be multiples of `line_floats`. Up to four cache lines of a column stay in registers.

namespace scena::inline SCENA_ABI {
namespace detail {

/// A view of some columns ("cells") of a sparse matrix, optionally with substituted values.
struct SparseColumns {
    const std::int64_t* offsets;
    Index count;
    const std::int32_t* rows;
    const float* values;

    SparseColumns(const SparseCells& matrix, Range columns)
        : offsets(&matrix.offsets[columns.first]),
          count(columns.size),
          rows(matrix.genes.data()),
          values(matrix.values.data()) {}

    /// A single `column`, whose offsets are `ends`.
    SparseColumns(const std::array<std::int64_t, 2>& ends, CellEntries column)
        : offsets(ends.data()), count(1), rows(column.genes.data()), values(column.values.data()) {}

    SparseColumns(const SparseCells& matrix, const Vector& other_values)
        : SparseColumns(matrix, Range{0, matrix.cell_count()}) {
        values = other_values.data();
    }
};

/// Calls `kernel(first_row, empty RegisterBlock)` for blocks that cover `rows`.
template <class Kernel>
void for_each_row_block(Index rows, const Kernel& kernel) {
    dispatch([rows, kernel]<class Vectors>(Vectors) {
        Index first = 0;
        for (; rows - first >= 4 * line_floats; first += 4 * line_floats)
            kernel(first, RegisterBlock<Vectors, 4 * line_floats>{});
        if (rows - first == 3 * line_floats)
            kernel(first, RegisterBlock<Vectors, 3 * line_floats>{});
        if (rows - first == 2 * line_floats)
            kernel(first, RegisterBlock<Vectors, 2 * line_floats>{});
        if (rows - first == line_floats) kernel(first, RegisterBlock<Vectors, line_floats>{});
    });
}

/// sums += dense × sparse.
inline void add_sparse_product(MatrixSpan sums, const MatrixView& dense, SparseColumns sparse) {
    for_each_row_block(dense.rows(), [sparse, from = dense.data(), from_step = dense.outerStride(),
                                      to = sums.data(), to_step = sums.outerStride()]<class Held>(
                                         Index first, const Held&) {
        for (Index j = 0; j < sparse.count; ++j) {
            Held sum;
            for (auto k = sparse.offsets[j], end = sparse.offsets[j + 1]; k < end; ++k)
                sum.add(sparse.values[k], from + first + sparse.rows[k] * from_step);
            sum.add_to(1, to + first + j * to_step);
        }
    });
}

/// sums += dense × sparseᵀ.
inline void add_transposed_sparse_product(MatrixSpan sums, const MatrixView& dense,
                                          SparseColumns sparse) {
    for_each_row_block(dense.rows(), [sparse, from = dense.data(), from_step = dense.outerStride(),
                                      to = sums.data(), to_step = sums.outerStride()]<class Held>(
                                         Index first, const Held&) {
        for (Index j = 0; j < sparse.count; ++j) {
            Held column;
            column.load(from + first + j * from_step);
            for (auto k = sparse.offsets[j], end = sparse.offsets[j + 1]; k < end; ++k)
                column.add_to(sparse.values[k], to + first + sparse.rows[k] * to_step);
        }
    });
}

}  // namespace detail
}  // namespace scena::inline SCENA_ABI
