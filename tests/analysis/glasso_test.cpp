#include "scena/analysis/glasso.hpp"
#include "scena/linalg/symmetric.hpp"

#include <doctest/doctest.h>

#include "scena/core/random.hpp"
#include "scena/data/counts.hpp"
#include "scena/io/read_matrix.hpp"
#include "support/test_data.hpp"

using namespace scena;

namespace {

/// Each gene depends on the one before it, in chains of `length`.
Matrix chained_correlation(Index genes, Index cells, Index length) {
    Matrix values = normal_matrix(genes, cells, Random(1, "chains"));
    for (Index g = 0; g < genes; ++g) {
        if (g % length != 0) values.row(g) += 0.7F * values.row(g - 1);
    }
    return pearson(values);
}

/// The optimality conditions and the duality gap, from an independent inverse.
void check_glasso_optimum(const Matrix& sample, const Matrix& penalties, const GlassoFit& fit) {
    REQUIRE(fit.converged);
    const auto factor = cholesky(MatrixD(fit.precision.cast<double>()), {});
    REQUIRE(factor.has_value());
    const Matrix slope = inverse_from_cholesky(*factor, {}).cast<float>() - sample;
    CHECK((slope.cwiseAbs() - penalties).maxCoeff() < 5e-4F);
    const Matrix expected = penalties.cwiseProduct(fit.precision.cwiseSign());
    CHECK((fit.precision.array() == 0).select(0, slope - expected).cwiseAbs().maxCoeff() < 5e-4F);
    CHECK(fit.precision == fit.precision.transpose());
    CHECK(fit.log_likelihood == doctest::Approx(2 * factor->diagonal().array().log().sum() -
                                                fit.precision.cwiseProduct(sample).sum())
                                    .epsilon(1e-4));
    CHECK(fit.duality_gap <= 1e-6 * static_cast<double>(sample.rows()));
}

Matrix off_diagonal(Index size, float value) {
    return value * (Matrix::Ones(size, size) - Matrix::Identity(size, size));
}

}  // namespace

TEST_CASE("the graphical lasso is optimal along a path, on singular matrices too") {
    for (const Index cells : {12, 200}) {
        const Matrix sample = chained_correlation(30, cells, 6);
        for (const GlassoFit& fit : glasso_path(sample, {1, 0.5, 0.2, 0.05})) {
            check_glasso_optimum(sample, off_diagonal(30, static_cast<float>(fit.penalty)), fit);
        }
    }
}

TEST_CASE("threads that share one block find the optimum") {
    constexpr Index genes = 600;
    // Every seventh gene, so that some links of the chain lie within a batch and some do not.
    Indices order(genes);
    for (Index g = 0; g < genes; ++g) order[g] = g * 7 % genes;
    const Matrix sample = chained_correlation(genes, 150, genes)(order, order);
    const GlassoFit fit = Glasso{FixedPenalty{0.25}}.fit(sample, {.threads = 2});
    CHECK(fit.edges >= genes - 1);
    check_glasso_optimum(sample, off_diagonal(genes, 0.25F), fit);
}

TEST_CASE("a penalty matrix can free, forbid and load the diagonal") {
    const Matrix sample = chained_correlation(12, 100, 12);
    Matrix penalties = Matrix::Constant(12, 12, 0.1F);
    penalties(0, 1) = penalties(1, 0) = HUGE_VALF;
    penalties(2, 9) = penalties(9, 2) = 0;
    const GlassoFit fit = Glasso{PenaltyMatrix{penalties}}.fit(sample);
    check_glasso_optimum(sample, penalties, fit);
    CHECK(fit.precision(0, 1) == 0);
    CHECK(fit.precision(2, 9) != 0);
    CHECK(product(Glasso{FixedPenalty{0}}.fit(sample).precision, sample, {}).isIdentity(1e-3F));
}

TEST_CASE("EBIC and a count of edges both find the chains") {
    const Matrix sample = chained_correlation(20, 1500, 5);
    Network truth{GeneIndex(numbered_names("g", 20)), {}};
    for (std::int32_t g = 0; g < 20; ++g) {
        if (g % 5 != 0) truth.edges.push_back({g - 1, g});
    }
    const GlassoFit chosen = Glasso{Ebic{.cells = 1500}}.fit(sample, {.threads = 1});
    CHECK(edge_f1(chosen.network(truth.genes), truth) > 0.85);
    CHECK(Glasso{Ebic{.cells = 1500}}.fit(sample, {.threads = 2}).precision == chosen.precision);
    const Network counted = Glasso{EdgeCount{16}}.fit(sample).network(truth.genes);
    CHECK(edge_f1(counted, truth) == 1);
    CHECK(counted.edges.front().weight > 0);
    for (const Index edges : {0, 1, 60}) CHECK(Glasso{EdgeCount{edges}}.fit(sample).edges == edges);
    CHECK(Glasso{EdgeCount{2}}.fit(Matrix::Identity(3, 3)).edges == 0);
    CHECK(Glasso{Ebic{10}}.fit(Matrix::Identity(3, 3)).edges == 0);
}

TEST_CASE("the graphical lasso refuses what it cannot solve") {
    const Glasso glasso{FixedPenalty{0.05}};
    const Matrix indefinite{{1, 0.9F, -0.9F}, {0.9F, 1, 0.9F}, {-0.9F, 0.9F, 1}};
    CHECK_THROWS_AS((void)glasso.fit(indefinite), InputError);
    CHECK_THROWS_AS((void)glasso.fit(Matrix{{1, 0.5F}, {0, 1}}), InputError);
    CHECK_THROWS_AS((void)glasso.fit(Matrix{{1, NAN}, {NAN, 1}}), InputError);
    CHECK_THROWS_AS((void)glasso.fit(Matrix::Ones(2, 3)), InputError);
    CHECK_THROWS_AS((void)glasso.fit(Matrix::Zero(2, 2)), InputError);
    CHECK_THROWS_AS((void)Glasso{Ebic{}}.fit(Matrix::Identity(2, 2)), InputError);
    CHECK_THROWS_AS((void)Glasso{EdgeCount{2}}.fit(Matrix::Identity(2, 2)), InputError);
    CHECK(glasso.fit(Matrix::Ones(3, 3)).converged);
}

TEST_CASE("the graphical lasso matches R's glassoFast") {
    const Matrix counts = read_matrix(test::locate_original("input")).values;
    const GlassoFit fit = Glasso{FixedPenalty{0.2}}.fit(pearson(counts.array().log1p()));
    const Matrix expected = read_matrix(test::locate_original("glasso_precision")).values;
    CHECK((fit.precision - expected).cwiseAbs().maxCoeff() < 1e-4F);
}

TEST_CASE("the graphical lasso matches R's glasso on real counts" *
          doctest::skip(test::lacks_test_data())) {
    const auto expected = test::data_file("expected/glasso_precision.csv.gz");
    REQUIRE(expected);
    const Matrix counts = read_matrix(expected->parent_path() / "input.csv").values;
    const GlassoFit fit = Glasso{FixedPenalty{0.2}}.fit(pearson(counts.array().log1p()));
    CHECK(fit.edges == 2660);
    CHECK((fit.precision - read_matrix(*expected).values).cwiseAbs().maxCoeff() < 1e-4F);
}
