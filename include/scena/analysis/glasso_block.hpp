#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "scena/analysis/small_lasso.hpp"
#include "scena/linalg/symmetric.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// The graphical lasso on one connected block, by ascent on the dual a column at a time (Friedman
/// et al. 2008): maximise ln det W subject to |W - S| <= Λ. Column j of W is W β, where β solves
/// the lasso ½ βᵀWβ - βᵀs_j + Σ Λ_ij |β_i| over that gene's few active neighbours.
template <class Real>
class GlassoBlock {
public:
    /// Genes from which one block repays several threads.
    static constexpr Index min_genes_for_threads = 600;

    Dense<Real> covariance;
    Dense<Real> precision;
    double log_determinant = 0;
    double gap = std::numeric_limits<double>::infinity();
    int sweeps = 0;
    bool converged = false;

    /// Starts from an earlier solution, or from diagonal matrices.
    GlassoBlock(Dense<Real> sample, Dense<Real> penalty, Dense<Real> start_covariance,
                Dense<Real> start_precision)
        : covariance(std::move(start_covariance)),
          precision(std::move(start_precision)),
          sample_(std::move(sample)),
          penalty_(std::move(penalty)),
          neighbours_(sample_.cols()),
          residual_variance_(VectorD::Ones(sample_.cols())) {
        // The point between S and the start that is just feasible is still positive definite.
        covariance -= sample_;
        covariance.diagonal().setZero();
        const float share =
            std::min(1.0F, ((penalty_.array() + 1e-20F) / covariance.array().abs()).minCoeff());
        covariance = sample_ + share * covariance;
        covariance.diagonal() += penalty_.diagonal();
        unit_ = covariance.diagonal().mean();
        first_slack_ = unit_ * std::clamp(0.03F * share, 1e-5F, 1e-2F);
        for (Index j = 0; j < sample_.cols(); ++j) {
            for (Index i = 0; i < sample_.cols(); ++i) {
                if (i == j || precision(i, j) == 0) continue;
                neighbours_[j].push_back({i, -precision(i, j) / precision(j, j)});
            }
        }
    }

    /// False if no positive definite solution was found.
    bool solve(double tolerance, int max_sweeps, const Context& context) {
        const BlasThreads serial_blas(1);
        const float rounding = 5e-7F * unit_;
        float slack = first_slack_;
        // The gap costs a sweep, so it is measured only when W has nearly stopped moving.
        auto is_check_needed = static_cast<float>(50 * tolerance) * unit_;
        while (!converged && sweeps < max_sweeps) {
            context.throw_if_cancelled();
            const float change = std::max(slack, sweep(slack, context));
            if (!(residual_variance_.array() > 0).all()) return false;
            slack = std::clamp(0.02F * change, rounding, first_slack_);
            if (++sweeps < max_sweeps && change > std::max(is_check_needed, 4 * rounding)) continue;
            assemble_precision();
            gap = duality_gap(context);
            converged = gap <= tolerance * static_cast<double>(sample_.cols());
            if (change <= 4 * rounding) break;
            is_check_needed = change / 3;
        }
        const auto factor = cholesky(precision, context);
        if (factor)
            log_determinant = 2 * factor->diagonal().template cast<double>().array().log().sum();
        return factor.has_value();
    }

private:
    struct Scratch {
        SmallLasso<Real> lasso;
        Column<Real> excess;
    };

    /// Returns the largest change in W. Conditions may be violated by `slack`. Threads solve a
    /// batch of columns against W as it stands. A column that has no neighbour earlier in its batch
    /// is then right but for those genes' entries; any other is solved again.
    float sweep(float slack, const Context& context) {
        const Index size = sample_.cols();
        const int threads = size >= min_genes_for_threads ? thread_count(context) : 1;
        const Index width = threads > 1 ? 16 : 1;
        scratch_.resize(threads);
        columns_.resize(size, width);
        float change = 0;
        for (const Range batch : split_range(size, width)) {
            parallel_for(context, batch.size, [&](Index k, int worker) {
                solve_column(batch.first + k, slack, columns_.col(k), scratch_[worker]);
            });
            Index mirrored = batch.first;
            for (Index j = batch.first; j < batch.end(); ++j) {
                auto column = columns_.col(j - batch.first);
                if (!catch_up(j, batch.first, slack, column)) {
                    mirror({mirrored, j - mirrored});
                    mirrored = j;
                    solve_column(j, slack, column, scratch_[0]);
                }
                change = std::max(change, store_column(j, mirrored, column));
                if (!(residual_variance_[j] > 0)) return change;
            }
            mirror({mirrored, batch.end() - mirrored});
        }
        return change;
    }

    /// Finds gene j's neighbours, and sets `column` to W β within its bounds.
    void solve_column(Index j, float slack, Eigen::Ref<Column<Real>> column, Scratch& scratch) {
        auto& active = neighbours_[j];
        for (int round = 0; round < 100; ++round) {
            scratch.lasso.solve(active, covariance, &sample_(0, j), &penalty_(0, j), slack);
            std::erase_if(active, [](Neighbour neighbour) { return neighbour.beta == 0; });
            combine(active, column);
            if (admit_violators(j, column, scratch.excess) <= slack) break;
        }
        const auto sample = sample_.col(j);
        const auto penalty = penalty_.col(j);
        column = column.cwiseMax(sample - penalty).cwiseMin(sample + penalty);
    }

