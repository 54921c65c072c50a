#pragma once

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <cmath>
#include <cstdint>
#include <limits>

#include "scena/core/statistics.hpp"

namespace scena::inline SCENA_ABI {
namespace detail {

/// One gene's counts x ~ Poisson(s λ) under the prior λ ~ Gamma(α, β) with means μ. The three
/// variance models are φ μ^power: constant variance (0), Fano factor (1) and CV (2). So the rate is
/// β = μ^(1 - power) / φ and the shape α = μ β.
template <class Real = double>
class SaverPrior {
public:
    SaverPrior(const Vector& counts, const Vector& size_factors, const Vector& means) {
        Indices order = indices_where(counts.size(), [&](Index c) { return counts[c] > 0; });
        seen_ = counts(order).template cast<double>();
        for (Index c = 0; c < counts.size(); ++c) {
            if (counts[c] == 0) order.push_back(c);
        }
        sizes_ = size_factors(order).template cast<double>();
        means_ = means(order).template cast<double>();
        const Eigen::ArrayX<Real> y = counts.cwiseQuotient(size_factors).template cast<double>();
        const double variance = (y - y.mean()).square().sum() / static_cast<double>(y.size() - 1);
        const bool constant = means.minCoeff() == means.maxCoeff();
        double best = -std::numeric_limits<double>::infinity();
        for (const int power : {2, 1, 0}) {
            if (constant && power != 1) continue;
            unit_rate_ = unit_rate(means_, power);
            const double phi = fit(std::max(variance / std::pow(y.mean(), power), 2 * tiny));
            if (const double reached = likelihood(phi); reached > best) {
                best = reached;
                rate_ = unit_rate(means.template cast<double>(), power) / phi;
            }
        }
    }

    /// β for each cell, under the most likely model.
    [[nodiscard]] const Eigen::ArrayX<Real>& rate() const { return rate_; }

private:
    static constexpr double tiny = 1e-5;

    static Eigen::ArrayX<Real> unit_rate(const Eigen::ArrayX<Real>& means, int power) {
        if (power == 1) return Eigen::ArrayX<Real>::Ones(means.size());
        return power == 0 ? means : Eigen::ArrayX<Real>(means.inverse());
    }

    /// ln(1 + t), in a form that Eigen vectorises.
    static void replace_by_log1p(Eigen::ArrayX<Real>& t) {
        t = (1 + t).log() + (t - ((1 + t) - 1)) / (1 + t);
    }

    /// The negative binomial log-likelihood, up to a constant. lnΓ(α + x) - lnΓ(α) comes from
    /// Stirling's series at α + 3, arranged so that nothing cancels when α is huge.
    double likelihood(double phi) {
        const Index count = seen_.size();
        const auto rate = unit_rate_ * (1 / phi);
        shape_ = means_ * rate;
        all_ = sizes_ / rate;
        replace_by_log1p(all_);
        const auto alpha = shape_.head(count);
        const auto low = alpha + 3;
        const auto high = low + seen_;
        some_ = seen_ / low;
        replace_by_log1p(some_);
        const auto rising = [](const auto& z) { return z * (z + 1) * (z + 2); };
        return ((low - 0.5) * some_ + seen_ * ((high / (sizes_ + rate).head(count)).log() - 1) -
                seen_ / (12 * low * high) - (rising(alpha + seen_) / rising(alpha)).log())
                   .sum() -
               (shape_ * all_).sum();
    }

    /// The maximum-likelihood φ below `upper`. If φ = 0 is about as likely, returns the mean of φ
    /// under the likelihood.
    double fit(double upper) {
        std::uintmax_t max_steps = 60;
        const auto [phi, loss] = boost::math::tools::brent_find_minima(
            [&](double at) { return -likelihood(at); }, tiny, upper, 10, max_steps);
        const double peak = -loss;
        if (peak - likelihood(tiny) >= 0.5) return phi;
        if (peak - likelihood(upper) > 10) {
            double lower = phi;
            while (upper > 1.01 * lower) {
                const double middle = std::sqrt(lower * upper);
                (peak - likelihood(middle) > 10 ? upper : lower) = middle;
            }
        }
        constexpr int grid = 40;
        double total = 0;
        double moment = 0;
        for (int j = 0; j < grid; ++j) {
            const double at = upper * std::expm1(std::expm1((j + 0.5) / grid) / 2);
            const double weight = std::exp(likelihood(at) - peak);
            total += weight;
            moment += weight * at;
        }
        return std::isnormal(moment) ? moment / total : phi;
    }

    /// The non-zero counts; their cells come first in the arrays that follow.
    Eigen::ArrayX<Real> seen_;
    Eigen::ArrayX<Real> sizes_;
    Eigen::ArrayX<Real> means_;
    Eigen::ArrayX<Real> unit_rate_;
    Eigen::ArrayX<Real> shape_;
    Eigen::ArrayX<Real> all_;
    Eigen::ArrayX<Real> some_;
    Eigen::ArrayX<Real> rate_;
};

}  // namespace detail
}  // namespace scena::inline SCENA_ABI
