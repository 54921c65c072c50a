#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "scena/linalg/symmetric.hpp"
#include "scena/linalg/vectors.hpp"

/// Ridge regression from normal equations whose columns are 1, the predictors, and the response.
/// Predictors are standardised and the intercept is free.

namespace scena::inline SCENA_ABI {

struct RidgeFit {
    /// The intercept, then one for each predictor, on their own scales.
    VectorD coefficients;
    double penalty = 0;
};

namespace detail {

class RidgePath {
public:
    explicit RidgePath(const MatrixD& sums) : predictors_(sums.rows() - 2) {
        const double rows = std::max(sums(0, 0), 1.0);
        mean_ = tabulate<double>(predictors_ + 1, [&](Index j) { return sums(j + 1, 0) / rows; });
        const auto covariance = [&](Index i, Index j) {
            return sums(i + 1, j + 1) / rows - mean_[i] * mean_[j];
        };
        scale_ = tabulate<double>(predictors_, [&](Index j) {
            return covariance(j, j) > 1e-14 ? 1 / std::sqrt(covariance(j, j)) : 0;
        });
        spectrum_ = symmetric_eigen(
            tabulate<double>(
                predictors_, predictors_,
                [&](Index i, Index j) { return scale_[i] * covariance(i, j) * scale_[j]; }),
            {});
        rotated_ = tabulate<double>(predictors_, [&](Index k) {
            return sum_of(predictors_, [&](Index j) {
                return spectrum_.vectors(j, k) * scale_[j] * covariance(j, predictors_);
            });
        });
    }

    [[nodiscard]] VectorD coefficients(double penalty) const {
        VectorD all(predictors_ + 1);
        all[0] = mean_[predictors_];
        for (Index j = 0; j < predictors_; ++j) {
            all[j + 1] = scale_[j] * sum_of(predictors_, [&](Index k) {
                             return spectrum_.vectors(j, k) * rotated_[k] /
                                    (std::max(spectrum_.values[k], 0.0) + penalty + 1e-12);
                         });
            all[0] -= mean_[j] * all[j + 1];
        }
        return all;
    }

private:
    Index predictors_;
    VectorD mean_;
    VectorD scale_;
    Spectrum<double> spectrum_;
    VectorD rotated_;
};

/// The largest penalty whose cross-validated error is within one standard error of the minimum, on
/// a grid from 1,000 to 0.0001.
[[nodiscard]] inline double choose_penalty(const std::vector<MatrixD>& folds,
                                           const MatrixD& total) {
    const VectorD grid =
        tabulate<double>(71, [](Index i) { return std::pow(10, 3 - static_cast<double>(i) / 10); });
    const Index count = std::ssize(folds);
    const Index size = total.rows();
    MatrixD error(grid.size(), count);
    for (Index f = 0; f < count; ++f) {
        const RidgePath path(tabulate<double>(
            size, size, [&](Index i, Index j) { return total(i, j) - folds[f](i, j); }));
        for (Index i = 0; i < grid.size(); ++i) {
            const VectorD fitted = path.coefficients(grid[i]);
            const VectorD residual =
                tabulate<double>(size, [&](Index j) { return j + 1 < size ? fitted[j] : -1; });
            error(i, f) = bilinear(residual, folds[f], residual) / std::max(folds[f](0, 0), 1.0);
        }
    }
    const auto folded = static_cast<double>(count);
    const VectorD mean = tabulate<double>(grid.size(), [&](Index i) {
        return sum_of(count, [&](Index f) { return error(i, f); }) / folded;
    });
    const Index best = std::min_element(mean.data(), mean.data() + mean.size()) - mean.data();
    const double scatter =
        sum_of(count, [&](Index f) { return squared(error(best, f) - mean[best]); });
    const double standard_error = std::sqrt(scatter / folded / std::max(folded - 1, 1.0));
    Index chosen = 0;
    while (mean[chosen] > mean[best] + standard_error) ++chosen;
    return grid[chosen];
}

}  // namespace detail

/// The penalty is cross-validated over the folds unless it is given.
[[nodiscard]] inline RidgeFit ridge_regression(const std::vector<MatrixD>& folds,
                                               std::optional<double> penalty = {}) {
    MatrixD total = MatrixD::Zero(folds.front().rows(), folds.front().cols());
    for (const MatrixD& fold : folds) total += fold;
    if (!penalty) penalty = detail::choose_penalty(folds, total);
    return {detail::RidgePath(total).coefficients(*penalty), *penalty};
}

}  // namespace scena::inline SCENA_ABI
