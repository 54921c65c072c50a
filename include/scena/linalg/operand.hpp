#pragma once

#include <algorithm>

#include "scena/core/types.hpp"

namespace scena::inline SCENA_ABI {

/// One operand of a matrix product, as BLAS describes it. `rows` and `columns` count after the
/// transposition; `stride` is the distance between the stored columns.
template <class T>
struct Operand {
    const T* data;
    Index rows;
    Index columns;
    Index stride;
    bool transposed;

    [[nodiscard]] Operand transpose() const { return {data, columns, rows, stride, !transposed}; }

    [[nodiscard]] Operand middle_rows(Range range) const {
        return {data + range.first * (transposed ? stride : 1), range.size, columns, stride,
                transposed};
    }

    [[nodiscard]] Operand middle_columns(Range range) const {
        return transpose().middle_rows(range).transpose();
    }
};

/// Describes a matrix, a block of one or their `.transpose()` without copying it.
template <class Derived>
[[nodiscard]] Operand<typename Derived::Scalar> operand(const Eigen::MatrixBase<Derived>& matrix) {
    static_assert((Derived::Flags & Eigen::DirectAccessBit) != 0,
                  "a product takes a stored matrix, a block or a transpose: evaluate this first");
    static_assert(Derived::InnerStrideAtCompileTime == 1,
                  "a product takes no row of a column-major matrix: copy it first");
    const Derived& stored = matrix.derived();
    const Index stride = std::max<Index>({stored.outerStride(), stored.innerSize(), 1});
    return {stored.data(), stored.rows(), stored.cols(), stride, Derived::IsRowMajor};
}

/// Eigenvalues in decreasing order, and their eigenvectors as columns.
template <class T>
struct Spectrum {
    Column<T> values;
    Dense<T> vectors;
};

}  // namespace scena::inline SCENA_ABI
