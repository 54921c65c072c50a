#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

#include "scena/core/error.hpp"
#include "scena/linalg/operand.hpp"

namespace scena::inline SCENA_ABI {

/// Dense linear algebra on Eigen alone. `Backend` documents the operations.
struct EigenBackend {
    template <class T>
    static void multiply(Span<T> c, Operand<T> a, Operand<T> b, T alpha, T beta) {
        if (beta == 0) {
            c.setZero();
        } else if (beta != 1) {
            c *= beta;
        }
        const auto add = [&](const auto& left) {
            if (b.transposed) {
                c.noalias() += alpha * left * stored(b).transpose();
            } else {
                c.noalias() += alpha * left * stored(b);
            }
        };
        if (a.transposed) {
            add(stored(a).transpose());
        } else {
            add(stored(a));
        }
    }

    template <class T>
    static bool cholesky(Span<T> a) {
        return Eigen::LLT<Span<T>>(a).info() == Eigen::Success;
    }

    template <class T>
    static void invert_cholesky(Span<T> a) {
        Dense<T> inverse = Dense<T>::Identity(a.rows(), a.cols());
        a.template triangularView<Eigen::Lower>().solveInPlace(inverse);
        multiply<T>(a, operand(inverse).transpose(), operand(inverse), 1, 0);
    }

    template <class T>
    static Spectrum<T> eigen(Dense<T> a) {
        const Eigen::SelfAdjointEigenSolver<Dense<T>> solver(a);
        if (solver.info() != Eigen::Success) throw Error("the eigensolver did not converge");
        a = solver.eigenvectors().rowwise().reverse();
        return {solver.eigenvalues().reverse(), std::move(a)};
    }

private:
    template <class T>
    static Eigen::Map<const Dense<T>, 0, Eigen::OuterStride<>> stored(Operand<T> x) {
        if (x.transposed) x = x.transpose();
        return {x.data, x.rows, x.columns, Eigen::OuterStride<>(x.stride)};
    }
};

}  // namespace scena::inline SCENA_ABI
