#include "scena/imputers/scrmd.hpp"
#include "scena/linalg/vectors.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// Soft-thresholds singular values. Each call starts from the singular vectors of the previous one.
template <class Real>
class SingularValueShrinker {
public:
    /// With `keep_single_value`, a value that is the only one above `threshold` is not shrunk.
    void shrink(const Dense<Real>& matrix, float threshold, bool keep_single_value,
                Dense<Real>& result, const Context& context) {
        const Index max_rank = std::min(matrix.rows(), matrix.cols());
        PartialSvd svd;
        for (Index count = rank_ + 2;; count = 2 * count + 4) {
            svd = partial_svd(matrix, count,
                              {.tolerance = 1e-4, .floor = threshold * threshold, .start = start_},
                              context);
            start_ = matrix.rows() <= matrix.cols() ? svd.left : svd.right;
            rank_ = count_above(svd.values, threshold);
            if (rank_ < count || count >= max_rank) break;
        }
        if (keep_single_value && rank_ == 1) threshold = 0;
        svd.left = scale_columns(std::move(svd.left), tabulate(svd.values.size(), [&](Index k) {
                                     return svd.values[k] - threshold;
                                 }));
        multiply_into(result, svd.left.leftCols(rank_), svd.right.leftCols(rank_).transpose(),
                      context);
    }

    [[nodiscard]] Index rank() const { return rank_; }

private:
    Dense<Real> start_;
    Index rank_ = 0;
};

/// The standard deviation of `values` where `counted` is 1.
template <class Values, class Counted>
[[nodiscard]] float masked_deviation(const Values& values, const Counted& counted) {
    const double count = counted.template cast<double>().sum();
    const double sum = (values * counted).template cast<double>().sum();
    const double squares = (values * counted).template cast<double>().square().sum();
    return count < 2 ? 0
                     : static_cast<float>(
                           std::sqrt(std::max(0.0, squares - sum * sum / count) / (count - 1)));
}

/// Minimises over Z and S, for one cell.
inline void update_scrmd_copy(const float* y, const float* low_rank, const float* multiplier,
                              float* copy, Index genes, float candidate, float rho, float tau) {
    const float damp = 1 / (1 + rho);
    const float inverse = 1 / rho;
    for (Index g = 0; g < genes; ++g) {
        const float pull = rho * low_rank[g] - multiplier[g];
        const float seen = (y[g] + pull) * damp;
        const float unseen = std::max(pull * damp, (pull - tau) * inverse);
        copy[g] = std::max(0.0F, y[g] > candidate ? seen : unseen);
    }
}

/// Imputes `y` in place by ADMM, and sets the rank and the convergence of `result`.
template <class Real>
void solve_scrmd(Dense<Real>& y, const ScRmdOptions& options, Imputation& result,
                 const Context& context) {
    const Index genes = y.rows();
    const Index cells = y.cols();
    const float lambda = static_cast<float>(std::sqrt(genes) + std::sqrt(cells)) *
                         masked_deviation(y.array(), Dense<Real>::Ones(genes, cells).array());
    Dense<Real> low_rank(genes, cells);
    SingularValueShrinker<Real> shrinker;
    shrinker.shrink(y, lambda, false, low_rank, context);
    const float tau = masked_deviation((y - low_rank).array(),
                                       (y.array() > options.candidate).template cast<float>());
    Dense<Real> multiplier = Dense<Real>::Zero(genes, cells);
    Dense<Real> copy(genes, cells);
    Dense<Real> target(genes, cells);
    Dense<Real> next(genes, cells);
    MatrixD squares(5, cells);
    float rho = 1;
    ProgressReporter stage(context, "scRMD", options.max_iterations);
    while (!result.converged && result.iterations++ < options.max_iterations) {
        parallel_ranges(context, cells, 32, [&](Range part, int) {
            for (Index c = part.first; c < part.end(); ++c) {
                update_scrmd_copy(y.col(c).data(), low_rank.col(c).data(), multiplier.col(c).data(),
                                  copy.col(c).data(), genes, options.candidate, rho, tau);
                target.col(c) =
                    1.5F * copy.col(c) - 0.5F * low_rank.col(c) + multiplier.col(c) * (1 / rho);
            }
        });
        // The original never shrinks a single singular value, which is wrong at a solution of rank
        // 1. Doing the same in the first step only reproduces its iterates, and ADMM converges from
        // any start.
        const bool first = result.iterations == 1;
        shrinker.shrink(target, lambda / rho, first, next, context);
        parallel_ranges(context, cells, 32, [&](Range part, int) {
            for (Index c = part.first; c < part.end(); ++c) {
                next.col(c) = next.col(c).cwiseMax(0);
                multiplier.col(c) = rho * (target.col(c) - next.col(c));
                squares.col(c) << (copy.col(c) - next.col(c)).squaredNorm(),
                    (next.col(c) - low_rank.col(c)).squaredNorm(), copy.col(c).squaredNorm(),
                    next.col(c).squaredNorm(), multiplier.col(c).squaredNorm();
            }
        });
        low_rank.swap(next);
        const VectorD norms = tabulate<double>(squares.rows(), [&](Index k) {
            return std::sqrt(sum_of(cells, [&](Index c) { return squares(k, c); }));
        });
        const double primal = norms[0];
        const double dual = rho * norms[1];
        const double size = std::sqrt(y.size());
        result.converged = !first &&
                           primal < options.tolerance * (size + std::max(norms[2], norms[3])) &&
                           dual < options.tolerance * (size + norms[4]);
        if (primal > 10 * dual) rho *= 2;
        if (dual > 10 * primal) rho = std::max(rho / 2, 1e-4F);
        stage.advance();
    }
    stage.finish();
    result.iterations = std::min(result.iterations, options.max_iterations);
    result.rank = shrinker.rank();
    // S = Z - τ where that is positive.
    y = (y.array() <= options.candidate && copy.array() > tau).select(low_rank, y);
}

}  // namespace detail

SCENA_DEFINED Imputation ScRmd::impute(const Counts& counts, const Context& context) const {
    detail::require_imputable("scRMD", counts, needs, context);
    Imputation result{.values = dense_on_scale(counts, scale), .converged = false};
    detail::solve_scrmd(result.values, options, result, context);
    return result;
}

}  // namespace scena::inline SCENA_ABI
