#pragma once

#include "scena/model/sample.hpp"

/// Imputation by the default model. The factors give each cell a prior mean m for each gene, and
/// the cell's own count x then updates it as in the gamma-Poisson model:
///
///     ln(1 + m) = max(W H, 0),    λ = m (1 + α x) / (1 + α m e),    value = ln(1 + λ),
///
/// where e is the cell's depth over the median, and α the dispersion that the factors leave. W H is
/// the regression of the log values on the factors' scores, each shrunk by how well it is known. It
/// keeps the mean of every cell type, so a marker stays off where it is off.

namespace scena::inline SCENA_ABI {

struct PosteriorFactors {
    /// W: genes x (1 + factors); the first column is the mean.
    Matrix genes;
    /// H: (1 + factors) x cells.
    Matrix cells;
    /// α.
    Vector dispersion;
    /// The median cell's total, in molecules.
    double depth = 0;
    bool converged = true;
};

/// The factors are those of the `factor_genes` most reliable genes, so the time is linear in the
/// rest.
SCENA_DECLARED [[nodiscard]] PosteriorFactors fit_posterior_factors(const Sample& sample,
                                                                    Index factor_genes = 2000);

/// Genes x cells.
SCENA_DECLARED [[nodiscard]] Matrix posterior_expression(const PosteriorFactors& factors,
                                                         const Sample& sample);

/// The peak of `fit_posterior_factors`.
SCENA_DECLARED [[nodiscard]] double posterior_factors_bytes(Index genes, Index cells,
                                                            const Context& context);

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/model/posterior_expression.ipp"
#endif
