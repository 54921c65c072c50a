#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "scena/core/random.hpp"
#include "scena/core/stage.hpp"
#include "scena/core/statistics.hpp"
#include "scena/imputers/poisson_lasso.hpp"
#include "scena/linalg/correlation.hpp"
#include "scena/linalg/vectors.hpp"

namespace scena::inline SCENA_ABI {
namespace detail {

/// The least-squares line of y on x; flat if x is constant.
struct Line {
    double intercept = 0;
    double slope = 0;

    Line(const VectorD& x, const VectorD& y) {
        if (x.size() == 0) return;
        const auto count = static_cast<double>(x.size());
        const double x_mean = sum_of(x.size(), [&](Index i) { return x[i]; }) / count;
        const double squares = sum_of(x.size(), [&](Index i) { return squared(x[i] - x_mean); });
        if (squares > 1e-12)
            slope = sum_of(x.size(), [&](Index i) { return (x[i] - x_mean) * y[i]; }) / squares;
        intercept = sum_of(y.size(), [&](Index i) { return y[i]; }) / count - slope * x_mean;
    }

    double operator()(double x) const { return intercept + slope * x; }
};

/// SAVER's prior means: each gene predicted from the others by a Poisson lasso. A gene's penalty is
/// given by its descent, ln(λmax / λ); a descent of 0 predicts the gene's mean.
template <class Real = float>
class SaverMeans {
public:
    /// `counts` is cells x genes.
    SaverMeans(const Dense<Real>& counts, const Column<Real>& size_factors, const Context& context)
        : counts_(counts),
          size_factors_(size_factors),
          context_(context),
          own_predictor_(counts.cols(), absent),
          descent_(VectorD::Zero(counts.cols())),
          evidence_(VectorD::Zero(counts.cols())) {
        const Indices used =
            indices_where(counts.cols(), [&](Index g) { return counts.col(g).mean() >= 0.1F; });
        predictors_.resize(counts.rows(), std::ssize(used));
        for (Index j = 0; j < predictors_.cols(); ++j) {
            own_predictor_[used[j]] = j;
            predictors_.col(j) = standardised(
                ((counts.col(used[j]).array() + 1) / size_factors.array()).log().matrix());
        }
        for (const Index g : shuffled_indices(counts.cols(), Random(context.seed, "saver genes"))) {
            if (!used.empty() && !standardised(response(g)).isZero()) genes_.push_back(g);
        }
    }

    void cross_validate_all() { cross_validate(genes_); }

    /// Cross-validates a few hundred genes, and fits how a gene's largest correlation with a
    /// predictor determines whether it is predictable, and at which penalty.
    void extrapolate_from_sample() {
        constexpr Index sample = 100;
        if (std::ssize(genes_) <= 2 * sample) return cross_validate_all();
        const VectorD best = largest_correlations();
        Indices tried(genes_.begin(), genes_.begin() + sample);
        cross_validate(tried);
        const Line evidence(best(tried), evidence_(tried).cwiseSqrt());
        const auto promising = [&](Index g) { return evidence(best[g]) > 0.5; };
        std::erase_if(tried, std::not_fn(promising));
        const Index more = sample * sample / std::max<Index>(std::ssize(tried), 1);
        const auto rest = genes_.begin() + std::min(sample + more, std::ssize(genes_));
        Indices second(genes_.begin() + sample, rest);
        std::erase_if(second, std::not_fn(promising));
        cross_validate(second);
        tried.insert(tried.end(), second.begin(), second.end());
        const Line squared_descent(best(tried), descent_(tried).cwiseAbs2());
        for (const Index g : std::span(rest, genes_.end())) {
            if (!promising(g)) continue;
            descent_[g] = std::min(std::sqrt(std::max(0.0, squared_descent(best[g]))), deepest());
        }
    }

    /// Cells x genes, at the penalties chosen.
    [[nodiscard]] Dense<Real> predict() const {
        Dense<Real> means(counts_.rows(), counts_.cols());
        for (Index g = 0; g < means.cols(); ++g) means.col(g).setConstant(response(g).mean());
        Indices genes = order_decreasing(descent_);
        genes.resize((descent_.array() > 0).count());
        ProgressReporter stage(context_, "SAVER's predictions", std::ssize(genes));
        parallel_ranges(context_, std::ssize(genes), 32, [&](Range part, int) {
            predict(std::span(genes).subspan(part.first, part.size), means);
            stage.advance(part.size);
        });
        return means;
    }

private:
    static constexpr Index folds = 5;
    static constexpr Index max_active = 300;

    struct Trial {
        Index gene;
        /// One fit for each fold, then one on all cells that only provides λmax.
        std::vector<PoissonLasso<>> fits;
        double first_loss = 0;
        double best_loss = std::numeric_limits<double>::infinity();
        int best_step = 0;
    };

    /// Mean 0 and mean square 1, or zeros if constant.
    static Column<Real> standardised(const Column<Real>& values) {
        return standardize_rows(values.transpose()).transpose() *
               std::sqrt(static_cast<float>(values.size()));
    }

    [[nodiscard]] Column<Real> response(Index gene) const {
        return counts_.col(gene).cwiseQuotient(size_factors_);
    }

    [[nodiscard]] double deepest() const {
        return std::log(counts_.rows() < predictors_.cols() ? 1e2 : 1e4);
    }

    [[nodiscard]] PoissonLasso<> lasso(Index gene, const Column<Real>& included) const {
        return {predictors_, response(gene), included, own_predictor_[gene]};
    }

