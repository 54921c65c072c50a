#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

#include "scena/core/random.hpp"
#include "scena/core/statistics.hpp"
#include "scena/linalg/symmetric.hpp"

/// The largest eigenvalues of a symmetric operator, by a block Krylov method with thick restarts:
/// the basis grows by the residuals of the Ritz vectors that have not converged.

namespace scena::inline SCENA_ABI {

/// Maps a block of columns X to A X.
using BlockOperator = std::function<Matrix(const Matrix&)>;

struct PartialOptions {
    /// A pair has converged when |A v - λ v| is at most this fraction of |λ|.
    double tolerance = 1e-3;
    /// The maximum number of calls of the operator.
    int max_iterations = 30;
    /// Extra vectors, which speed up the convergence of the last requested ones.
    Index oversampling = 8;
    /// Eigenvalues that are evidently below this are not refined.
    double floor = -std::numeric_limits<double>::infinity();
    /// Initial vectors, such as an earlier solution, in any number of columns.
    Matrix start = {};
    /// If true, the block starts as wide as `start`, and then tracks the number of eigenvalues
    /// above `floor`. Few eigenvalues below `floor` are then returned.
    bool follows_floor = false;
};

/// Eigenvalues in decreasing order. Each vector's entry of largest magnitude is positive.
struct PartialSpectrum {
    Vector values;
    Matrix vectors;
    bool converged = true;
    int iterations = 0;
};

/// An orthonormal basis of the span of `columns`, without numerically dependent directions.
SCENA_DECLARED [[nodiscard]] Matrix orthonormal_basis(const Matrix& columns,
                                                      const Context& context);

/// The `count` largest eigenpairs, or all `size` of them if that is fewer.
SCENA_DECLARED [[nodiscard]] PartialSpectrum partial_eigen(const BlockOperator& apply, Index size,
                                                           Index count,
                                                           const PartialOptions& options = {},
                                                           const Context& context = {});

/// The same for a stored symmetric matrix, both of whose triangles must be filled.
SCENA_DECLARED [[nodiscard]] PartialSpectrum partial_eigen(const MatrixView& matrix, Index count,
                                                           const PartialOptions& options = {},
                                                           const Context& context = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/linalg/partial_eigen.ipp"
#endif
