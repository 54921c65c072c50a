#pragma once

#include <cmath>
#include <concepts>
#include <string>
#include <utility>

#include "scena/core/memory.hpp"
#include "scena/linalg/products.hpp"
#include "scena/linalg/vectors.hpp"

namespace scena::inline SCENA_ABI {

struct ProjectionReport {
    bool converged = true;
    /// The number of eigendecompositions; 0 if the matrix was already valid.
    int iterations = 0;
    /// The Frobenius distance between the input and the result.
    double distance = 0;
};

/// Turns a symmetric matrix into a valid correlation matrix, in place. `peak_bytes(genes)` is the
/// memory that it needs besides the matrix.
template <class P>
concept Projection = requires(const P& projection, Matrix& matrix, const Context& context) {
    { projection.project(matrix, context) } -> std::same_as<ProjectionReport>;
    { projection.name() } -> std::convertible_to<std::string>;
    { projection.peak_bytes(Index{}) } -> std::convertible_to<double>;
};

/// Leaves the matrix as it is, valid or not.
struct NoProjection {
    [[nodiscard]] static std::string name() { return "none"; }
    [[nodiscard]] static double peak_bytes(Index /*genes*/) { return 0; }
    static ProjectionReport project(Matrix& /*matrix*/, const Context& /*context*/ = {}) {
        return {};
    }
};

namespace detail {

/// The eigenvectors, and the workspace of a divide-and-conquer eigensolver.
[[nodiscard]] inline double eigensolver_bytes(Index genes) {
    return 3 * bytes_of(genes, genes);
}

inline void require_projection_memory(Index genes, const Context& context) {
    require_memory(context, bytes_of(genes, genes) + eigensolver_bytes(genes),
                   concat("projecting a matrix of ", genes, " genes"),
                   "use fewer genes, or the default method, which needs no projection");
}

/// Replaces `matrix` by the positive part of `spectrum` at unit diagonal; returns the Frobenius
/// distance between them. The result is formed as a Gram matrix, so rounding cannot leave it far
/// from semidefinite.
template <Backend B, class Real>
double assign_positive_part(Dense<Real>& matrix, Spectrum<Real> spectrum, const Context& context) {
    auto factor = spectrum.vectors.leftCols(count_above(spectrum.values, 0));
    for (Index k = 0; k < factor.cols(); ++k) factor.col(k) *= std::sqrt(spectrum.values[k]);
    VectorD squares = VectorD::Zero(matrix.rows());
    for (Index k = 0; k < factor.cols(); ++k)
        squares += factor.col(k).template cast<double>().cwiseAbs2();
    const Column<Real> scale = tabulate(squares.size(), [&](Index g) {
        return squares[g] > 1e-20 ? 1 / std::sqrt(squares[g]) : 0;
    });
    factor.array().colwise() *= scale.array();
    factor.rowwise().reverseInPlace();  // small terms are summed first
    Dense<Real> result = gram<B>(factor, context);
    result = result.cwiseMax(-1.0F).cwiseMin(1.0F);
    result.diagonal().setOnes();
    double moved = 0;
    for (Index j = 0; j < matrix.cols(); ++j) {
        moved += (result.col(j) - matrix.col(j)).template cast<double>().squaredNorm();
    }
    matrix = std::move(result);
    return std::sqrt(moved);
}

}  // namespace detail

}  // namespace scena::inline SCENA_ABI
