#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <optional>
#include <string>
#include <vector>

#include "scena/model/single_estimate.hpp"

namespace scena::inline SCENA_ABI {

/// The scale on which estimates are added.
enum class Link {
    identity,
    /// atanh, after clamping to ±0.99: pairwise estimates reach ±1, and Lounici's goes past it.
    fisher,
};

inline void apply_link(Link link, MatrixSpan values) {
    if (link != Link::fisher) return;
    update_tile(values, [](Index, Index, float r) {
        r = std::clamp(r, -0.99F, 0.99F);
        return (1 + r) / (1 - r);
    });
    for (Index j = 0; j < values.cols(); ++j) take_log(&values(0, j), values.rows());
    update_tile(values, [](Index, Index, float logarithm) { return logarithm / 2; });
}

/// The mean squared errors of estimates from half of the cells, judged by the other half.
struct HeldOutError {
    double stack = 0;
    double pearson = 0;
    Index genes = 0;
    /// Of the estimate that no genes are correlated.
    double zeros = 0;
    /// In both halves together.
    Index cells = 0;
    /// With priors: the error without any, and with each alone by its name.
    std::optional<double> without_priors = {};
    std::vector<std::pair<std::string, double>> by_prior = {};
};

/// What a stacker has learnt.
struct StackWeights {
    std::vector<std::string> names = {};
    std::vector<double> weights = {};
    double intercept = 0;
    Link link = Link::identity;
    /// The ridge penalty, on standardised estimates.
    std::optional<double> penalty = {};
    /// The share of the stack's sum of squares that its priors account for.
    std::optional<double> prior_share = {};
    std::optional<HeldOutError> held_out = {};
};

/// Estimates and how to add them.
struct Stack {
    Estimates members;
    StackWeights fitted;
    /// Whether to scale genes so that the members' diagonals add up to less than 1. With weights
    /// that are not negative, the sum is then a valid correlation matrix.
    bool bound_diagonal = false;
};

/// Fits `estimator` to the sample, and to any other samples that it needs to find the weights. It
/// may also have `peak_bytes(estimator, genes, cells, context)`.
template <class S, class E>
concept Stacker = Estimator<E> && requires(const S& stacker, const E& estimator, Sample& sample) {
    { stacker.stack(estimator, sample) } -> std::same_as<Stack>;
};

template <class S, class E>
[[nodiscard]] double stacker_bytes(const S& stacker, const E& estimator, Index genes, Index cells,
                                   const Context& context) {
    if constexpr (requires { stacker.peak_bytes(estimator, genes, cells, context); }) {
        return stacker.peak_bytes(estimator, genes, cells, context);
    } else {
        return 0;
    }
}

/// The weighted sum as one estimate.
[[nodiscard]] inline SingleEstimate stacked_estimate(const Stack& stack, Index genes) {
    const StackWeights& fitted = stack.fitted;
    if (stack.members.empty() || stack.members.size() != fitted.weights.size()) {
        throw InputError(
            "a stack of ", stack.members.size(), " estimates has ", fitted.weights.size(),
            " weights; an estimator must give one estimate or more, the same for every sample");
    }
    const bool bounded = std::all_of(stack.members.begin(), stack.members.end(),
                                     [](const auto& member) { return member.diagonal.size() > 0; });
    Vector scale;
    if (stack.bound_diagonal && bounded) {
        // What is left of the diagonal keeps the smallest eigenvalue clear of rounding.
        constexpr double max_diagonal = 0.995;
        scale = tabulate(genes, [&](Index g) {
            const double diagonal = sum_of(std::ssize(stack.members), [&](Index m) {
                return fitted.weights[m] * stack.members[m].diagonal[g];
            });
            return std::sqrt(max_diagonal / std::max(diagonal, max_diagonal));
        });
    }
    const auto fill = [stack, scale, bounded](Tile tile, MatrixSpan sum) {
        sum.setConstant(static_cast<float>(stack.fitted.intercept));
        Matrix values(sum.rows(), sum.cols());
        for (std::size_t m = 0; m < stack.members.size(); ++m) {
            if (stack.fitted.weights[m] == 0) continue;
            stack.members[m].fill(tile, values);
            apply_link(stack.fitted.link, values);
            for (Index j = 0; j < sum.cols(); ++j) {
                add_scaled(&sum(0, j), static_cast<float>(stack.fitted.weights[m]), &values(0, j),
                           sum.rows());
            }
        }
        if (stack.fitted.link == Link::fisher)
            update_tile(sum, [](Index, Index, float z) { return std::tanh(z); });
        if (scale.size() > 0) scale_tile(tile, scale, sum);
        if (bounded)
            update_tile(sum, [](Index, Index, float r) { return std::clamp(r, -1.0F, 1.0F); });
    };
    return {.name = "stacking", .fill = fill, .sums = sums_of(stack.members)};
}

}  // namespace scena::inline SCENA_ABI
