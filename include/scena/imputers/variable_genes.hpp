#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "scena/core/statistics.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// A quadratic with tricube weights through the nearest `span` of the points, evaluated at `at`.
template <class Real = double>
[[nodiscard]] double local_quadratic(const Eigen::ArrayX<Real>& x, const Eigen::ArrayX<Real>& y,
                                     double at, double span) {
    const Eigen::ArrayX<Real> distance = (x - at).abs();
    const double reach = 1.001 * quantile(distance, span) + 1e-9;
    const Eigen::ArrayX<Real> offset = (x - at) / reach;
    const Eigen::ArrayX<Real> weight = (1 - (distance / reach).cube()).max(0).cube();
    // Polynomials that are orthogonal under the weights, by their three-term recurrence.
    Eigen::ArrayX<Real> older = Eigen::ArrayX<Real>::Zero(x.size());
    Eigen::ArrayX<Real> current = Eigen::ArrayX<Real>::Ones(x.size());
    double older_at = 0;
    double current_at = 1;
    double older_norm = 1;
    double fitted = 0;
    for (int degree = 0; degree <= 2; ++degree) {
        const double norm = (weight * current.square()).sum();
        if (norm <= 1e-8 * weight.sum()) break;
        fitted += current_at * (weight * current * y).sum() / norm;
        const double centre = (weight * offset * current.square()).sum() / norm;
        const double ratio = norm / std::exchange(older_norm, norm);
        older = std::exchange(current, ((offset - centre) * current - ratio * older).eval());
        older_at = std::exchange(current_at, -centre * current_at - ratio * older_at);
    }
    return fitted;
}

/// Loess of y on x at each x, interpolated between fits at 40 quantiles.
template <class Real = double>
[[nodiscard]] Eigen::ArrayX<Real> loess(const Eigen::ArrayX<Real>& x, const Eigen::ArrayX<Real>& y,
                                        double span) {
    constexpr int intervals = 40;
    std::vector<double> knots;
    std::vector<double> heights;
    for (int k = 0; k <= intervals; ++k) {
        knots.push_back(quantile(x, static_cast<double>(k) / intervals));
        heights.push_back(local_quadratic(x, y, knots.back(), span));
    }
    return x.unaryExpr([&](double at) {
        const auto k = std::lower_bound(knots.begin() + 1, knots.end() - 1, at) - knots.begin();
        const double width = knots[k] - knots[k - 1];
        return std::lerp(heights[k - 1], heights[k], width > 0 ? (at - knots[k - 1]) / width : 1);
    });
}

}  // namespace detail

/// The `count` rows that vary most for their mean, in increasing order, by Seurat's `vst`: the
/// variance after standardising by a trend of variance on mean, with outliers clipped at √cells.
template <class Real = float>
[[nodiscard]] Indices variable_genes(const Dense<Real>& values, Index count) {
    const auto cells = static_cast<float>(values.cols());
    const Column<Real> mean = values.rowwise().mean();
    Column<Real> variance = Column<Real>::Zero(values.rows());
    for (Index c = 0; c < values.cols(); ++c) variance += (values.col(c) - mean).cwiseAbs2();
    variance /= cells - 1;
    Indices varying =
        indices_where(values.rows(), [&](Index g) { return variance[g] > 0 && mean[g] > 0; });
    if (std::ssize(varying) <= count) return varying;
    const auto logs = [&](const Column<Real>& all) -> Eigen::ArrayXd {
        return all(varying).template cast<double>().array().log();
    };
    Column<Real> scale = Column<Real>::Zero(values.rows());
    scale(varying) =
        (-0.5 * detail::loess(logs(mean), logs(variance), 0.3)).exp().template cast<float>();
    Column<Real> standardised = Column<Real>::Zero(values.rows());
    for (Index c = 0; c < values.cols(); ++c) {
        standardised +=
            (values.col(c) - mean).cwiseProduct(scale).cwiseMin(std::sqrt(cells)).cwiseAbs2();
    }
    return largest_positions(standardised, count);
}

}  // namespace scena::inline SCENA_ABI
