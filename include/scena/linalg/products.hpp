#pragma once

#include <algorithm>
#include <type_traits>

#include "scena/core/parallel.hpp"
#include "scena/linalg/backend.hpp"

/// Threaded dense products. Operands are stored matrices, blocks, or their `.transpose()`. Inside a
/// parallel loop they run on the calling thread.

namespace scena::inline SCENA_ABI {

/// The result c becomes `product * (a b) + existing * c`.
struct Scaling {
    double product = 1;
    double existing = 0;
};

namespace detail {

template <Backend B, class T>
void multiply_operands(Span<T> c, Operand<T> a, Operand<T> b, Scaling scaling,
                       const Context& context) {
    constexpr Index work_per_thread = Index{1} << 21;  // less does not repay waking one
    const BlasThreads serial_blas(1);
    const Index parts =
        std::clamp<Index>(c.size() * a.columns / work_per_thread, 1, thread_count(context));
    const bool by_columns = c.cols() >= c.rows();
    const Index length = by_columns ? c.cols() : c.rows();
    const auto alpha = static_cast<T>(scaling.product);
    const auto beta = static_cast<T>(scaling.existing);
    parallel_ranges(context, length, (length + parts - 1) / parts, [&](Range part, int) {
        if (by_columns) {
            B::template multiply<T>(c.block(0, part.first, c.rows(), part.size), a,
                                    b.middle_columns(part), alpha, beta);
        } else {
            B::template multiply<T>(c.block(part.first, 0, part.size, c.cols()),
                                    a.middle_rows(part), b, alpha, beta);
        }
    });
}

template <Backend B, class T>
void multiply_lower(Span<T> c, Operand<T> a, Operand<T> b, Scaling scaling,
                    const Context& context) {
    const Index size = c.rows();
    const Index panel = std::clamp<Index>(size / 12 / 16 * 16, 96, 384);
    if (size <= panel) return multiply_operands<B, T>(c, a, b, scaling, context);
    const BlasThreads serial_blas(1);
    parallel_ranges(context, size, panel, [&](Range columns, int) {
        const Range rows{columns.first, size - columns.first};
        B::template multiply<T>(c.block(rows.first, columns.first, rows.size, columns.size),
                                a.middle_rows(rows), b.middle_columns(columns),
                                static_cast<T>(scaling.product), static_cast<T>(scaling.existing));
    });
}

}  // namespace detail

/// c = a b, or as `scaling` says.
template <Backend B = DefaultBackend, class Left, class Right>
void multiply_into(Span<typename Left::Scalar> c, const Eigen::MatrixBase<Left>& a,
                   const Eigen::MatrixBase<Right>& b, const Context& context,
                   Scaling scaling = {}) {
    detail::multiply_operands<B>(c, operand(a), operand(b), scaling, context);
}

template <Backend B = DefaultBackend, class Left, class Right>
[[nodiscard]] Dense<typename Left::Scalar> product(const Eigen::MatrixBase<Left>& a,
                                                   const Eigen::MatrixBase<Right>& b,
                                                   const Context& context) {
    Dense<typename Left::Scalar> c(a.rows(), b.cols());
    multiply_into<B>(c, a, b, context);
    return c;
}

/// As `multiply_into` for a symmetric result, in half the time: only the lower triangle is valid.
template <Backend B = DefaultBackend, class Left, class Right>
void multiply_lower_into(Span<typename Left::Scalar> c, const Eigen::MatrixBase<Left>& a,
                         const Eigen::MatrixBase<Right>& b, const Context& context,
                         Scaling scaling = {}) {
    detail::multiply_lower<B>(c, operand(a), operand(b), scaling, context);
}

/// Sets `to` = `from`ᵀ, through square tiles that fit the L1 cache whatever the strides.
template <class T = float>
void copy_transposed(const std::type_identity_t<Eigen::Ref<const Dense<T>>>& from,
                     std::type_identity_t<Span<T>> to) {
    constexpr Index side = 16;
    Eigen::Matrix<T, side, side> square;
    for (Index j = 0; j < to.cols(); j += side) {
        for (Index i = 0; i < to.rows(); i += side) {
            if (i + side <= to.rows() && j + side <= to.cols()) {
                square = from.template block<side, side>(j, i);
                square.transposeInPlace();
                to.template block<side, side>(i, j) = square;
                continue;
            }
            for (Index b = j; b < std::min(j + side, to.cols()); ++b) {
                for (Index a = i; a < std::min(i + side, to.rows()); ++a) to(a, b) = from(b, a);
            }
        }
    }
}

/// Copies the lower triangle onto the upper.
template <class T = float>
void mirror_lower(std::type_identity_t<Span<T>> matrix, const Context& context) {
    constexpr Index block = 128;
    const Index size = matrix.rows();
    const auto mirror = [&](Range columns, int) {
        for (const Range rows : split_range(columns.first, block)) {
            copy_transposed<T>(matrix.block(columns.first, rows.first, columns.size, rows.size),
                               matrix.block(rows.first, columns.first, rows.size, columns.size));
        }
        for (Index j = columns.first; j < columns.end(); ++j) {
            for (Index i = columns.first; i < j; ++i) matrix(i, j) = matrix(j, i);
        }
    };
    parallel_ranges(context, size, size < 512 ? size : block, mirror);
}

/// Returns the Gram matrix a aᵀ.
template <Backend B = DefaultBackend, class Factor>
[[nodiscard]] Dense<typename Factor::Scalar> gram(const Eigen::MatrixBase<Factor>& a,
                                                  const Context& context) {
    using T = typename Factor::Scalar;
    Dense<T> c(a.rows(), a.rows());
    detail::multiply_lower<B, T>(c, operand(a), operand(a).transpose(), {}, context);
    mirror_lower<T>(c, context);
    return c;
}

}  // namespace scena::inline SCENA_ABI
