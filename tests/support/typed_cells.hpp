#pragma once

#include <boost/random/poisson_distribution.hpp>

#include "scena/core/random.hpp"
#include "scena/data/counts.hpp"

namespace scena::test {

/// Poisson counts of cells whose type is their position modulo `types`.
struct TypedCells {
    Matrix means;
    Matrix counts;
    Indices types;
};

inline TypedCells typed_cells(Index genes, Index cells, Index types, float level = 1.5F) {
    const Matrix profiles =
        level * normal_matrix(genes, types, Random(1, "profiles")).array().exp();
    TypedCells data{Matrix(genes, cells), Matrix(genes, cells), {}};
    Random random(1, "typed cells");
    for (Index c = 0; c < cells; ++c) {
        data.types.push_back(c % types);
        data.means.col(c) = profiles.col(c % types);
        for (Index g = 0; g < genes; ++g) {
            data.counts(g, c) =
                static_cast<float>(boost::random::poisson_distribution<>(data.means(g, c))(random));
        }
    }
    return data;
}

inline double relative_error(const Matrix& found, const Matrix& expected) {
    return (found - expected).norm() / expected.norm();
}

}  // namespace scena::test
