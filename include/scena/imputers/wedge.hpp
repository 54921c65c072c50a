#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "scena/data/subset.hpp"
#include "scena/data/totals.hpp"
#include "scena/imputers/imputer.hpp"

/// WEDGE (Hu et al. 2020): with A = ln(1 + 10⁴ x / total), minimise Σ w (A - W H)² over W, H >= 0,
/// where w is 1 at non-zeros and λ² at zeros.

namespace scena::inline SCENA_ABI {

struct WedgeOptions {
    /// 0 estimates it from the gaps between singular values.
    Index rank = 0;
    /// The weight λ of the zeros, from 0 to 1. If unset, it is the density of the counts where that
    /// exceeds 0.25, and 0.15 otherwise.
    std::optional<double> lambda = 0.15;
    /// Stops when the last ten rounds lowered the objective by less than this share each, on
    /// average. At the original's 10⁻⁵, real counts reach the limit of rounds instead, with an
    /// objective that is lower by about a thousandth.
    double tolerance = 3e-5;
    int max_rounds = 100;
    /// With more cells than this, W is first fitted to samples that grow from this size.
    Index start_cells = 16'000;
    /// The maximum number of rounds after W has been fitted to such a sample.
    int max_warm_rounds = 30;
};

struct WedgeFit {
    /// W, genes x rank.
    Matrix gene_factors;
    /// H, rank x cells.
    Matrix cell_factors;
    double lambda = 0;
    /// The weighted sum of squares, over ‖A‖².
    double objective = 0;
    /// The number of rounds over all cells.
    int rounds = 0;
    bool converged = false;
};

/// The paper's rule, from the 50 largest singular values: five times the position of the first gap
/// that ten small ones follow.
SCENA_DECLARED [[nodiscard]] Index wedge_rank(const Vector& singular_values, Index genes);

struct Wedge {
    WedgeOptions options = {};

    static constexpr Scale scale{.total = 1e4};
    static constexpr bool scales_by_depth = true;

    [[nodiscard]] static std::string name() { return "wedge"; }

    /// The factors, in time proportional to the non-zeros. Counts that do not fit the memory budget
    /// are read again in each round.
    SCENA_DECLARED [[nodiscard]] WedgeFit fit(const Cells& counts,
                                              const Context& context = {}) const;

    /// The peak memory of `fit`, in bytes.
    SCENA_DECLARED [[nodiscard]] double peak_bytes(Index genes, Index cells, Index nonzeros) const;

    /// H for new cells, on the W of `fit`. The counts must have the same genes in the same order.
    SCENA_DECLARED [[nodiscard]] static Matrix project(const WedgeFit& fit, const Cells& counts,
                                                       const Context& context = {});

    /// Returns the imputed matrix W H.
    SCENA_DECLARED [[nodiscard]] Imputation impute(const Cells& counts,
                                                   const Context& context = {}) const {
        require_product_memory(counts, context);
        const WedgeFit found = fit(counts, context);
        return {product(found.gene_factors, found.cell_factors, context), scale,
                found.gene_factors.cols(), found.rounds, found.converged};
    }

    static void require_product_memory(const Cells& counts, const Context& context) {
        require_memory(context, bytes_of(counts.gene_count(), counts.cell_count()),
                       "WEDGE's imputed matrix",
                       concat("ask for its factors only (", setting("factors_only"), ')'));
    }

    /// Genes x rank: the covariance of W H is W cov(H) Wᵀ.
    SCENA_DECLARED [[nodiscard]] std::pair<Matrix, bool> imputed_factor(
        const Cells& counts, const Context& context = {}) const;

    SCENA_DECLARED [[nodiscard]] Matrix correlation_factor(const Cells& counts,
                                                           const Context& context = {}) const {
        return imputed_factor(counts, context).first;
    }

private:
    [[nodiscard]] double choose_lambda(double density) const {
        const double lambda = options.lambda.value_or(density > 0.25 ? density : 0.15);
        if (lambda >= 0 && lambda <= 1) return lambda;
        throw InputError("WEDGE's lambda is ", lambda, "; give a value from 0 to 1");
    }

    /// Initialises H from the cells' singular vectors, taking the positive or the negative part of
    /// each, whichever has the larger norm.
    SCENA_DECLARED [[nodiscard]] Matrix svd_start(const Cells& values,
                                                  const Context& context) const;
};

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/imputers/wedge.ipp"
#endif
