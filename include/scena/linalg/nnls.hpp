#pragma once

#include <algorithm>
#include <cmath>

#include "scena/linalg/vectors.hpp"

namespace scena::inline SCENA_ABI {

/// The w from 0 to `ceiling` that minimises wᵀ A w - 2 bᵀ w, by coordinate descent; for a small,
/// ridged A. An unknown without curvature keeps its start.
SCENA_DECLARED [[nodiscard]] VectorD nonnegative_least_squares(const MatrixD& a, const VectorD& b,
                                                               VectorD start,
                                                               const VectorD& ceiling);

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/linalg/nnls.ipp"
#endif
