#pragma once

#include <algorithm>
#include <cmath>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "scena/analysis/graph.hpp"
#include "scena/core/memory.hpp"
#include "scena/linalg/correlation.hpp"

/// The graphical lasso: minimise tr SΘ - ln det Θ + Σ Λ_ij |Θ_ij| over positive definite Θ.

namespace scena::inline SCENA_ABI {

struct GlassoOptions {
    /// The duality gap allowed for each gene.
    double tolerance = 1e-6;
    /// The most passes over the genes.
    int max_sweeps = 500;
};

/// No positive definite matrix is within the penalty of the input.
class NoSolution : public InputError {
public:
    using InputError::InputError;
};

/// One penalty that a search tried.
struct GlassoStep {
    double penalty = 0;
    Index edges = 0;
    /// The criterion, if the search had one.
    double score = 0;
};

struct GlassoFit {
    /// Θ. Its non-zeros off the diagonal are the edges.
    Matrix precision;
    /// Θ⁻¹, to within the duality gap.
    Matrix covariance;
    /// 0 if a penalty matrix was given.
    double penalty = 0;
    Index edges = 0;
    /// ln det Θ - tr SΘ.
    double log_likelihood = 0;
    /// No Θ has an objective lower by more than this.
    double duality_gap = 0;
    int sweeps = 0;
    bool converged = true;
    std::vector<GlassoStep> search = {};

    /// The graph, weighted by the partial correlations -Θ_ij / √(Θ_ii Θ_jj).
    [[nodiscard]] Network network(GeneIndex genes) const {
        Network graph{std::move(genes), {}};
        for (std::int32_t a = 0; a < precision.cols(); ++a) {
            for (std::int32_t b = a + 1; b < precision.cols(); ++b) {
                if (precision(b, a) == 0) continue;
                graph.edges.push_back(
                    {a, b, -precision(b, a) / std::sqrt(precision(a, a) * precision(b, b))});
            }
        }
        return graph;
    }
};

/// The peak of a search for the penalty: the matrix, two earlier fits, and for each solver that
/// runs at once its penalties, its fit and its block's copies.
[[nodiscard]] inline double glasso_bytes(Index genes, Index solvers = 1) {
    return static_cast<double>(3 + 13 * solvers) * bytes_of(genes, genes);
}

/// A correlation matrix, singular or not, to be solved at any number of penalties. The matrix and
/// the context must outlive it.
class GlassoProblem {
public:
    SCENA_DECLARED GlassoProblem(const Matrix& correlation, GlassoOptions options,
                                 const Context& context)
        : sample_(correlation), options_(options), context_(context) {
        require_symmetric(sample_, "the correlation matrix");
        if (Index gene = 0; sample_.diagonal().minCoeff(&gene) <= 0) {
            throw InputError("the correlation matrix has ", sample_(gene, gene),
                             " on its diagonal in row ", gene + 1, "; it must be positive");
        }
        require_memory(context, glasso_bytes(size()),
                       concat("the graphical lasso on ", size(), " genes"), "keep fewer genes");
    }

    [[nodiscard]] Index size() const { return sample_.cols(); }
    [[nodiscard]] const Matrix& correlation() const { return sample_; }
    [[nodiscard]] const Context& context() const { return context_; }

    /// The least penalty that gives no edge.
    SCENA_DECLARED [[nodiscard]] double largest_penalty() const;

    /// With one penalty for all pairs and none on the diagonal. `start` is a fit at a near penalty.
    SCENA_DECLARED [[nodiscard]] GlassoFit solve(double penalty,
                                                 const GlassoFit* start = nullptr) const;

    SCENA_DECLARED [[nodiscard]] GlassoFit solve(const Matrix& penalties,
                                                 const GlassoFit* start = nullptr) const {
        auto fit = try_solve(penalties, start, options_);
        if (fit) return std::move(*fit);
        throw NoSolution(
            "the graphical lasso found no positive definite solution: the matrix has negative "
            "eigenvalues, or is singular and hardly penalised; raise the penalty, or take the "
            "nearest correlation matrix first");
    }

    /// The most likely Θ on the edges of `fit`; nothing if the data cannot support so many.
    SCENA_DECLARED [[nodiscard]] std::optional<GlassoFit> refit(const GlassoFit& fit) const;

private:
    /// Genes that no |S_ij| > Λ_ij connects are independent in the solution (Mazumder and Hastie
    /// 2012).
    SCENA_DECLARED [[nodiscard]] std::vector<Indices> blocks(const Matrix& penalties) const {
        DisjointSets sets(size());
        for (Index j = 0; j < size(); ++j) {
            for (Index i = j + 1; i < size(); ++i) {
                if (std::abs(sample_(i, j)) > penalties(i, j)) sets.join(i, j);
            }
        }
        return members_by_label(number_by_size(sets.roots()));
    }

    SCENA_DECLARED [[nodiscard]] std::optional<GlassoFit> try_solve(
        const Matrix& penalties, const GlassoFit* start, const GlassoOptions& options) const;

    const Matrix& sample_;
    GlassoOptions options_;
    const Context& context_;
};

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/analysis/glasso_problem.ipp"
#endif
