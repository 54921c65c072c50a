#pragma once

#include <cmath>

#include "scena/linalg/products.hpp"
#include "scena/linalg/symmetric.hpp"
#include "scena/linalg/vectors.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// The orthogonal matrix Q that maximises the variance of the squares of each column of
/// `loadings` Q (Kaiser's varimax), which concentrates each factor on few genes.
SCENA_DECLARED [[nodiscard]] inline Matrix find_varimax_rotation(const Matrix& loadings,
                                                                 const Context& context) {
    const Index genes = loadings.rows();
    const Index rank = loadings.cols();
    Matrix rotation = tabulate(rank, rank, [](Index i, Index j) { return i == j; });
    double previous = 0;
    for (int round = 0; round < 60 && rank > 1; ++round) {
        Matrix gradient = product(loadings, rotation, context);
        for (Index k = 0; k < rank; ++k) {
            float* const column = &gradient(0, k);
            const float mean_square =
                inner_product(column, column, genes) / static_cast<float>(genes);
            for (Index g = 0; g < genes; ++g) column[g] *= squared(column[g]) - mean_square;
        }
        // The next rotation is the orthogonal polar factor M (Mᵀ M)^(-½) of M = Lᵀ gradient. Adding
        // a little of the present one keeps M regular.
        const Matrix cross = product(loadings.transpose(), gradient, context);
        const double criterion = inner_product(cross.data(), rotation.data(), cross.size());
        if (criterion - previous <= 1e-4 * criterion) break;
        previous = criterion;
        const MatrixD target = tabulate<double>(rank, rank, [&](Index i, Index j) {
            return cross(i, j) + 1e-5 * criterion * rotation(i, j);
        });
        const auto spectrum = symmetric_eigen(gram(target.transpose(), context), context);
        const MatrixD root = tabulate<double>(rank, rank, [&](Index i, Index k) {
            return spectrum.vectors(i, k) / std::pow(std::max(spectrum.values[k], 1e-30), 0.25);
        });
        rotation = to_float(product(target, gram(root, context), context));
    }
    return rotation;
}

}  // namespace detail

}  // namespace scena::inline SCENA_ABI
