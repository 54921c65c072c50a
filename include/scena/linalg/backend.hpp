#pragma once

#include <concepts>

#include "scena/linalg/operand.hpp"

#if SCENA_HAVE_LAPACK
#include "scena/linalg/lapack_backend.hpp"
#else
#include "scena/linalg/eigen_backend.hpp"
#endif

namespace scena::inline SCENA_ABI {

/// The four dense operations that the rest is built on, each a static template over float and
/// double. Symmetric matrices are read from their lower triangle.
///
/// - `multiply(c, a, b, alpha, beta)`: c = alpha a b + beta c, on the calling thread.
/// - `cholesky(a)`: the lower factor in place; false if `a` is not positive definite.
/// - `invert_cholesky(a)`: from that factor, the lower triangle of the inverse, in place.
/// - `eigen(a)`: the whole spectrum.
template <class B>
concept Backend = requires(Span<float> span, Operand<float> side, Matrix matrix) {
    B::template multiply<float>(span, side, side, 1.0F, 0.0F);
    { B::template cholesky<float>(span) } -> std::same_as<bool>;
    B::template invert_cholesky<float>(span);
    { B::template eigen<float>(matrix) } -> std::same_as<Spectrum<float>>;
};

#if SCENA_HAVE_LAPACK
using DefaultBackend = LapackBackend;
#else
using DefaultBackend = EigenBackend;
#endif

}  // namespace scena::inline SCENA_ABI
