#include <doctest/doctest.h>

#include "scena/linalg/metrics.hpp"
#include "scena/simulate/downsample.hpp"
#include "scena/simulate/reference.hpp"
#include "scena/simulate/split.hpp"
#include "support/samples.hpp"

using namespace scena;

TEST_CASE("the reference keeps the well-measured genes and the middle cells") {
    // Gene g is non-zero in the last 10 (g + 1) cells, so depth grows with the cell.
    Matrix dense = Matrix::Zero(20, 200);
    for (Index g = 0; g < 20; ++g) {
        for (Index c = 200 - 10 * (g + 1); c < 200; ++c) dense(g, c) = static_cast<float>(c + 1);
    }
    const Selection chosen = select_reference(Counts(dense));
    // 10 cells go as too deep; 5 genes by mean, 3 by detection, 6 by share; 10 of 190 cells as
    // shallow.
    CHECK(chosen.genes == Indices{14, 15, 16, 17, 18, 19});
    CHECK(chosen.cells.size() == 180);
    CHECK(chosen.cells.front() == 10);
    CHECK(chosen.cells.back() == 189);
    CHECK(select_reference(Counts(Matrix::Ones(5, 6))).genes.size() == 5);
}

TEST_CASE("downsampling has the Poisson-gamma moments, whatever the chunks") {
    const Counts counts(Matrix::Constant(200, 2000, 20));
    const Cells thinned = downsample(counts);
    const Matrix dense = to_dense(collect(thinned).matrix());
    const Eigen::ArrayXf means = dense.colwise().mean();
    CHECK(means.mean() == doctest::Approx(2).epsilon(0.02));
    CHECK((means - 2).square().mean() == doctest::Approx(0.4 + 0.01).epsilon(0.05));
    SparseCells chunk;
    thinned.read({777, 3}, chunk);
    CHECK(to_dense(chunk) == dense.middleCols(777, 3));
}

TEST_CASE("the halves of split counts add up and are binomial") {
    for (const float count : {0.25F, 1.0F, 7.5F, 64.0F, 200.0F, 5000.0F}) {
        const Counts counts(Matrix::Constant(100, 200, count));
        const auto halves = split_counts(counts);
        const Matrix first = to_dense(collect(halves[0]).matrix());
        CHECK(first + to_dense(collect(halves[1]).matrix()) == to_dense(counts.matrix()));
        const float fraction = count - std::floor(count);
        const float variance = (std::floor(count) + fraction * fraction) / 4;
        CHECK((first.array() - count / 2).square().mean() / variance ==
              doctest::Approx(1).epsilon(0.02));
    }
}

TEST_CASE("a simulation has its density and its stated truth") {
    CHECK(static_cast<double>(test::simulated(300, 500, 0.1).matrix().nonzeros()) / 15000 ==
          doctest::Approx(1).epsilon(0.03));
    // So deep that log counts are log expression.
    const Simulation deep(
        {.genes = 60, .cells = 4000, .density = 0.99999, .modules = 3, .depth_spread = 0});
    const Matrix truth = deep.true_correlation();
    CHECK(mean_squared_error(truth, Matrix::Identity(60, 60)) > 0.01);
    CHECK(mean_squared_error(pearson(test::log2_values(collect(deep))), truth) < 0.0005);
}
