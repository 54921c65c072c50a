#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "scena/linalg/products.hpp"

/// Factorisations of symmetric matrices, read from their lower triangle.

namespace scena::inline SCENA_ABI {

namespace detail {

/// LAPACK's own threads cost more than they save on small matrices.
[[nodiscard]] inline int factorisation_threads(Index size, const Context& context) {
    return size < 400 ? 1 : thread_count(context);
}

}  // namespace detail

template <Backend B = DefaultBackend, class T>
[[nodiscard]] Spectrum<T> symmetric_eigen(Dense<T> matrix, const Context& context) {
    if (matrix.size() == 0) return {};
    const BlasThreads threads(detail::factorisation_threads(matrix.rows(), context));
    return B::template eigen<T>(std::move(matrix));
}

/// The lower Cholesky factor, or nothing if the matrix is not positive definite.
template <Backend B = DefaultBackend, class T>
[[nodiscard]] std::optional<Dense<T>> cholesky(Dense<T> matrix, const Context& context) {
    const BlasThreads threads(detail::factorisation_threads(matrix.rows(), context));
    if (matrix.size() > 0 && !B::template cholesky<T>(matrix)) return std::nullopt;
    for (Index j = 1; j < matrix.cols(); ++j) std::fill_n(&matrix(0, j), j, T{0});
    return matrix;
}

/// The inverse of the matrix whose lower Cholesky factor is given.
template <Backend B = DefaultBackend, class T>
[[nodiscard]] Dense<T> inverse_from_cholesky(Dense<T> factor, const Context& context) {
    if (factor.size() > 0) {
        const BlasThreads threads(detail::factorisation_threads(factor.rows(), context));
        B::template invert_cholesky<T>(factor);
    }
    mirror_lower<T>(factor, context);
    return factor;
}

}  // namespace scena::inline SCENA_ABI
