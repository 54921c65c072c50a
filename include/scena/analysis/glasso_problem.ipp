#include "scena/analysis/glasso_block.hpp"
#include "scena/analysis/glasso_problem.hpp"

namespace scena::inline SCENA_ABI {

SCENA_DEFINED double GlassoProblem::largest_penalty() const {
    float largest = 0;
    for (Index j = 1; j < size(); ++j) {
        for (Index i = 0; i < j; ++i) largest = std::max(largest, std::abs(sample_(i, j)));
    }
    return largest;
}

SCENA_DEFINED GlassoFit GlassoProblem::solve(double penalty, const GlassoFit* start) const {
    if (!(penalty >= 0)) throw InputError("the penalty is ", penalty, "; it cannot be negative");
    Matrix penalties = Matrix::Constant(size(), size(), static_cast<float>(penalty));
    penalties.diagonal().setZero();
    GlassoFit fit = solve(penalties, start);
    fit.penalty = penalty;
    return fit;
}

SCENA_DEFINED std::optional<GlassoFit> GlassoProblem::refit(const GlassoFit& fit) const {
    // A trace of penalty keeps Θ finite between genes that are perfectly correlated.
    Matrix penalties = tabulate(size(), size(), [&](Index i, Index j) {
        return i == j ? 0 : fit.precision(i, j) == 0 ? HUGE_VALF : 1e-4F;
    });
    // Only the likelihood is wanted, and only to a small part of what one edge adds.
    return try_solve(penalties, &fit, {.tolerance = 1e-4, .max_sweeps = 50});
}

SCENA_DEFINED std::optional<GlassoFit> GlassoProblem::try_solve(
    const Matrix& penalties, const GlassoFit* start, const GlassoOptions& options) const {
    GlassoFit fit{Matrix::Zero(size(), size()), Matrix::Zero(size(), size())};
    bool solved = true;
    std::mutex mutex;
    const auto groups = blocks(penalties);
    const auto solve_group = [&](Index group) {
        const Indices& genes = groups[group];
        const Index count = std::ssize(genes);
        const auto part = [&](const Matrix& full) -> Matrix { return full(genes, genes); };
        Matrix sample = part(sample_);
        mirror_lower(sample, context_);
        detail::GlassoBlock<float> block(
            sample, part(penalties), start ? part(start->covariance) : Matrix::Zero(count, count),
            start ? part(start->precision) : Matrix::Zero(count, count));
        const bool definite = block.solve(options.tolerance, options.max_sweeps, context_);
        fit.precision(genes, genes) = block.precision;
        fit.covariance(genes, genes) = block.covariance;
        const std::scoped_lock lock(mutex);
        solved &= definite;
        fit.edges +=
            (count * (count - 1) -
             std::count(block.precision.data(), block.precision.data() + count * count, 0.0F)) /
            2;
        fit.log_likelihood += block.log_determinant - sum_of(sample.size(), [&](Index k) {
                                  return block.precision(k) * sample(k);
                              });
        fit.duality_gap += block.gap;
        fit.sweeps = std::max(fit.sweeps, block.sweeps);
        fit.converged &= block.converged;
    };
    // A block that dwarfs the next has all the threads.
    const bool alone = groups.size() == 1 || groups[0].size() > 2 * groups[1].size();
    if (alone) solve_group(0);
    parallel_for(context_, std::ssize(groups) - Index{alone},
                 [&](Index k, int) { solve_group(k + Index{alone}); });
    return solved ? std::optional(std::move(fit)) : std::nullopt;
}

}  // namespace scena::inline SCENA_ABI
