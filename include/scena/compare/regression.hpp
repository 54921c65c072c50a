#pragma once

#include <Eigen/Cholesky>

#include <algorithm>
#include <cmath>
#include <vector>

#include "scena/compare/design.hpp"
#include "scena/linalg/products.hpp"
#include "scena/linalg/vectors.hpp"

/// The weighted regression across samples. Its weights depend on the numbers of cells alone, so one
/// set of coefficients serves every pair of genes, and a sample can be added and forgotten.
///
/// The difference is Σ c y over the samples. Its scatter is the sandwich estimate, by donors:
///
///     Σ_donors κ² (Σ_samples c (y - x β))²,
///
/// where κ undoes the donor's leverage. That holds for unequal variances, paired or not.

namespace scena::inline SCENA_ABI {

/// Solves `matrix` X = `right_side` for a positive semidefinite `matrix`.
template <class T>
[[nodiscard]] Dense<T> solve_semidefinite(const Dense<T>& matrix, const Dense<T>& right_side) {
    return matrix.ldlt().solve(right_side);
}

struct SampleRegression {
    /// The rows of `linear`. β follows the mean, so the difference is its second entry.
    static constexpr Index mean_row = 0;
    static constexpr Index difference_row = 2;

    /// Times the samples' values, it gives their weighted mean, β, and the scatter's cross terms.
    MatrixD linear;
    /// The scatter's term in β βᵀ.
    MatrixD quadratic;
    /// κ c.
    VectorD residual;
    /// What each sample's variance adds to the expected scatter.
    VectorD expected;
    /// The weighted mean of the samples' conditions.
    double centre = 0;
    /// Satterthwaite's degrees of freedom of the scatter.
    double degrees_of_freedom = 0;

    /// The samples of each donor.
    std::vector<Range> donors;
    /// The design matrix, samples x terms.
    MatrixD x;

    /// The regression of one value for each sample.
    struct Fit {
        double mean;
        double difference;
        /// The sandwich estimate of the variance of `difference`.
        double scatter;
        /// For each donor, `difference` minus the difference without that donor.
        VectorD influence;
    };

    /// A sample of n cells is taken to vary as 1 / n + 1 / `saturation_cells`.
    SCENA_DECLARED SampleRegression(const Contrast& contrast, double saturation_cells,
                                    const Context& context)
        : donors(contrast.donors()) {
        const Index size = contrast.size();
        const Index terms = 2 + std::ssize(contrast.covariates);
        const VectorD weight = tabulate<double>(size, [&](Index s) {
            return 1 / (1 / static_cast<double>(contrast.samples[s].cells.size()) +
                        1 / saturation_cells);
        });
        centre = sum_of(size, [&](Index s) { return weight[s] * contrast.samples[s].value; }) /
                 weight.sum();
        x = tabulate<double>(size, terms, [&](Index s, Index k) {
            return k == 0   ? 1
                   : k == 1 ? contrast.samples[s].value - centre
                            : contrast.covariates[k - 2][s];
        });
        // The variance that a donor's samples share. Without bound, it leaves only the differences
        // within donors.
        const double shared = contrast.paired()              ? 1e3
                              : contrast.paired_donors() > 0 ? 3 / saturation_cells
                                                             : 0;
        MatrixD weighted(terms, size);
        for (const Range donor : donors) {
            const double all = weight.segment(donor.first, donor.size).sum();
            for (Index k = 0; k < terms; ++k) {
                const double common = sum_of(donor.size, [&](Index s) {
                    return weight[donor.first + s] * x(donor.first + s, k);
                });
                for (Index s = donor.first; s < donor.end(); ++s)
                    weighted(k, s) = weight[s] * (x(s, k) - common * shared / (1 + shared * all));
            }
        }
        const MatrixD beta = solve_semidefinite(product(weighted, x, context), weighted);
        linear.resize(1 + 2 * terms, size);
        linear.row(mean_row) = weight / weight.sum();
        linear.middleRows(1, terms) = beta;
        fit_scatter(beta, weight, context);
    }

    [[nodiscard]] Index terms() const { return quadratic.rows(); }
    [[nodiscard]] double coefficient(Index s) const { return linear(difference_row, s); }

    /// `sums(row)` is that row of `linear` times the values, and `squares` is the sum over donors
    /// of (Σ `residual` y)².
    template <class Sums>
    [[nodiscard]] double scatter(const Sums& sums, double squares) const {
        for (Index k = 0; k < terms(); ++k) {
            const double row =
                sum_of(terms(), [&](Index j) { return quadratic(j, k) * sums(1 + j); });
            squares += sums(1 + k) * (row - 2 * sums(1 + terms() + k));
        }
        return std::max(squares, 0.0);
    }

    SCENA_DECLARED [[nodiscard]] Fit fit(const VectorD& values) const {
        const VectorD sums =
            tabulate<double>(1 + terms(), [&](Index k) { return linear.row(k).dot(values); });
        Fit result{sums[mean_row], sums[difference_row], 0, VectorD::Zero(std::ssize(donors))};
        for (Index d = 0; d < std::ssize(donors); ++d) {
            double sum = 0;
            for (Index s = donors[d].first; s < donors[d].end(); ++s) {
                const double term = residual[s] * (values[s] - x.row(s).dot(sums.tail(terms())));
                sum += term;
                if (residual[s] != 0) result.influence[d] += term * residual[s] / coefficient(s);
            }
            result.scatter += squared(sum);
        }
        return result;
    }

private:
    SCENA_DECLARED void fit_scatter(const MatrixD& beta, const VectorD& weight,
                                    const Context& context) {
        const Index size = x.rows();
        const Index count = std::ssize(donors);
        MatrixD fitted = tabulate<double>(count, x.cols(), [&](Index d, Index k) {
            return sum_of(donors[d].size, [&](Index s) {
                return coefficient(donors[d].first + s) * x(donors[d].first + s, k);
            });
        });
        // Samples x donors: from values of unit variance to each donor's residual.
        MatrixD map = product(beta.transpose(), fitted.transpose(), context);
        residual.resize(size);
        expected.setZero(size);
        for (Index d = 0; d < count; ++d) {
            double own = 0;
            for (Index s = donors[d].first; s < donors[d].end(); ++s) {
                map(s, d) -= coefficient(s);
                own += squared(coefficient(s)) / weight[s];
            }
            const double left =
                sum_of(size, [&](Index s) { return squared(map(s, d)) / weight[s]; });
            const double kappa = left > 1e-6 * own ? std::sqrt(own / left) : 0;
            fitted.row(d) *= kappa;
            for (Index s = 0; s < size; ++s) {
                expected[s] += squared(kappa * map(s, d));
                map(s, d) *= kappa / std::sqrt(weight[s]);
            }
            for (Index s = donors[d].first; s < donors[d].end(); ++s) {
                residual[s] = kappa * coefficient(s);
                for (Index k = 0; k < x.cols(); ++k)
                    linear(1 + x.cols() + k, s) = fitted(d, k) * residual[s];
            }
        }
        quadratic = product(fitted.transpose(), fitted, context);
        const MatrixD covariance = product(map.transpose(), map, context);
        degrees_of_freedom = squared(covariance.trace()) / covariance.squaredNorm();
        if (!(degrees_of_freedom > 0.5))
            throw UntestableDesign("the covariates leave no replicate to show how replicates vary");
    }
};

}  // namespace scena::inline SCENA_ABI
