#pragma once

#include "scena/core/branchless.hpp"
#include "scena/core/dispatch.hpp"

/// Vectorised steps on plain memory. Each distinct Eigen expression costs every user of the library
/// compile time, so formulas are written as loops, and the hot steps go through these few.

namespace scena::inline SCENA_ABI {

/// The vector of `entry(0)`, ..., `entry(size - 1)`.
template <class T = float, class Entry>
[[nodiscard]] Column<T> tabulate(Index size, const Entry& entry) {
    Column<T> values(size);
    for (Index i = 0; i < size; ++i) values[i] = static_cast<T>(entry(i));
    return values;
}

/// The matrix of `entry(row, column)`.
template <class T = float, class Entry>
[[nodiscard]] Dense<T> tabulate(Index rows, Index columns, const Entry& entry) {
    Dense<T> values(rows, columns);
    for (Index j = 0; j < columns; ++j) {
        for (Index i = 0; i < rows; ++i) values(i, j) = static_cast<T>(entry(i, j));
    }
    return values;
}

/// The entries at `positions`.
[[nodiscard]] inline VectorD gather(const VectorD& values, const Indices& positions) {
    return tabulate<double>(std::ssize(positions), [&](Index i) { return values[positions[i]]; });
}

/// `term(0) + ... + term(size - 1)`, in double.
template <class Term>
[[nodiscard]] double sum_of(Index size, const Term& term) {
    double sum = 0;
    for (Index i = 0; i < size; ++i) sum += static_cast<double>(term(i));
    return sum;
}

/// The number of `values` that exceed `threshold`.
template <class T>
[[nodiscard]] Index count_above(const Column<T>& values, double threshold) {
    Index count = 0;
    for (Index i = 0; i < values.size(); ++i) count += static_cast<Index>(values[i] > threshold);
    return count;
}

template <class T>
[[nodiscard]] constexpr T squared(T value) {
    return value * value;
}

/// xᵀ A y, over the leading rows and columns of A if the vectors are shorter.
[[nodiscard]] inline double bilinear(const VectorD& x, const MatrixD& a, const VectorD& y) {
    return sum_of(y.size(), [&](Index j) {
        return y[j] * sum_of(x.size(), [&](Index i) { return x[i] * a(i, j); });
    });
}

namespace detail {

template <class T>
using Run = Eigen::Map<Eigen::Array<T, Eigen::Dynamic, 1>>;
template <class T>
using ConstRun = Eigen::Map<const Eigen::Array<T, Eigen::Dynamic, 1>>;

}  // namespace detail

template <class T>
void take_log(T* values, Index size) {
    detail::Run<T>(values, size) = detail::Run<T>(values, size).log();
}

/// Replaces each value x by ln(1 + x). The values must be finite and non-negative.
inline void take_log1p(float* values, Index size) {
    detail::fill_vectorized(values, size,
                            [=](Index i) { return detail::branchless::log1p(values[i]); });
}

inline void take_exp(float* values, Index size) {
    detail::Run<float>(values, size) = detail::Run<float>(values, size).exp();
}

/// sum += factor * values.
inline void add_scaled(float* sum, float factor, const float* values, Index size) {
    detail::fill_vectorized(sum, size, [=](Index i) { return sum[i] + factor * values[i]; });
}

[[nodiscard]] inline float inner_product(const float* a, const float* b, Index size) {
    return (detail::ConstRun<float>(a, size) * detail::ConstRun<float>(b, size)).sum();
}

/// values *= factor * scale, entry by entry.
inline void multiply_entries(float* values, float factor, const float* scale, Index size) {
    detail::fill_vectorized(values, size, [=](Index i) { return values[i] * (factor * scale[i]); });
}

[[nodiscard]] inline Matrix scaled_rows(Matrix matrix, const Vector& scale) {
    for (Index j = 0; j < matrix.cols(); ++j)
        multiply_entries(&matrix(0, j), 1, scale.data(), matrix.rows());
    return matrix;
}

[[nodiscard]] inline Vector row_squares(const Matrix& matrix) {
    Vector squares = tabulate(matrix.rows(), [](Index) { return 0; });
    for (Index j = 0; j < matrix.cols(); ++j) {
        for (Index i = 0; i < matrix.rows(); ++i) squares[i] += squared(matrix(i, j));
    }
    return squares;
}

template <class T>
[[nodiscard]] Dense<T> scale_columns(Dense<T> matrix, const Column<T>& scale) {
    for (Index j = 0; j < matrix.cols(); ++j) {
        for (Index i = 0; i < matrix.rows(); ++i) matrix(i, j) *= scale[j];
    }
    return matrix;
}

[[nodiscard]] inline Matrix to_float(const MatrixD& matrix) {
    return tabulate(matrix.rows(), matrix.cols(), [&](Index i, Index j) { return matrix(i, j); });
}

}  // namespace scena::inline SCENA_ABI
