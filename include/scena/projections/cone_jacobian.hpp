#pragma once

#include <algorithm>
#include <cmath>

#include "scena/projections/projection.hpp"

namespace scena::inline SCENA_ABI {
namespace detail {

/// The derivative V of y -> diag((A + diag y)₊), from the spectrum of A + diag y.
///
/// Split the eigenvectors by sign into the fewer, S, and the others, L. With
/// w_ij = |s_i| / (|s_i| + |l_j|) over their eigenvalues,
///     U h = (SSᵀ ∘ SSᵀ) h + 2 diag(S (w ∘ Sᵀ diag(h) L) Lᵀ),
/// and V is U if S is the positive side, I - U otherwise.
template <Backend B, class Real>
class ConeJacobian {
public:
    /// Added to the diagonal, since V is singular far from the solution.
    static constexpr float damping = 1e-6F;

    ConeJacobian(const Spectrum<Real>& spectrum, const Context& context)
        : context_(context),
          positive_(count_above(spectrum.values, 0)),
          is_minority_positive_(2 * positive_ <= spectrum.values.size()),
          minority_(side(spectrum.vectors, is_minority_positive_)),
          majority_(side(spectrum.vectors, !is_minority_positive_)),
          projector_squared_(gram<B>(minority_, context)),
          weights_(minority_.cols(), majority_.cols()) {
        projector_squared_ = projector_squared_.cwiseAbs2();
        const Column<Real> minority_values =
            spectrum.values.segment(is_minority_positive_ ? 0 : positive_, minority_.cols());
        for (Index j = 0; j < majority_.cols(); ++j) {
            const float other = spectrum.values[j + (is_minority_positive_ ? positive_ : 0)];
            weights_.col(j) = minority_values.array() / (minority_values.array() - other);
        }
    }

    /// Solves V h = `target` by conjugate gradients, preconditioned by the diagonal, until the
    /// residual is `reduction` times the target.
    [[nodiscard]] Column<Real> solve(const Column<Real>& target, float reduction) const {
        constexpr int max_steps = 100;
        const Column<Real> scale = diagonal().cwiseMax(damping).cwiseInverse();
        Column<Real> solution = Column<Real>::Zero(target.size());
        Column<Real> residual = target;
        Column<Real> direction = scale.cwiseProduct(residual);
        float energy = direction.dot(residual);
        for (int step = 0; step < max_steps; ++step) {
            context_.throw_if_cancelled();
            const Column<Real> image = apply(direction) + damping * direction;
            const float curvature = direction.dot(image);
            if (!(curvature > 0)) break;
            solution += (energy / curvature) * direction;
            residual -= (energy / curvature) * image;
            if (residual.norm() <= reduction * target.norm()) break;
            const float previous = std::exchange(energy, residual.cwiseAbs2().dot(scale));
            direction = scale.cwiseProduct(residual) + (energy / previous) * direction;
        }
        return solution;
    }

private:
    [[nodiscard]] Eigen::Map<const Dense<Real>> side(const Dense<Real>& vectors,
                                                     bool positive) const {
        return {vectors.data() + (positive ? 0 : positive_ * vectors.rows()), vectors.rows(),
                positive ? positive_ : vectors.cols() - positive_};
    }

    [[nodiscard]] Column<Real> apply(const Column<Real>& h) const {
        Dense<Real> tall = minority_.array().colwise() * h.array();
        Dense<Real> cross = product<B>(tall.transpose(), majority_, context_);
        cross.array() *= weights_.array();
        multiply_into<B>(tall, majority_, cross.transpose(), context_);
        Column<Real> image = product<B>(projector_squared_, h, context_);
        for (Index k = 0; k < minority_.cols(); ++k)
            image += 2 * minority_.col(k).cwiseProduct(tall.col(k));
        return is_minority_positive_ ? image : Column<Real>(h - image);
    }

    /// w is smooth, so the preconditioner averages it over runs of adjacent eigenvalues.
    [[nodiscard]] Column<Real> diagonal() const {
        const auto runs = split_range(majority_.cols(), (majority_.cols() + 63) / 64);
        Dense<Real> squares = Dense<Real>::Zero(majority_.rows(), std::ssize(runs));
        Dense<Real> weights = Dense<Real>::Zero(minority_.cols(), std::ssize(runs));
        for (Index r = 0; r < std::ssize(runs); ++r) {
            for (Index j = runs[r].first; j < runs[r].end(); ++j) {
                squares.col(r) += majority_.col(j).cwiseAbs2();
                weights.col(r) += weights_.col(j) / static_cast<float>(runs[r].size);
            }
        }
        const Dense<Real> mixed = product<B>(squares, weights.transpose(), context_);
        Column<Real> sum = projector_squared_.diagonal();
        for (Index k = 0; k < minority_.cols(); ++k) {
            sum += 2 * minority_.col(k).cwiseAbs2().cwiseProduct(mixed.col(k));
        }
        return is_minority_positive_ ? sum : Column<Real>(1 - sum.array());
    }

    const Context& context_;
    Index positive_;
    bool is_minority_positive_;
    Eigen::Map<const Dense<Real>> minority_;
    Eigen::Map<const Dense<Real>> majority_;
    Dense<Real> projector_squared_;
    Dense<Real> weights_;
};

}  // namespace detail
}  // namespace scena::inline SCENA_ABI
