#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "scena/core/stage.hpp"
#include "scena/linalg/symmetric.hpp"
#include "scena/projections/cone_jacobian.hpp"
#include "scena/projections/projection.hpp"

/// The nearest correlation matrix in the Frobenius norm, by Newton's method on the dual (Qi and
/// Sun 2006): minimise θ(y) = ½‖(A + diag y)₊‖² - Σy, whose gradient is diag((A + diag y)₊) - 1.

namespace scena::inline SCENA_ABI {

struct NearestOptions {
    /// The largest error on the diagonal before the last rescaling makes it exactly 1. The error of
    /// other entries is up to a third of this, and the distance by about its square.
    double tolerance = 2e-4;
    /// The maximum number of eigendecompositions. The result is a valid correlation matrix in any
    /// case.
    int max_iterations = 50;
};

namespace detail {

struct DualPoint {
    /// The diagonal of A + diag y.
    Vector diagonal;
    Spectrum<float> spectrum;
    Vector gradient;
    double value = 0;
};

/// The c with Σ (λ + c)₊ = size, for decreasing eigenvalues λ.
[[nodiscard]] inline float shift_to_unit_trace(const Vector& values) {
    double missing = static_cast<double>(values.size());
    double shift = 0;
    for (Index k = 0; k < values.size() && (k == 0 || values[k] + shift > 0); ++k) {
        missing -= values[k];
        shift = missing / static_cast<double>(k + 1);
    }
    return static_cast<float>(shift);
}

/// Adding a constant to y keeps the eigenvectors, so each evaluation also applies the optimal
/// constant.
template <Backend B>
[[nodiscard]] DualPoint evaluate_dual(Matrix matrix, const Vector& diagonal,
                                      const Context& context) {
    matrix.diagonal() = diagonal;
    auto spectrum = symmetric_eigen<B>(std::move(matrix), context);
    const float shift = shift_to_unit_trace(spectrum.values);
    spectrum.values.array() += shift;
    VectorD gradient = VectorD::Constant(diagonal.size(), -1);
    double value = -sum_of(diagonal.size(), [&](Index g) { return double{diagonal[g]} + shift; });
    const Index positive = count_above(spectrum.values, 0);
    for (Index k = 0; k < positive; ++k) {
        const double eigenvalue = spectrum.values[k];
        gradient += eigenvalue * spectrum.vectors.col(k).template cast<double>().cwiseAbs2();
        value += eigenvalue * eigenvalue / 2;
    }
    return {diagonal.array() + shift, std::move(spectrum),
            tabulate(gradient.size(), [&](Index g) { return gradient[g]; }), value};
}

}  // namespace detail

template <Backend B = DefaultBackend>
struct NearestCorrelation {
    NearestOptions options = {};

    [[nodiscard]] static std::string name() { return "nearest"; }
    [[nodiscard]] static double peak_bytes(Index genes) { return detail::eigensolver_bytes(genes); }

    ProjectionReport project(Matrix& matrix, const Context& context = {}) const {
        detail::require_projection_memory(matrix.rows(), context);
        context.throw_if_cancelled();
        const bool is_valid = is_valid_with_unit_diagonal(matrix, context);
        context.throw_if_cancelled();
        if (is_valid) {
            const double distance = std::sqrt(
                sum_of(matrix.rows(), [&](Index g) { return squared(matrix(g, g) - 1); }));
            matrix.diagonal().setOnes();
            return {.distance = distance};
        }
        constexpr Index usual_iterations = 5;
        ProgressReporter stage(context, "nearest correlation", usual_iterations);
        ProjectionReport report;
        const auto evaluate = [&](const Vector& diagonal) {
            auto point = detail::evaluate_dual<B>(matrix, diagonal, context);
            stage.advance(++report.iterations < usual_iterations ? 1 : 0);
            return point;
        };
        auto point = evaluate(Vector::Ones(matrix.rows()));
        while (error(point) > options.tolerance && report.iterations < options.max_iterations) {
            const Vector step = newton_step(point, context);
            const Vector start = point.diagonal;
            const double value = point.value;
            const float slope = point.gradient.norm();
            for (float length = 1; report.iterations < options.max_iterations; length /= 3) {
                point = {};  // two sets of eigenvectors would raise the peak
                point = evaluate(start + length * step);
                // Near the solution, rounding error masks the decrease of θ, but not that of its
                // gradient.
                const bool level = point.value < value + 1e-5 * (std::abs(value) +
                                                                 static_cast<double>(step.size()));
                if (point.value < value || (level && point.gradient.norm() < 0.9F * slope)) break;
            }
        }
        report.converged = error(point) <= options.tolerance;
        report.distance =
            detail::assign_positive_part<B>(matrix, std::move(point.spectrum), context);
        stage.finish();
        return report;
    }

private:
    /// True if `matrix` is positive semidefinite once its diagonal is 1. The margin accepts a
    /// singular matrix.
    static bool is_valid_with_unit_diagonal(Matrix matrix, const Context& context) {
        matrix.diagonal().setConstant(1 + 2e-5F);
        return cholesky<B>(std::move(matrix), context).has_value();
    }

    static float error(const auto& point) { return point.gradient.cwiseAbs().maxCoeff(); }

    /// The linear system is solved inexactly, since the next error is about the square of the
    /// current one anyway.
    [[nodiscard]] Vector newton_step(const auto& point, const Context& context) const {
        const float enough = 0.2F * static_cast<float>(options.tolerance) / error(point);
        const float reduction = std::min(0.03F, std::max(0.1F * error(point), enough));
        using Jacobian = detail::ConeJacobian<B, float>;
        const Jacobian jacobian(point.spectrum, context);
        // A diagonal entry x of the positive part falls off as 1 / y², so Newton's method on
        // 1 / √x = 1 needs fewer steps than on x = 1. Where x is 0, the damping leads y to 0.
        const auto x = (point.gradient.array() + 1).max(0).eval();
        const Vector target = 2 * x * (1 - x.sqrt()) +
                              Jacobian::damping * (1 - x).max(0) * (1 - point.diagonal.array());
        Vector step = jacobian.solve(target, reduction);
        if (!(step.dot(point.gradient) < 0)) step = jacobian.solve(-point.gradient, reduction);
        // The solution has y <= 0.
        const Vector bounded = step.array().min((1 - point.diagonal.array()).max(0));
        return bounded.dot(point.gradient) < 0 ? bounded : step;
    }
};

template <Backend B = DefaultBackend>
NearestCorrelation(NearestOptions) -> NearestCorrelation<B>;

}  // namespace scena::inline SCENA_ABI
