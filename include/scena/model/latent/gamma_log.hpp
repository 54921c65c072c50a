#pragma once

#include <algorithm>
#include <cmath>

#include "scena/core/branchless.hpp"
#include "scena/core/special_functions.hpp"
#include "scena/linalg/vectors.hpp"

/// Moments of y = ln(1 + r G), where G is a gamma variable of the given shape and of scale 1.

namespace scena::inline SCENA_ABI {
namespace detail {

/// E y for shapes of at least 1, to about 0.01: Taylor's series about the mean, with a last term
/// fitted to the exponential distribution.
[[nodiscard]] inline float mean_log_of_peaked(float shape, float r) {
    const float mean = r * shape;
    const float root_of_rest = branchless::inverse_sqrt(1 + mean);
    const float w = mean * root_of_rest * root_of_rest;
    const float inverse = 1 / shape;
    const float last = 0.55F * squared(squared(w * w)) * root_of_rest * inverse;
    return branchless::log1p(mean) -
           w * w * inverse * (1 + (w * (1.5F * w - 4.0F / 3) - last) * inverse) / 2;
}

/// E y for any shape. One more unit of shape adds ∫ r e^(-t) (1 + r t)^(-shape - 1) dt; going by
/// this step keeps the gap between a count of 0 and of 1 exact, however small it is.
[[nodiscard]] inline Vector mean_log(const Vector& shape, const Vector& r) {
    constexpr float spacing = 0.6F;
    const Index size = r.size();
    Vector steps = tabulate(size, [](Index) { return 0; });
    for (int node = -40; node <= 5; ++node) {
        const float t = std::exp(spacing * static_cast<float>(node));
        Vector term = tabulate(size, [&](Index i) { return t * r[i]; });
        take_log1p(term.data(), size);
        for (Index i = 0; i < size; ++i) term[i] = std::max(-t - (shape[i] + 1) * term[i], -50.0F);
        take_exp(term.data(), size);
        add_scaled(steps.data(), spacing * t, term.data(), size);
    }
    return tabulate(
        size, [&](Index i) { return mean_log_of_peaked(shape[i] + 1, r[i]) - r[i] * steps[i]; });
}

struct GammaLogMoments {
    double variance;
    /// The correlation of y with G.
    double linearity;
    /// The derivative of E y by ln r.
    double slope;
};

/// By the trapezoid rule in ln G. Below the first node there is no mass, or y is 0.
[[nodiscard]] inline GammaLogMoments gamma_log_moments(double shape, double r) {
    constexpr Index nodes = 96;
    const double centre = std::log(shape);
    const double low = std::max(centre - 9 / std::sqrt(shape) - 25 / shape,
                                std::min(std::log(1e-4 / r), centre - 9));
    const double step = (std::log(shape + 10 * std::sqrt(shape) + 25) - low) / (nodes - 1);
    const double constant = std::log(step) - log_gamma(shape);
    double mean = 0;
    double square = 0;
    double covariance = 0;
    double slope = 0;
    for (Index node = 0; node < nodes; ++node) {
        const double t = low + step * static_cast<double>(node);
        const double gamma = std::exp(t);
        const double mass = std::exp(shape * t - gamma + constant);
        const double y = std::log1p(r * gamma);
        mean += mass * y;
        square += mass * y * y;
        covariance += mass * y * (gamma - shape);
        slope += mass * r * gamma / (1 + r * gamma);
    }
    const double variance = square - mean * mean;
    return {variance, std::min(covariance / std::sqrt(variance * shape), 0.9995), slope};
}

}  // namespace detail
}  // namespace scena::inline SCENA_ABI
