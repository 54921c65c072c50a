#pragma once

#include <atomic>
#include <cmath>
#include <string_view>
#include <utility>
#include <vector>

#include "scena/core/error.hpp"
#include "scena/linalg/products.hpp"
#include "scena/linalg/vectors.hpp"

namespace scena::inline SCENA_ABI {

/// Each row centred and scaled to length 1, so that the Gram matrix is Pearson's correlation. A
/// constant row becomes zeros.
[[nodiscard]] inline Matrix standardize_rows(Matrix values) {
    const auto count = static_cast<double>(values.cols());
    std::vector<double> mean(values.rows());
    std::vector<double> squares(values.rows());
    for (Index j = 0; j < values.cols(); ++j) {
        for (Index i = 0; i < values.rows(); ++i) mean[i] += values(i, j);
    }
    for (double& sum : mean) sum /= count;
    for (Index j = 0; j < values.cols(); ++j) {
        for (Index i = 0; i < values.rows(); ++i) {
            values(i, j) -= static_cast<float>(mean[i]);
            squares[i] += squared<double>(values(i, j));
        }
    }
    const Vector scale = tabulate(values.rows(), [&](Index i) {
        const double rounding = 1e-12 * count * mean[i] * mean[i];
        return squares[i] > rounding ? 1 / std::sqrt(squares[i]) : 0;
    });
    return scaled_rows(std::move(values), scale);
}

/// Pearson's correlation between the rows.
SCENA_DECLARED [[nodiscard]] inline Matrix pearson(Matrix values, const Context& context = {}) {
    Matrix correlation = gram(standardize_rows(std::move(values)), context);
    for (Index g = 0; g < correlation.rows(); ++g) correlation(g, g) = 1;
    return correlation;
}

/// Scales a covariance matrix to unit diagonal. A row without variance gets zeros.
inline void scale_to_correlation(MatrixSpan covariance) {
    const Vector scale = tabulate(covariance.rows(), [&](Index i) {
        return covariance(i, i) > 0 ? 1 / std::sqrt(covariance(i, i)) : 0;
    });
    for (Index j = 0; j < covariance.cols(); ++j) {
        multiply_entries(&covariance(0, j), scale[j], scale.data(), scale.size());
        covariance(j, j) = 1;
    }
}

namespace detail {

/// True if `matrix` is symmetric and finite: x - x is zero only for finite x.
template <class T>
[[nodiscard]] bool is_exactly_symmetric(const Eigen::Ref<const Dense<T>>& matrix,
                                        const Context& context) {
    constexpr Index side = 128;
    std::atomic<bool> symmetric = true;
    parallel_ranges(context, matrix.cols(), side, [&](Range columns, int) {
        Dense<T> mirror(side, columns.size);
        for (const Range rows : split_range(columns.end(), side)) {
            auto gap = mirror.topRows(rows.size);
            copy_transposed(matrix.block(columns.first, rows.first, columns.size, rows.size), gap);
            gap -= matrix.block(rows.first, columns.first, rows.size, columns.size);
            if (gap.cwiseAbs().sum() != 0) symmetric = false;
        }
    });
    return symmetric;
}

}  // namespace detail

/// Throws unless the matrix is square, finite and symmetric. `name` prefixes the message.
SCENA_DECLARED inline void require_symmetric(const MatrixView& matrix, std::string_view name,
                                             const Context& context = {}) {
    if (matrix.rows() != matrix.cols() || matrix.size() == 0) {
        throw InputError(name, " is ", matrix.rows(), " x ", matrix.cols(),
                         "; give a square matrix of genes by genes");
    }
    if (detail::is_exactly_symmetric<float>(matrix, context)) return;
    for (Index j = 0; j < matrix.cols(); ++j) {
        for (Index i = j; i < matrix.rows(); ++i) {
            const float below = matrix(i, j);
            const float above = matrix(j, i);
            if (!std::isfinite(below) || !std::isfinite(above)) {
                throw InputError(name, " is not finite between rows ", j + 1, " and ", i + 1,
                                 "; replace missing values, for example by 0");
            }
            if (std::abs(below - above) > 1e-4F * std::max(1.0F, std::abs(below))) {
                throw InputError(name, " is not symmetric: row ", i + 1, ", column ", j + 1,
                                 " holds ", below, " and its mirror image ", above,
                                 "; give a correlation matrix");
            }
        }
    }
}

}  // namespace scena::inline SCENA_ABI
