#pragma once

#include <vector>

#include "scena/stackers/stack.hpp"

namespace scena::inline SCENA_ABI {

struct NormalEquationOptions {
    Index folds = 1;
    Link link = Link::identity;
    /// Each pair's row is multiplied by the product of its genes' entries. Empty for 1.
    Vector gene_weights = {};
};

/// Xᵀ X for each fold of the gene pairs, where X has a row for each pair above the diagonal and the
/// columns: 1, then each of `estimates`. X is never materialised.
SCENA_DECLARED [[nodiscard]] std::vector<MatrixD> normal_equations(
    const Estimates& estimates, const Sample& sample, const NormalEquationOptions& options,
    double reserved);

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/stackers/normal_equations.ipp"
#endif
