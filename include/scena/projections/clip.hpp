#pragma once

#include <string>

#include "scena/linalg/symmetric.hpp"
#include "scena/projections/projection.hpp"

namespace scena::inline SCENA_ABI {

/// Sets negative eigenvalues to zero and rescales to unit diagonal: one eigendecomposition, and a
/// valid matrix that is further from the input than the nearest one.
template <Backend B = DefaultBackend>
struct ClipEigenvalues {
    [[nodiscard]] static std::string name() { return "clip"; }
    [[nodiscard]] static double peak_bytes(Index genes) { return detail::eigensolver_bytes(genes); }

    static ProjectionReport project(Matrix& matrix, const Context& context = {}) {
        detail::require_projection_memory(matrix.rows(), context);
        return {.iterations = 1,
                .distance = detail::assign_positive_part<B>(
                    matrix, symmetric_eigen<B>(matrix, context), context)};
    }
};

}  // namespace scena::inline SCENA_ABI
