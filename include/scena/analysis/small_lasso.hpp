#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "scena/core/cache_lines.hpp"
#include "scena/core/statistics.hpp"
#include "scena/linalg/symmetric.hpp"

namespace scena::inline SCENA_ABI {
namespace detail {

/// A gene that helps to predict another, and its coefficient.
struct Neighbour {
    Index gene;
    float beta;
};

/// Minimises ½ βᵀWβ - βᵀs + Σ λ_i |β_i| over a few neighbours, on a copy of their part of W that
/// stays in cache.
template <class Real = float>
class SmallLasso {
public:
    /// Improves the coefficients until no optimality condition is off by more than `slack`.
    void solve(std::vector<Neighbour>& terms, const Dense<Real>& covariance, const float* sample,
               const float* penalty, float slack) {
        load(terms, covariance, sample, penalty);
        constexpr int max_passes = 200;
        const Index passes_per_jump = 8 + size_ / 4;
        for (int pass = 1; pass <= max_passes && descend(terms) > slack; ++pass) {
            if (pass % passes_per_jump == 0) jump(terms);
        }
    }

private:
    void load(const std::vector<Neighbour>& terms, const Dense<Real>& covariance,
              const float* sample, const float* penalty) {
        size_ = std::ssize(terms);
        stride_ = pad_to_cache_lines(size_);
        gram_.assign(stride_ * size_, 0);
        slopes_.assign(stride_, 0);
        penalties_.resize(size_);
        for (Index k = 0; k < size_; ++k) {
            const float* const column = covariance.col(terms[k].gene).data();
            for (Index i = k; i < size_; ++i)
                gram_[k * stride_ + i] = gram_[i * stride_ + k] = column[terms[i].gene];
            slopes_[k] = sample[terms[k].gene];
            penalties_[k] = penalty[terms[k].gene];
        }
        for (Index k = 0; k < size_; ++k) move(k, terms[k].beta);
    }

    /// Keeps the slopes s - Wβ up to date when one coefficient grows by `step`.
    void move(Index k, float step) {
        const Index stride = stride_;
        const float* const column = gram_.data() + k * stride;
        float* const slopes = slopes_.data();
        for (Index i = 0; i < stride; i += line_floats) {
            RegisterBlock<BaselineRegisters, line_floats> line;
            line.load(column + i);
            line.add_to(-step, slopes + i);
        }
    }

    /// One pass of coordinate descent; returns the largest violation that it met.
    float descend(std::vector<Neighbour>& terms) {
        float largest = 0;
        for (Index k = 0; k < size_; ++k) {
            const float curvature = gram_[k * stride_ + k];
            const float pull = slopes_[k] + curvature * terms[k].beta;
            const float beta =
                (pull - std::min(std::max(pull, -penalties_[k]), penalties_[k])) * (1 / curvature);
            const float step = beta - std::exchange(terms[k].beta, beta);
            move(k, step);
            largest = std::max(largest, std::abs(step) * curvature);
        }
        return largest;
    }

    /// Newton's step on the non-zeros, for where neighbours are so alike that descent crawls.
    void jump(std::vector<Neighbour>& terms) {
        const Indices used = indices_where(size_, [&](Index k) { return terms[k].beta != 0; });
        const Index count = std::ssize(used);
        Dense<Real> factor = Dense<Real>::Map(gram_.data(), stride_, size_)(used, used);
        if (count == 0 || !DefaultBackend::cholesky<float>(factor)) return;
        Column<Real> beta(count);
        for (Index k = 0; k < count; ++k) beta[k] = terms[used[k]].beta;
        const Column<Real> slopes = Column<Real>::Map(slopes_.data(), size_)(used);
        const Column<Real> penalties = Column<Real>::Map(penalties_.data(), size_)(used);
        Column<Real> step = slopes - penalties.cwiseProduct(beta.cwiseSign());
        for (Index k = 0; k < count; ++k) {
            step[k] /= factor(k, k);
            step.tail(count - k - 1) -= step[k] * factor.col(k).tail(count - k - 1);
        }
        float curvature = step.squaredNorm();
        for (Index k = count - 1; k >= 0; --k) {
            step[k] = (step[k] - factor.col(k).tail(count - k - 1).dot(step.tail(count - k - 1))) /
                      factor(k, k);
        }
        for (int halving = 0; halving < 8; ++halving, step /= 2, curvature /= 4) {
            if (curvature / 2 + penalties.dot((beta + step).cwiseAbs() - beta.cwiseAbs()) >=
                slopes.dot(step))
                continue;
            for (Index k = 0; k < count; ++k) {
                terms[used[k]].beta += step[k];
                move(used[k], step[k]);
            }
            return;
        }
    }

    Index size_ = 0;
    Index stride_ = 0;
    std::vector<float> gram_;
    std::vector<float> slopes_;
    std::vector<float> penalties_;
};

}  // namespace detail
}  // namespace scena::inline SCENA_ABI
