#include <doctest/doctest.h>

#include "scena/linalg/partial_svd.hpp"

using namespace scena;

namespace {

/// A rows x columns matrix with exactly these singular values.
Matrix with_singular_values(Index rows, Index columns, const Vector& values) {
    const auto basis = [&](Index size) {
        return orthonormal_basis(normal_matrix(size, values.size(), Random(1, "basis", size)), {});
    };
    return product(Matrix(basis(rows) * values.asDiagonal()), basis(columns).transpose(), {});
}

}  // namespace

TEST_CASE("partial_eigen finds the largest eigenvalues, not the largest in size") {
    const Vector values = Vector::LinSpaced(120, 2, -1.5).array().cube() - 5;
    const Matrix matrix = with_singular_values(120, 120, values);
    const auto found = partial_eigen(matrix, 3, {.tolerance = 1e-4, .oversampling = 5});
    CHECK(found.converged);
    CHECK(found.iterations > 4);
    CHECK(found.values.isApprox(values.head(3), 1e-4F));
    const Matrix scaled = found.vectors * found.values.asDiagonal();
    CHECK(product(matrix, found.vectors, {}).isApprox(scaled, 1e-3F));

    const auto warm = partial_eigen(matrix, 3, {.oversampling = 5, .start = found.vectors});
    CHECK(warm.iterations == 1);
    CHECK_FALSE(partial_eigen(matrix, 3, {.max_iterations = 1, .oversampling = 5}).converged);
}

TEST_CASE("partial_svd recovers a matrix of lower rank than asked for, in any shape") {
    const Vector values = Vector::LinSpaced(3, 9, 1);
    for (const auto& [rows, columns] : {std::pair{30, 50}, {50, 30}, {4, 9}, {180, 170}}) {
        const Matrix matrix = with_singular_values(rows, columns, values);
        const auto svd = partial_svd(matrix, 5, {.oversampling = 2});
        CHECK(svd.values.size() == std::min(rows, 5));
        CHECK(svd.values.head(3).isApprox(values, 1e-4F));
        CHECK(svd.values[3] < 0.02F);
        const Matrix scaled = svd.left * svd.values.asDiagonal();
        CHECK(product(scaled, svd.right.transpose(), {}).isApprox(matrix, 1e-3F));
    }
    CHECK(partial_svd(Matrix::Zero(300, 300), 2).values.isZero());
}
