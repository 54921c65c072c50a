#pragma once

#include <algorithm>
#include <utility>

#include "scena/linalg/partial_eigen.hpp"

namespace scena::inline SCENA_ABI {

/// A matrix known through its products with blocks of columns.
struct LinearMap {
    Index rows = 0;
    Index columns = 0;
    BlockOperator apply;
    BlockOperator apply_transposed;
};

/// A ≈ left diag(values) rightᵀ, from the largest value down. Values come from AAᵀ or AᵀA in
/// float, so one below about 1e-3 of the largest is rounding: it and its vectors may be zero.
struct PartialSvd {
    Matrix left;
    Vector values;
    Matrix right;
    bool converged = true;
};

/// The `count` largest singular triplets. `options.start` is for the shorter side: the left
/// vectors if rows <= columns.
SCENA_DECLARED [[nodiscard]] PartialSvd partial_svd(const LinearMap& map, Index count,
                                                    const PartialOptions& options = {},
                                                    const Context& context = {});

SCENA_DECLARED [[nodiscard]] PartialSvd partial_svd(const MatrixView& matrix, Index count,
                                                    const PartialOptions& options = {},
                                                    const Context& context = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/linalg/partial_svd.ipp"
#endif
