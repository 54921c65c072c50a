#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <utility>
#include <vector>

#include "scena/analysis/glasso_problem.hpp"
#include "scena/core/stage.hpp"
#include "scena/data/gene_matrix.hpp"

namespace scena::inline SCENA_ABI {

/// Chooses the penalty of the graphical lasso, and returns the fit at it.
template <class R>
concept PenaltyRule = requires(const R& rule, const GlassoProblem& problem) {
    { rule.choose(problem) } -> std::same_as<GlassoFit>;
};

/// One penalty for all pairs; the diagonal is free.
struct FixedPenalty {
    double penalty = 0.2;

    SCENA_DECLARED [[nodiscard]] GlassoFit choose(const GlassoProblem& problem) const {
        return problem.solve(penalty);
    }
};

/// A penalty for each pair, and for the diagonal. Infinity forbids an edge.
struct PenaltyMatrix {
    Matrix penalties;

    SCENA_DECLARED [[nodiscard]] GlassoFit choose(const GlassoProblem& problem) const;
};

/// The penalty that gives this many edges, or as near as ties and the matrix allow.
struct EdgeCount {
    Index edges = 100;

    SCENA_DECLARED [[nodiscard]] GlassoFit choose(const GlassoProblem& problem) const;

private:
    static constexpr int max_steps = 50;

    /// Descends until the count is bracketed, then interpolates, away from the bracket's ends.
    [[nodiscard]] double next_penalty(GlassoStep sparse, GlassoStep dense) const {
        if (dense.penalty == 0) return 0.7 * sparse.penalty;
        const double share = static_cast<double>(edges - sparse.edges) /
                             static_cast<double>(dense.edges - sparse.edges);
        return std::lerp(sparse.penalty, dense.penalty, std::clamp(share, 0.1, 0.9));
    }
};

/// The extended Bayesian information criterion (Foygel and Drton 2010) along a path:
/// -n (ln det Θ - tr SΘ) + K (ln n + 4γ ln G), with Θ refitted on each support of K edges.
struct Ebic {
    /// n: how many cells the correlations come from.
    Index cells = 0;
    /// 0 gives the ordinary BIC; larger values give fewer edges.
    double gamma = 0.5;
    /// The path falls from the largest penalty to `depth` times it, in at most this many steps. It
    /// ends early once three in a row are worse than the best.
    int steps = 30;
    double depth = 0.02;

    SCENA_DECLARED [[nodiscard]] GlassoFit choose(const GlassoProblem& problem) const;

private:
    static constexpr int max_stalled_steps = 3;
};

/// A pair of genes whose dependence is significant, with the standard error of its correlation.
struct SupportedPair {
    Index a;
    Index b;
    float standard_error;
};

/// Only tested pairs may be edges, each under a penalty of its own standard errors. The lasso keeps
/// some indirect links to make up for its shrinkage of the direct ones, so Θ is refitted without
/// penalty, and pairs whose partial correlation is then within those errors are forbidden too.
struct SupportedEdges {
    /// The most specific first.
    std::vector<SupportedPair> pairs;
    /// So many of them are tried for each gene.
    double pairs_per_gene = 2;
    double standard_errors = 1.5;

    SCENA_DECLARED [[nodiscard]] GlassoFit choose(const GlassoProblem& problem) const;
};

/// A sparse precision matrix, and with it a gene network, from any correlation matrix.
template <class Rule>
struct Glasso {
    static_assert(PenaltyRule<Rule>,
                  "a penalty rule needs the const member "
                  "`scena::GlassoFit choose(const scena::GlassoProblem&)`");

    Rule rule;
    GlassoOptions options = {};

    [[nodiscard]] GlassoFit fit(const Matrix& correlation, const Context& context = {}) const {
        return rule.choose(GlassoProblem(correlation, options, context));
    }

    [[nodiscard]] GlassoFit fit(const GeneMatrix& correlation, const Context& context = {}) const {
        return fit(correlation.values, context);
    }
};

template <class Rule>
Glasso(Rule, GlassoOptions = {}) -> Glasso<Rule>;

/// A fit at each penalty, each started from the one before: list them from the largest down.
SCENA_DECLARED [[nodiscard]] std::vector<GlassoFit> glasso_path(
    const Matrix& correlation, const std::vector<double>& penalties,
    const GlassoOptions& options = {}, const Context& context = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/analysis/glasso.ipp"
#endif
