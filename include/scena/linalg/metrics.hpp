#pragma once

#include <cmath>

#include "scena/core/error.hpp"
#include "scena/linalg/vectors.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

inline void require_same_square(const MatrixView& a, const MatrixView& b) {
    if (a.rows() == a.cols() && b.rows() == a.rows() && b.cols() == a.cols()) return;
    throw InputError("cannot compare a ", a.rows(), " x ", a.cols(), " matrix with a ", b.rows(),
                     " x ", b.cols(), " one; give two square matrices over the same genes");
}

}  // namespace detail

/// Mean squared error (MSE) over the pairs above the diagonal.
[[nodiscard]] inline double mean_squared_error(const MatrixView& a, const MatrixView& b) {
    detail::require_same_square(a, b);
    double sum = 0;
    for (Index j = 1; j < a.cols(); ++j)
        sum += sum_of(j, [&](Index i) { return squared(a(i, j) - b(i, j)); });
    return a.rows() < 2 ? 0 : 2 * sum / static_cast<double>(a.rows() * (a.rows() - 1));
}

/// Correlation matrix distance (CMD): 1 - tr(AB) / (|A| |B|), in Frobenius norms.
[[nodiscard]] inline double correlation_matrix_distance(const MatrixView& a, const MatrixView& b) {
    detail::require_same_square(a, b);
    double inner = 0;
    double squares_a = 0;
    double squares_b = 0;
    for (Index j = 0; j < a.cols(); ++j) {
        const float* const column_a = a.data() + j * a.outerStride();
        const float* const column_b = b.data() + j * b.outerStride();
        inner += inner_product(column_a, column_b, a.rows());
        squares_a += inner_product(column_a, column_a, a.rows());
        squares_b += inner_product(column_b, column_b, a.rows());
    }
    return 1 - inner / std::sqrt(squares_a * squares_b);
}

}  // namespace scena::inline SCENA_ABI
