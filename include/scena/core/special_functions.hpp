#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <unsupported/Eigen/SpecialFunctions>

#include "scena/core/types.hpp"

/// Scalar special functions and distributions, on Eigen's implementations. Boost.Math's take
/// several seconds to compile in every file that includes them.

namespace scena::inline SCENA_ABI {

namespace detail {

/// ln Γ(x). `std::lgamma` writes a global, so threads may not call it.
[[nodiscard]] inline double log_gamma(double x) {
    return Eigen::numext::lgamma(x);
}

[[nodiscard]] inline double digamma(double x) {
    return Eigen::numext::digamma(x);
}

[[nodiscard]] inline double trigamma(double x) {
    return Eigen::numext::zeta(2.0, x);
}

/// The probability that Fisher's F with these degrees of freedom exceeds `statistic`.
[[nodiscard]] inline double compute_f_tail(double statistic, double between_df, double within_df) {
    return Eigen::numext::betainc(within_df / 2, between_df / 2,
                                  within_df / (within_df + between_df * statistic));
}

/// The two-sided p-value of Student's `t`, and at least 1e-300.
[[nodiscard]] inline double two_sided_p(double t, double degrees_of_freedom) {
    return std::max(compute_f_tail(t * t, 1, degrees_of_freedom), 1e-300);
}

/// The 0.975 quantile of Student's t: half the width of a 95% interval, in standard errors.
[[nodiscard]] inline double compute_t_quantile(double degrees_of_freedom) {
    const double df = degrees_of_freedom;
    const double log_constant =
        log_gamma((df + 1) / 2) - log_gamma(df / 2) - std::log(df * std::numbers::pi) / 2;
    // Newton's method from the first term of the Cornish-Fisher series, which is too low. The tail
    // is convex, so no step overshoots.
    double t = 1.9599 + 2.37 / df;
    for (int iteration = 0; iteration < 200; ++iteration) {
        const double density = std::exp(log_constant - (df + 1) / 2 * std::log1p(t * t / df));
        const double step = (two_sided_p(t, df) - 0.05) / (2 * density);
        t += step;
        if (!(step > 1e-6 * t)) break;
    }
    return t;
}

}  // namespace detail

}  // namespace scena::inline SCENA_ABI
