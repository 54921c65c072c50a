#pragma once

#include "scena/core/config.hpp"

#if SCENA_HAVE_LAPACK

#include <algorithm>
#include <cstddef>
#include <tuple>

#include "scena/core/error.hpp"
#include "scena/linalg/operand.hpp"

namespace scena::inline SCENA_ABI {

/// The Fortran routines, which every BLAS and LAPACK has, including Accelerate and MKL. They are
/// bound by assembler labels, since other headers declare them with conflicting signatures. The
/// hidden string lengths come last.
namespace detail::fortran {

using Letter = const char*;
using Int = const int*;
using Length = std::size_t;

template <class T>
using Gemm = void(Letter, Letter, Int, Int, Int, const T*, const T*, Int, const T*, Int, const T*,
                  T*, Int, Length, Length);
template <class T>
using Triangular = void(Letter, Int, T*, Int, int*, Length);
template <class T>
using Syevd = void(Letter, Letter, Int, T*, Int, T*, T*, Int, int*, Int, int*, Length, Length);

#ifdef __APPLE__
#define SCENA_FORTRAN(name) __asm__("_" #name "_")
#else
#define SCENA_FORTRAN(name) __asm__(#name "_")
#endif
Gemm<float> sgemm SCENA_FORTRAN(sgemm);
Gemm<double> dgemm SCENA_FORTRAN(dgemm);
Triangular<float> spotrf SCENA_FORTRAN(spotrf);
Triangular<double> dpotrf SCENA_FORTRAN(dpotrf);
Triangular<float> spotri SCENA_FORTRAN(spotri);
Triangular<double> dpotri SCENA_FORTRAN(dpotri);
Syevd<float> ssyevd SCENA_FORTRAN(ssyevd);
Syevd<double> dsyevd SCENA_FORTRAN(dsyevd);
#undef SCENA_FORTRAN

}  // namespace detail::fortran

/// Dense linear algebra on BLAS and LAPACK. `Backend` documents the operations.
struct LapackBackend {
    template <class T>
    static void multiply(Span<T> c, Operand<T> a, Operand<T> b, T alpha, T beta) {
        if (c.size() == 0) return;
        routine<T>(detail::fortran::sgemm, detail::fortran::dgemm)(
            a.transposed ? "T" : "N", b.transposed ? "T" : "N", Size(a.rows), Size(b.columns),
            Size(a.columns), &alpha, a.data, Size(a.stride), b.data, Size(b.stride), &beta,
            c.data(), Size(c.outerStride()), 1, 1);
    }

    template <class T>
    static bool cholesky(Span<T> a) {
        int status = 0;
        routine<T>(detail::fortran::spotrf, detail::fortran::dpotrf)(
            "L", Size(a.rows()), a.data(), Size(a.outerStride()), &status, 1);
        return status == 0;
    }

    template <class T>
    static void invert_cholesky(Span<T> a) {
        int status = 0;
        routine<T>(detail::fortran::spotri, detail::fortran::dpotri)(
            "L", Size(a.rows()), a.data(), Size(a.outerStride()), &status, 1);
    }

    template <class T>
    static Spectrum<T> eigen(Dense<T> a) {
        Column<T> values(a.rows());
        // LAPACK's workspace query rounds down in float above 2,896 rows, and LAPACK then rejects
        // that size. So the size is computed here.
        const Index n = a.rows();
        if (n > 32'000)
            throw InputError("LAPACK cannot decompose a matrix of ", n,
                             " genes; use at most 32,000");
        Column<T> work(1 + 70 * n + 2 * n * n);
        Column<int> integers(3 + 5 * n);
        int status = 0;
        routine<T>(detail::fortran::ssyevd, detail::fortran::dsyevd)(
            "V", "L", Size(n), a.data(), Size(n), values.data(), work.data(), Size(work.size()),
            integers.data(), Size(integers.size()), &status, 1, 1);
        if (status != 0) throw Error("the eigensolver failed with LAPACK status ", status);
        std::reverse(values.data(), values.data() + n);
        for (Index k = 0; k < n / 2; ++k)
            std::swap_ranges(&a(0, k), &a(0, k) + n, &a(0, n - 1 - k));
        return {std::move(values), std::move(a)};
    }

private:
    /// Fortran takes numbers by address.
    struct Size {
        int value;
        explicit Size(Index size) : value(static_cast<int>(size)) {}
        operator const int*() const { return &value; }
    };

    template <class T, class Single, class Double>
    static auto routine(Single* for_float, Double* for_double) {
        return std::get<std::is_same_v<T, double>>(std::tuple{for_float, for_double});
    }
};

}  // namespace scena::inline SCENA_ABI

#endif
