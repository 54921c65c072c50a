#include <doctest/doctest.h>

#include <limits>

#include "scena/estimators/cscore.hpp"
#include "scena/estimators/lounici.hpp"
#include "scena/estimators/shrinkage.hpp"
#include "scena/estimators/skeptical.hpp"
#include "scena/io/read_counts.hpp"
#include "scena/io/read_matrix.hpp"
#include "scena/priors/expression.hpp"
#include "support/samples.hpp"
#include "support/test_data.hpp"

using namespace scena;

namespace {

constexpr float not_defined = std::numeric_limits<float>::quiet_NaN();

Matrix plain_pairwise(const Matrix& logs, float undefined) {
    Matrix result = Matrix::Identity(logs.rows(), logs.rows());
    for (Index g = 0; g < logs.rows(); ++g) {
        for (Index h = 0; h < g; ++h) {
            const Indices both = indices_where(
                logs.cols(), [&](Index c) { return logs(g, c) > 0 && logs(h, c) > 0; });
            float r = undefined;
            if (both.size() > 1) {
                const Matrix unit = standardize_rows(logs(Indices{g, h}, both));
                if (unit.rowwise().norm().minCoeff() > 0) r = unit.row(0).dot(unit.row(1));
            }
            result(g, h) = result(h, g) = r;
        }
    }
    return result;
}

/// Infinite unless both are undefined in the same places.
float gap_where_defined(const Matrix& a, const Matrix& b) {
    if ((a.array().isNaN() != b.array().isNaN()).any())
        return std::numeric_limits<float>::infinity();
    return a.array().isNaN().select(0, (a - b).array().abs()).maxCoeff();
}

}  // namespace

TEST_CASE("the single estimates follow their dense formulas") {
    for (const double density : {0.15, 0.7}) {
        const Counts counts = test::simulated(70, 90, density);
        const Matrix logs = test::log2_values(counts);
        CHECK(test::largest_gap(test::estimate(Blind{}, counts, test::raw_scale), pearson(logs)) <
              1e-5);
        CHECK(gap_where_defined(test::estimate(Pairwise{not_defined}, counts, test::raw_scale),
                                plain_pairwise(logs, not_defined)) < 1e-4);

        const Matrix dense = to_dense(counts.matrix());
        const Vector depth = dense.colwise().sum();
        const Counts scaled(
            dense * (static_cast<float>(median(depth)) * depth.cwiseInverse()).asDiagonal());
        CHECK(test::largest_gap(test::estimate(Blind{}, counts),
                                pearson(test::log2_values(scaled))) < 1e-5);

        const Matrix mask = (logs.array() > 0).cast<float>();
        const Vector mean = logs.rowwise().sum().cwiseQuotient(mask.rowwise().sum().cwiseMax(1.0F));
        Matrix lounici = gram(Matrix((logs - mean.asDiagonal() * mask).unaryExpr([](float x) {
                                  return std::abs(x) < 1e-6F ? 0 : x;
                              })),
                              {});
        lounici.diagonal() *= mask.mean();
        scale_to_correlation(lounici);
        CHECK(test::largest_gap(test::estimate(Lounici{}, counts, test::raw_scale), lounici) <
              1e-4);

        const Bulk bulk(test::simulated(70, 12, 0.9, 2));
        const Matrix prior = bulk.correlation(counts.genes());
        const Matrix pairwise = plain_pairwise(logs, not_defined);
        const Matrix replaced = pairwise.array().isNaN().select(prior, pairwise);
        CHECK(test::largest_gap(
                  test::estimate(Skeptical{SimpleReplacement{}, bulk}, counts, test::raw_scale),
                  replaced) < 1e-4);
        const Matrix blended =
            prior + (gram(mask, {}) / 90).cwiseProduct(plain_pairwise(logs, 0) - prior);
        CHECK(test::largest_gap(
                  test::estimate(Skeptical{SignalToNoise{}, bulk}, counts, test::raw_scale),
                  blended) < 1e-4);
    }
}

TEST_CASE("genes that are constant within thousands of shared cells have no pairwise correlation") {
    Matrix dense = Matrix::Zero(3, 6000);
    for (Index c = 0; c < 6000; ++c)
        dense.col(c) << (c < 4000 ? 1 : 5), (c < 4000 ? static_cast<float>(1 + c % 7) : 0), 3;
    const Matrix result = test::estimate(Pairwise{not_defined}, Counts(dense),
                                         {.normalize = Normalize::none, .depth = Depth::total});
    CHECK(std::isnan(result(0, 1)));
    CHECK(std::isnan(result(1, 2)));
}

TEST_CASE("the pairwise and shrinkage estimates match R's cor and corpcor") {
    const Counts counts = read_counts(test::locate_original("input"));
    CHECK(test::largest_gap(test::estimate(Pairwise{}, counts, test::raw_scale),
                            read_matrix(test::locate_original("pairwise_cor")).values) < 1e-5);
    CHECK(test::largest_gap(test::estimate(Shrinkage{}, counts, test::raw_scale),
                            read_matrix(test::locate_original("shrink_cor")).values) < 1e-5);
}

TEST_CASE("the single estimates match the original programs on real counts" *
          doctest::skip(test::lacks_test_data())) {
    const auto expected = [](const std::string& name) {
        return read_matrix(*test::data_file("expected/" + name + ".csv.gz")).values;
    };
    const Counts counts = read_counts(*test::data_file("expected/input.csv"));
    CHECK(gap_where_defined(test::estimate(Pairwise{not_defined}, counts, test::raw_scale),
                            expected("pairwise_cor")) < 1e-5);
    CHECK(test::largest_gap(test::estimate(Shrinkage{}, counts, test::raw_scale),
                            expected("shrink_cor")) < 1e-5);
    CHECK(test::largest_gap(test::estimate(CsCore{}, counts), expected("cscore_cor")) < 1e-4);
    Matrix statistics = expected("cscore_z");
    statistics.diagonal().setOnes();
    CHECK(test::largest_gap(test::estimate(CsCore{.statistics = true}, counts), statistics) < 1e-4);
}
