#pragma once

#include <vector>

#include "scena/model/single_estimate.hpp"

namespace scena::inline SCENA_ABI {

/// Outside knowledge of a sample's genes, as the model takes it. Its correlations are `kernel` plus
/// Λ Λᵀ, where Λ is `loadings`.
struct GenePrior {
    /// Positive semidefinite with its `diagonal`.
    SingleEstimate kernel;
    /// Genes x factors of other cells. Empty for a graph or gene sets.
    Matrix loadings = {};
};

using GenePriors = std::vector<GenePrior>;

}  // namespace scena::inline SCENA_ABI
