#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "scena/linalg/products.hpp"

/// The Poisson lasso: minimise Σ share_c (exp η_c - y_c η_c) + λ‖β‖₁ with η = β₀ + X β, by proximal
/// Newton steps and coordinate descent over the predictors that pass the strong rule.

namespace scena::inline SCENA_ABI {

/// The fit of one response along a decreasing path of penalties.
template <class Real = float>
class PoissonLasso {
public:
    /// `predictors` is cells x predictors, standardised, and must outlive this. `included` is 1 for
    /// the cells to fit, of which one must have a positive response, and 0 for held-out ones. The
    /// predictor `excluded`, which may be `absent`, is never used.
    PoissonLasso(const Dense<Real>& predictors, const Column<Real>& response,
                 const Column<Real>& included, Index excluded)
        : predictors_(&predictors),
          response_(response),
          share_(included / included.sum()),
          excluded_(excluded) {
        const float mean = (share_ * response_).sum();
        link_.setConstant(response.size(), std::log(mean));
        mean_.setConstant(response.size(), mean);
        const float null_deviance =
            2 * (share_ * response_ * (response_.max(1e-30F) / mean).log()).sum();
        threshold_ = tolerance * std::max(null_deviance, 1e-3F * mean);
    }

    /// The fitted mean of every cell, held out or not, and its logarithm.
    [[nodiscard]] const Eigen::ArrayX<Real>& mean() const { return mean_; }
    [[nodiscard]] const Eigen::ArrayX<Real>& link() const { return link_; }
    [[nodiscard]] Index active_count() const {
        return std::count_if(terms_.begin(), terms_.end(),
                             [](const Term& t) { return t.beta != 0; });
    }

    /// The current penalty. After `start` it is λmax, the smallest that keeps every coefficient at
    /// zero.
    [[nodiscard]] float penalty() const { return penalty_; }

    /// Fits advance together so that one matrix product gives all their gradients.
    static void start(std::span<PoissonLasso* const> fits, const Context& context) {
        refresh_gradients(fits, context);
        for (PoissonLasso* fit : fits) fit->penalty_ = fit->slopes_.maxCoeff();
    }

    /// Solves each fit at its next penalty, which should be a little below its last.
    static void advance(std::vector<PoissonLasso*> fits, std::span<const float> penalties,
                        const Context& context) {
        for (std::size_t k = 0; k < fits.size(); ++k) {
            PoissonLasso& fit = *fits[k];
            std::erase_if(fit.terms_, [](const Term& term) { return term.beta == 0; });
            fit.admit(std::max(2 * penalties[k] - fit.penalty_, 0.85F * penalties[k]));
            fit.penalty_ = penalties[k];
        }
        while (!fits.empty()) {
            for (PoissonLasso* fit : fits) fit->solve();
            refresh_gradients(fits, context);
            std::erase_if(fits,
                          [](PoissonLasso* fit) { return !fit->admit(1.01F * fit->penalty_); });
        }
    }

private:
    /// Sweeps stop once a step gains less than this fraction of the null deviance.
    static constexpr float tolerance = 1e-5F;

    struct Term {
        Index predictor;
        float beta = 0;
        float before = 0;
        /// The predictor's weighted mean and sum of squares; the latter is 0 until it is needed.
        float centre = 0;
        float curvature = 0;
    };

    static void refresh_gradients(std::span<PoissonLasso* const> fits, const Context& context) {
        if (fits.empty()) return;
        Dense<Real> residuals(fits[0]->response_.size(), std::ssize(fits));
        for (Index k = 0; k < residuals.cols(); ++k) {
            residuals.col(k) = fits[k]->share_ * (fits[k]->response_ - fits[k]->mean_);
        }
        const Dense<Real> gradients =
            product(fits[0]->predictors_->transpose(), residuals, context);
        for (Index k = 0; k < residuals.cols(); ++k) {
            fits[k]->slopes_ = gradients.col(k).cwiseAbs();
            if (fits[k]->excluded_ != absent) fits[k]->slopes_[fits[k]->excluded_] = 0;
        }
    }

