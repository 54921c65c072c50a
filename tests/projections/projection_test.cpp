#include <doctest/doctest.h>

#include "scena/core/random.hpp"
#include "scena/io/read_matrix.hpp"
#include "scena/linalg/correlation.hpp"
#include "scena/projections/clip.hpp"
#include "scena/projections/nearest.hpp"
#include "support/test_data.hpp"

using namespace scena;

static_assert(Projection<NearestCorrelation<>> && Projection<ClipEigenvalues<>> &&
              Projection<NoProjection>);

namespace {

Matrix noisy_correlation(Index size, float noise, Index key) {
    const Matrix jitter = noise * normal_matrix(size, size, Random(1, "jitter", key));
    Matrix matrix = pearson(normal_matrix(size, 2 * size, Random(1, "values", key)));
    matrix += jitter + jitter.transpose();
    matrix.diagonal().setOnes();
    return matrix;
}

/// Higham's alternating projections with Dykstra's correction.
Matrix nearest_by_alternation(const Matrix& matrix) {
    MatrixD current = matrix.cast<double>();
    MatrixD correction = MatrixD::Zero(matrix.rows(), matrix.cols());
    for (int round = 0; round < 300; ++round) {
        const MatrixD shifted = current - correction;
        const auto [values, vectors] = symmetric_eigen(shifted, {});
        current = gram(MatrixD(vectors * values.cwiseMax(0).cwiseSqrt().asDiagonal()), {});
        correction = current - shifted;
        current.diagonal().setOnes();
    }
    return current.cast<float>();
}

void check_projected(const Matrix& matrix) {
    CHECK(matrix == matrix.transpose());
    CHECK(matrix.diagonal().isOnes());
    CHECK(symmetric_eigen(matrix, {}).values.minCoeff() > -1e-5F);
}

}  // namespace

TEST_CASE("Newton's method agrees with alternating projections, and beats clipping") {
    for (const float noise : {0.08F, 0.3F, 1.0F}) {
        const Matrix input = noisy_correlation(16, noise, 0);
        Matrix nearest = input;
        Matrix clipped = input;
        const auto report = NearestCorrelation{{.tolerance = 1e-5}}.project(nearest);
        CHECK(report.converged);
        CHECK(report.iterations > 0);
        CHECK(report.distance == doctest::Approx((nearest - input).norm()));
        CHECK((nearest - nearest_by_alternation(input)).cwiseAbs().maxCoeff() < 1e-4F);
        CHECK(ClipEigenvalues{}.project(clipped).distance > report.distance);
        check_projected(nearest);
        check_projected(clipped);
    }
}

TEST_CASE("the nearest correlation matrix of Higham's example") {
    Matrix matrix{{1, 1, 0}, {1, 1, 1}, {0, 1, 1}};
    NearestCorrelation{}.project(matrix);
    CHECK(matrix(1, 0) == doctest::Approx(0.7607).epsilon(1e-3));
    CHECK(matrix(2, 0) == doctest::Approx(0.1573).epsilon(1e-3));
}

TEST_CASE("a singular correlation matrix is its own nearest, at no eigendecomposition") {
    const Matrix input = pearson(normal_matrix(40, 10, Random(1, "singular")));
    Matrix matrix = input;
    CHECK(NearestCorrelation{}.project(matrix).iterations == 0);
    CHECK(matrix == input);
}

TEST_CASE("wild input and an early stop still give a valid matrix") {
    for (Index key = 0; key < 8; ++key) {
        Matrix matrix = noisy_correlation(2 + 3 * key, 20, key);
        Matrix stopped = matrix;
        CHECK(NearestCorrelation{}.project(matrix).converged);
        NearestCorrelation{{.max_iterations = 1}}.project(stopped);
        check_projected(matrix);
        check_projected(stopped);
    }
    Matrix negative = -Matrix::Identity(3, 3);
    ClipEigenvalues{}.project(negative);
    CHECK(negative.isIdentity());
    CHECK_THROWS_AS(NearestCorrelation{}.project(negative, {.memory = 10}), MemoryError);
}

TEST_CASE("the nearest correlation matrix matches R's nearPD") {
    Matrix matrix = read_matrix(test::locate_original("pairwise_cor")).values;
    CHECK(NearestCorrelation{}.project(matrix).distance > 0.01);
    const Matrix expected = read_matrix(test::locate_original("nearest_of_pairwise")).values;
    CHECK((matrix - expected).cwiseAbs().maxCoeff() < 1e-4F);
}

TEST_CASE("the nearest correlation matrix matches R's nearPD on real counts" *
          doctest::skip(test::lacks_test_data())) {
    const auto expected = test::data_file("expected/nearest_of_pairwise.csv.gz");
    REQUIRE(expected);
    Matrix matrix = read_matrix(expected->parent_path() / "pairwise_cor.csv.gz").values;
    matrix = matrix.array().isNaN().select(0, matrix);
    CHECK(NearestCorrelation{}.project(matrix).distance == doctest::Approx(15.13835));
    CHECK((matrix - read_matrix(*expected).values).cwiseAbs().maxCoeff() < 1e-4F);
}