    [[nodiscard]] VectorD largest_correlations() const {
        VectorD best(counts_.cols());
        parallel_ranges(context_, best.size(), 128, [&](Range genes, int) {
            Dense<Real> block(counts_.rows(), genes.size);
            for (Index k = 0; k < genes.size; ++k)
                block.col(k) = standardised(response(genes.first + k));
            Dense<Real> sums = product(predictors_.transpose(), block, context_);
            for (Index k = 0; k < genes.size; ++k) {
                if (const Index own = own_predictor_[genes.first + k]; own != absent)
                    sums(own, k) = 0;
                best[genes.first + k] =
                    sums.col(k).cwiseAbs().maxCoeff() / static_cast<double>(counts_.rows());
            }
        });
        return best;
    }

    void cross_validate(const Indices& genes) {
        const Index cells = counts_.rows();
        Dense<Real> held_out = Dense<Real>::Zero(cells, std::min(folds, cells));
        const Indices order = shuffled_indices(cells, Random(context_.seed, "saver folds"));
        for (Index c = 0; c < cells; ++c) held_out(order[c], c % held_out.cols()) = 1;
        ProgressReporter stage(context_, "SAVER's cross-validation", std::ssize(genes));
        parallel_ranges(context_, std::ssize(genes), 8, [&](Range part, int) {
            cross_validate(std::span(genes).subspan(part.first, part.size), held_out);
            stage.advance(part.size);
        });
    }

    /// A gene's path stops once its held-out loss has risen for several steps, since small
    /// penalties cost the most.
    void cross_validate(std::span<const Index> genes, const Dense<Real>& held_out) {
        constexpr double stride = 0.1;
        constexpr int max_stalled_steps = 5;
        std::vector<Trial> trials;
        std::vector<PoissonLasso<>*> fits;
        for (const Index gene : genes) {
            Trial trial{gene, {}};
            for (Index f = 0; f < held_out.cols(); ++f) {
                const Column<Real> included = 1 - held_out.col(f).array();
                if (included.dot(counts_.col(gene)) > 0)
                    trial.fits.push_back(lasso(gene, included));
            }
            if (std::ssize(trial.fits) < held_out.cols()) continue;
            trial.fits.push_back(lasso(gene, Column<Real>::Ones(counts_.rows())));
            for (PoissonLasso<>& fit : trial.fits) fits.push_back(&fit);
            trials.push_back(std::move(trial));
        }
        PoissonLasso<>::start(fits, context_);
        for (int step = 0; !trials.empty() && step * stride <= deepest(); ++step) {
            std::vector<float> penalties;
            fits.clear();
            for (Trial& trial : trials) {
                for (Index f = 0; f < held_out.cols(); ++f) fits.push_back(&trial.fits[f]);
                const double penalty = trial.fits.back().penalty() * std::exp(-step * stride);
                penalties.resize(fits.size(), static_cast<float>(penalty));
            }
            PoissonLasso<>::advance(fits, penalties, context_);
            for (Trial& trial : trials) {
                const Eigen::ArrayXd losses = held_out_deviances(trial, held_out);
                if (step == 0) trial.first_loss = losses.mean();
                if (!(losses.mean() < trial.best_loss)) continue;
                trial.best_loss = losses.mean();
                trial.best_step = step;
                const double error = std::sqrt((losses - losses.mean()).square().mean() /
                                               static_cast<double>(losses.size() - 1));
                descent_[trial.gene] = step * stride;
                evidence_[trial.gene] =
                    error > 0 ? (trial.first_loss - trial.best_loss) / error : 0;
            }
            std::erase_if(trials, [&](const Trial& trial) {
                return step >= trial.best_step + max_stalled_steps ||
                       trial.fits[0].active_count() > max_active;
            });
        }
    }

    [[nodiscard]] Eigen::ArrayXd held_out_deviances(const Trial& trial,
                                                    const Dense<Real>& held_out) const {
        const Eigen::ArrayX<Real> y = response(trial.gene);
        const Eigen::ArrayX<Real> log_y = y.max(1e-30F).log();
        Eigen::ArrayXd losses(held_out.cols());
        for (Index f = 0; f < losses.size(); ++f) {
            const PoissonLasso<>& fit = trial.fits[f];
            const auto held = held_out.col(f).array();
            losses[f] = 2 * (held * (y * (log_y - fit.link()) - y + fit.mean())).sum() / held.sum();
        }
        return losses;
    }

    void predict(std::span<const Index> genes, Dense<Real>& means) const {
        constexpr double stride = 0.2;
        std::vector<PoissonLasso<>> all;
        std::vector<PoissonLasso<>*> fits;
        all.reserve(genes.size());
        for (const Index gene : genes) {
            fits.push_back(&all.emplace_back(lasso(gene, Column<Real>::Ones(counts_.rows()))));
        }
        PoissonLasso<>::start(fits, context_);
        for (double done = 0; !fits.empty(); done += stride) {
            std::vector<float> penalties;
            fits.clear();
            for (std::size_t k = 0; k < genes.size(); ++k) {
                const double step = std::min(stride, descent_[genes[k]] - done);
                if (step < 1e-6 || all[k].active_count() > max_active) continue;
                fits.push_back(&all[k]);
                penalties.push_back(all[k].penalty() * static_cast<float>(std::exp(-step)));
            }
            PoissonLasso<>::advance(fits, penalties, context_);
        }
        for (std::size_t k = 0; k < genes.size(); ++k) {
            if (all[k].mean().allFinite()) means.col(genes[k]) = all[k].mean();
        }
    }

    const Dense<Real>& counts_;
    const Column<Real>& size_factors_;
    const Context& context_;
    Dense<Real> predictors_;
    Indices own_predictor_;
    /// The non-constant genes, in random order.
    Indices genes_;
    VectorD descent_;
    /// The held-out gain over predicting the mean, in standard errors.
    VectorD evidence_;
};

}  // namespace detail
}  // namespace scena::inline SCENA_ABI