    /// Adds the predictors whose gradient is above `level`; false if there are none.
    bool admit(float level) {
        Column<Real> outside = slopes_;
        for (const Term& term : terms_) outside[term.predictor] = 0;
        const std::size_t before = terms_.size();
        for (Index j = 0; j < outside.size(); ++j) {
            if (outside[j] > level) terms_.push_back({j});
        }
        return terms_.size() > before;
    }

    [[nodiscard]] float objective() const {
        float size = 0;
        for (const Term& term : terms_) size += std::abs(term.beta);
        return (share_ * (mean_ - response_ * link_)).sum() + penalty_ * size;
    }

    void solve() {
        for (int newton = 0; newton < 25; ++newton) {
            const float before = objective();
            const Eigen::ArrayX<Real> start = link_;
            weights_ = share_ * mean_;
            Eigen::ArrayX<Real> step = newton_step();
            for (int halving = 0;; ++halving) {
                link_ = start + step;
                mean_ = link_.min(30).exp();
                if (objective() <= before + threshold_ + 1e-6F * std::abs(before) || halving == 20)
                    break;
                step /= 2;
                for (Term& term : terms_) term.beta = (term.beta + term.before) / 2;
            }
            // The error of the quadratic model is about half the square of the step.
            if ((weights_ * step.square().square()).sum() < 4 * threshold_) break;
        }
    }

    /// Solves the weighted least-squares model for the coefficients; returns the change in η.
    Eigen::ArrayX<Real> newton_step() {
        total_weight_ = weights_.sum();
        residual_ = share_ * response_ - weights_;
        float intercept = residual_.sum() / total_weight_;
        residual_ -= intercept * weights_;
        for (Term& term : terms_) term = {term.predictor, term.beta, term.beta};
        for (int sweeps = 0; sweep(false) > threshold_ && sweeps < 1000; ++sweeps) {
            while (sweep(true) > threshold_ && sweeps < 1000) ++sweeps;
        }
        Eigen::ArrayX<Real> step = Eigen::ArrayX<Real>::Zero(link_.size());
        for (const Term& term : terms_) {
            if (term.beta == term.before) continue;
            step += (term.beta - term.before) * predictors_->col(term.predictor).array();
            intercept -= (term.beta - term.before) * term.centre;
        }
        return step + intercept;
    }

    /// Returns the largest gain of one coordinate. Centring by the weights keeps the intercept
    /// optimal.
    float sweep(bool active_only) {
        float largest = 0;
        for (Term& term : terms_) {
            if (active_only && term.beta == 0) continue;
            const auto x = predictors_->col(term.predictor).array();
            const float slope = (x * residual_).sum();
            if (term.beta == 0 && std::abs(slope) <= penalty_) continue;
            if (term.curvature == 0) {
                term.centre = (weights_ * x).sum() / total_weight_;
                term.curvature =
                    (weights_ * (x - term.centre).square()).sum() + 1e-6F * total_weight_;
            }
            const float pull = slope + term.curvature * term.beta;
            const float beta = (pull - std::clamp(pull, -penalty_, penalty_)) / term.curvature;
            const float change = beta - std::exchange(term.beta, beta);
            residual_ -= change * weights_ * (x - term.centre);
            largest = std::max(largest, term.curvature * change * change);
        }
        return largest;
    }

    const Dense<Real>* predictors_;
    Eigen::ArrayX<Real> response_;
    Eigen::ArrayX<Real> share_;
    Index excluded_;
    float threshold_ = 0;
    float penalty_ = 0;
    std::vector<Term> terms_;
    Eigen::ArrayX<Real> link_;
    Eigen::ArrayX<Real> mean_;
    /// The absolute gradient of every predictor.
    Column<Real> slopes_;
    Eigen::ArrayX<Real> weights_;
    Eigen::ArrayX<Real> residual_;
    float total_weight_ = 0;
};

}  // namespace scena::inline SCENA_ABI
