#include "scena/linalg/products.hpp"

#include <doctest/doctest.h>

#include "scena/core/random.hpp"
#include "scena/linalg/correlation.hpp"
#include "scena/linalg/eigen_backend.hpp"
#include "scena/linalg/metrics.hpp"
#include "scena/linalg/nnls.hpp"
#include "scena/linalg/symmetric.hpp"

using namespace scena;

TEST_CASE_TEMPLATE("a backend's operations agree with plain loops", B, EigenBackend,
                   DefaultBackend) {
    const Context context{.threads = 2};
    const Matrix a = normal_matrix(210, 220, Random(1, "a"));
    const Matrix plain = a.lazyProduct(a.transpose());
    CHECK(product<B>(a, a.transpose(), context).isApprox(plain, 1e-5F));
    CHECK(gram<B>(a, context).isApprox(plain, 1e-5F));
    CHECK(product<B>(a.block(3, 5, 40, 7).transpose(), a.block(1, 2, 40, 9), context)
              .isApprox(a.block(3, 5, 40, 7).transpose().lazyProduct(a.block(1, 2, 40, 9)), 1e-5F));

    const Matrix small = plain.topLeftCorner(30, 30);
    const auto [values, vectors] = symmetric_eigen<B>(small, context);
    CHECK(std::is_sorted(values.begin(), values.end(), std::greater<>{}));
    CHECK(small.lazyProduct(vectors).isApprox(vectors * values.asDiagonal(), 1e-4F));
    const Matrix inverse = inverse_from_cholesky<B>(cholesky<B>(small, context).value(), context);
    CHECK(small.lazyProduct(inverse).isIdentity(1e-4F));
    CHECK_FALSE(cholesky<B>(Matrix(-small), context));
}

TEST_CASE("MSE and CMD of a worked example") {
    Matrix a = Matrix::Identity(3, 3);
    a(0, 1) = a(1, 0) = 0.6F;
    CHECK(mean_squared_error(a, Matrix::Identity(3, 3)) == doctest::Approx(0.36 / 3));
    CHECK(correlation_matrix_distance(a, Matrix::Identity(3, 3)) ==
          doctest::Approx(1 - 3 / std::sqrt(3.72 * 3)));
    CHECK_THROWS_AS(static_cast<void>(mean_squared_error(a, Matrix::Identity(2, 2))), InputError);
}

TEST_CASE("bounded least squares meets its optimality conditions") {
    for (Index seed = 0; seed < 10; ++seed) {
        const MatrixD x = normal_matrix(20, 6, Random(1, "x", seed)).cast<double>();
        const MatrixD a = x.transpose().lazyProduct(x);
        const VectorD b = 10 * normal_matrix(6, 1, Random(1, "b", seed)).cast<double>();
        const VectorD w =
            nonnegative_least_squares(a, b, VectorD::Zero(6), VectorD::Constant(6, 0.5));
        const VectorD descent = b - a.lazyProduct(w);
        for (Index j = 0; j < 6; ++j) {
            CHECK((w[j] == 0 || descent[j] > -1e-8));
            CHECK((w[j] == 0.5 || descent[j] < 1e-8));
        }
    }
}

TEST_CASE("transposing and mirroring reach every entry, whatever the size") {
    for (const Index size : {1, 16, 45, 600}) {
        const Matrix square = normal_matrix(size, size, Random(1, "square"));
        Matrix flipped(size / 2 + 1, size);
        copy_transposed(square.leftCols(flipped.rows()), flipped);
        CHECK(flipped == square.leftCols(flipped.rows()).transpose());
        Matrix mirrored = square;
        mirror_lower(mirrored, {.threads = 2});
        CHECK(mirrored == Matrix(square.selfadjointView<Eigen::Lower>()));
    }
}
