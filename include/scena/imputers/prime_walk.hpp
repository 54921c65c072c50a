#pragma once

#include <algorithm>
#include <utility>

#include "scena/linalg/partial_eigen.hpp"
#include "scena/linalg/vectors.hpp"

/// Six steps of a random walk on symmetric links A with the degrees D. With M = D^-½ A D^-½,
///
///     (A D⁻¹)⁶ = D^½ M⁶ D^-½,    M⁶ = M³ (M³)ᵀ.
///
/// In PRIME each cell is linked to a tenth of the others, so few eigenvalues of M are large, and
/// their sixth powers leave a matrix of low rank. Where there are many cells, M³ is therefore taken
/// on a basis of its range, and the time grows with their square, not their cube.

namespace scena::inline SCENA_ABI {
namespace detail {

/// Labels each cell with the smallest index in its connected component.
SCENA_DECLARED [[nodiscard]] inline Indices find_connected_components(const Matrix& links) {
    Indices component(links.cols(), absent);
    for (Index first = 0; first < links.cols(); ++first) {
        if (component[first] != absent) continue;
        component[first] = first;
        for (Indices open{first}; !open.empty();) {
            const Index from = open.back();
            open.pop_back();
            for (Index to = first; to < links.rows(); ++to) {
                if (component[to] != absent || links(to, from) == 0) continue;
                component[to] = first;
                open.push_back(to);
            }
        }
    }
    return component;
}

/// Column c is proportional to the probabilities that six steps from cell c end at each cell.
template <class Real>
[[nodiscard]] Dense<Real> compute_six_step_walk(Dense<Real> links, const Context& context,
                                                Index rank = 192) {
    const Index cells = links.cols();
    const Column<Real> root = links.colwise().sum().cwiseSqrt();
    const Column<Real> inverse_root = root.cwiseInverse();
    for (Index c = 0; c < cells; ++c)
        multiply_entries(&links(0, c), inverse_root[c], inverse_root.data(), cells);
    const auto twice = [&](const Dense<Real>& block) {
        return product(links, product(links, block, context), context);
    };
    if (cells <= 6 * rank) {
        links = twice(links);
        return scaled_rows(gram(links, context), root);
    }
    const auto thrice = [&](const Dense<Real>& block) {
        return product(links, twice(block), context);
    };
    const Dense<Real> factor =
        thrice(orthonormal_basis(thrice(normal_matrix(cells, rank, Random(0, "walk"))), context));
    const Indices component = find_connected_components(links);
    links = {};
    Dense<Real> walk = gram(factor, context);
    parallel_for(context, cells, [&](Index c, int) {
        // The truncation error of the basis would otherwise link disconnected cells.
        for (Index to = 0; to < cells; ++to)
            walk(to, c) =
                component[to] == component[c] ? std::max(walk(to, c), 0.0F) * root[to] : 0;
    });
    return walk;
}

}  // namespace detail
}  // namespace scena::inline SCENA_ABI
