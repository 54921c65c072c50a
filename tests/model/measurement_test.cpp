#include "scena/model/measurement.hpp"

#include <doctest/doctest.h>

#include "support/expression.hpp"
#include "support/samples.hpp"

using namespace scena;

TEST_CASE("robust depth is the quasi-likelihood sum, and bounds what one count adds") {
    Matrix dense = test::draw_counts(test::draw_levels({.genes = 100, .cells = 300, .mean = 2}));
    const Counts counts(dense);
    const Eigen::ArrayXXd x = dense.cast<double>();
    const Eigen::ArrayXd pairs = ((x * (x - 1)).rowwise() / x.colwise().sum()).rowwise().sum();
    const Eigen::ArrayXd dispersion = pairs * x.sum() / x.rowwise().sum().square() - 1;
    const VectorD weights = 1 / (1 + dispersion * x.rowwise().mean());
    const VectorD requested = x.matrix().transpose() * weights;
    const Totals totals = count_totals(counts);
    CHECK(robust_depth(counts, totals, {.depth_bound = 1e6}).isApprox(requested, 1e-5));

    dense(0, 0) = 1e5;
    Totals corrupted = totals;
    corrupted.depth[0] = dense.col(0).sum();
    CHECK(robust_depth(Counts(dense), corrupted)[0] < 1.3 * requested[0]);
}

TEST_CASE("rates of detection invert the expected number of non-zeros") {
    const VectorD others = normal_matrix(500, 1, Random(1, "sizes")).array().exp().cast<double>();
    for (const double rate : {0.003, 0.2, 4.0}) {
        const double detected = (1 - (-rate * others).array().exp()).sum();
        CHECK(detail::solve_detection_rates(VectorD::Constant(1, detected), others)[0] / rate ==
              doctest::Approx(1).epsilon(0.01));
    }
}

TEST_CASE("UMI counts are not taken as amplified, however uneven the depth, and scaled ones are") {
    for (const double density : {0.05, 0.5, 0.7}) {
        const Counts counts = collect(
            Simulation({.genes = 400, .cells = 500, .density = density, .depth_spread = 1}));
        CHECK_FALSE(test::full_sample(counts).measurement().amplification);
        const Counts tripled(3 * to_dense(counts.matrix()));
        if (density < 0.5) continue;
        const Sample sample = test::full_sample(tripled);
        CHECK(sample.measurement().amplification);
    }
}

TEST_CASE("given depths are checked") {
    const Counts counts = test::simulated(20, 30, 0.9);
    VectorD sizes = VectorD::Ones(30);
    sizes[4] = 0;
    CHECK_THROWS_WITH_AS(test::full_sample(counts, {.depth = Depth::given, .sizes = sizes}),
                         doctest::Contains("'cell5'"), InputError);
    CHECK_THROWS_WITH_AS(test::full_sample(counts, {.depth = Depth::given}),
                         doctest::Contains("0 values for 30"), InputError);
}