    /// Allows for the columns from `first` to j, which changed after j's was solved. False if they
    /// bear on its solution.
    bool catch_up(Index j, Index first, float slack, Eigen::Ref<Column<Real>> column) const {
        const auto& active = neighbours_[j];
        if (std::ranges::any_of(active, [&](Neighbour n) { return n.gene >= first && n.gene < j; }))
            return false;
        for (Index i = first; i < j; ++i) {
            float off = -sample_(i, j);
            for (const auto [gene, beta] : active) off += beta * covariance(gene, i);
            if (std::abs(off) > penalty_(i, j) + slack) return false;
            column[i] = sample_(i, j) + std::clamp(off, -penalty_(i, j), penalty_(i, j));
        }
        return true;
    }

    /// Returns the largest change. Of row j, only the part from `unmirrored` to j is written.
    float store_column(Index j, Index unmirrored, Eigen::Ref<Column<Real>> column) {
        double variance = column[j] = covariance(j, j);
        for (const auto [i, beta] : neighbours_[j]) {
            if (beta != 0) column[i] = sample_(i, j) - std::copysign(penalty_(i, j), beta);
            variance -= double{beta} * column[i];
        }
        residual_variance_[j] = variance;
        for (Index i = unmirrored; i < j; ++i)
            covariance(i, j) = std::exchange(covariance(j, i), column[i]);
        const float change = (column - covariance.col(j)).cwiseAbs().maxCoeff();
        covariance.col(j) = column;
        return change;
    }

    void mirror(Range columns) {
        for (Index i = 0; i < covariance.cols(); ++i) {
            for (Index j = columns.first; j < columns.end(); ++j)
                covariance(j, i) = covariance(i, j);
        }
    }

    /// sum = Σ beta x (that gene's column of W), four columns to a pass.
    void combine(const std::vector<Neighbour>& terms, Eigen::Ref<Column<Real>> sum) const {
        const auto term = [&](std::size_t k) {
            return terms[k].beta * covariance.col(terms[k].gene);
        };
        sum.setZero();
        std::size_t k = 0;
        for (; k + 4 <= terms.size(); k += 4)
            sum += term(k) + term(k + 1) + term(k + 2) + term(k + 3);
        for (; k < terms.size(); ++k) sum += term(k);
    }

    /// Activates the genes that most violate |W - S| <= Λ; returns the largest violation.
    float admit_violators(Index j, const Eigen::Ref<Column<Real>>& column, Column<Real>& excess) {
        auto& active = neighbours_[j];
        excess = (column - sample_.col(j)).cwiseAbs() - penalty_.col(j);
        excess[j] = 0;
        for (const Neighbour neighbour : active) excess[neighbour.gene] = 0;
        const float largest = excess.maxCoeff();
        if (!(largest > 0)) return 0;
        Indices violators = indices_where(excess.size(), [&](Index i) { return excess[i] > 0; });
        const auto last =
            violators.begin() + std::min(std::ssize(violators), 16 + std::ssize(active));
        std::nth_element(violators.begin(), last, violators.end(),
                         [&](Index a, Index b) { return excess[a] > excess[b]; });
        std::for_each(violators.begin(), last, [&](Index i) { active.push_back({i, 0}); });
        return largest;
    }

    /// Θ_jj = 1 / residual variance and Θ_ij = -β_i Θ_jj. An edge needs both of its ends.
    void assemble_precision() {
        precision.setZero();
        for (Index j = 0; j < precision.cols(); ++j) {
            precision(j, j) = static_cast<float>(1 / residual_variance_[j]);
            for (const auto [i, beta] : neighbours_[j]) precision(i, j) = -beta * precision(j, j);
        }
        for (Index j = 0; j < precision.cols(); ++j) {
            for (const Neighbour neighbour : neighbours_[j]) {
                float& mine = precision(neighbour.gene, j);
                float& theirs = precision(j, neighbour.gene);
                mine = theirs = mine * theirs > 0 ? (mine + theirs) / 2 : 0;
            }
        }
    }

    /// An upper bound that needs no determinant. With E = WΘ - I and t = tr E², the gap is
    /// Σ (Λ|Θ| - (W - S) Θ) + tr E - ln det(I + E), and the last two make at most t / 2(1 - √t).
    [[nodiscard]] double duality_gap(const Context& context) const {
        const Index size = sample_.cols();
        Dense<Real> error(size, size);
        VectorD slackness = VectorD::Zero(size);
        parallel_ranges(context, size, 256, [&](Range columns, int) {
            for (Index j = columns.first; j < columns.end(); ++j) {
                std::vector<Neighbour> terms{{j, precision(j, j)}};
                for (const Neighbour neighbour : neighbours_[j]) {
                    const Index i = neighbour.gene;
                    const double theta = precision(i, j);
                    if (theta == 0) continue;
                    terms.push_back({i, precision(i, j)});
                    slackness[j] += penalty_(i, j) * std::abs(theta) -
                                    (double{covariance(i, j)} - sample_(i, j)) * theta;
                }
                combine(terms, error.col(j));
                error(j, j) -= 1;
            }
        });
        double trace = 0;
        for (const Range rows : split_range(size, 16)) {
            const auto band = error.middleRows(rows.first, rows.size);
            trace += band.cwiseProduct(error.middleCols(rows.first, rows.size).transpose()).sum();
        }
        trace = std::abs(trace);
        if (!(trace < 1)) return std::numeric_limits<double>::infinity();
        return std::max(0.0, slackness.sum()) + trace / (2 * (1 - std::sqrt(trace)));
    }

    Dense<Real> sample_;
    Dense<Real> penalty_;
    std::vector<std::vector<Neighbour>> neighbours_;
    VectorD residual_variance_;
    /// The scale of W's entries.
    float unit_ = 1;
    float first_slack_ = 0;
    /// Those of the batch in hand.
    Dense<Real> columns_;
    std::vector<Scratch> scratch_;
};

}  // namespace detail

}  // namespace scena::inline SCENA_ABI
