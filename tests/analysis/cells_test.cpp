#include <doctest/doctest.h>

#include "scena/analysis/anova.hpp"
#include "scena/analysis/cluster_cells.hpp"
#include "scena/analysis/rand_index.hpp"
#include "scena/pipeline/prepare.hpp"
#include "support/typed_cells.hpp"

using namespace scena;

TEST_CASE("scores are the standardised log values on the estimate's eigenvectors") {
    const auto data = test::typed_cells(25, 60, 3, 4);
    const Counts counts(data.counts);
    const LogExpression expression(prepare_sample(counts, {.normalize = Normalize::none}));
    const Matrix logs = data.counts.array().log1p();
    const auto [values, vectors] = symmetric_eigen(pearson(logs), {});
    const Matrix expected =
        product(standardize_rows(logs).transpose(), vectors.leftCols(2), {}) * std::sqrt(59.0F);

    const auto found = principal_components(expression, pearson(logs), {.components = 2});
    CHECK(found.scores.cwiseAbs().isApprox(expected.cwiseAbs(), 1e-3F));
    CHECK(found.shares.isApprox(values.head(2) / 25, 1e-4F));
    const Vector shares =
        principal_components(expression, pearson(logs), {.variance_share = 0.9}).shares;
    CHECK(shares.sum() >= 0.9F);
    CHECK(shares.head(shares.size() - 1).sum() < 0.9F);

    for (const ClusterOptions& recipe : {ClusterOptions{}, paper_clustering(0.5)}) {
        CHECK(adjusted_rand_index(cluster_cells(expression, pearson(logs), 3, recipe).clusters,
                                  data.types) == 1);
    }
    CHECK_THROWS_AS((void)cluster_cells(expression, pearson(logs), 61), InputError);
    CHECK_THROWS_AS((void)cluster_cells(expression, Matrix::Identity(4, 4), 3), InputError);
}

TEST_CASE("ANOVA matches R's oneway.test, and leaves out unlabelled cells") {
    const Counts logs(Matrix{{1, 2, 3, 4, 6, 8, 2, 2, 5, 20}, {3, 3, 3, 3, 3, 3, 3, 3, 3, 3}});
    const LogExpression expression(prepare_sample(logs, {.values = Values::logs}));
    const Anova found = anova(expression, {0, 0, 0, 4, 4, 4, 2, 2, 2, absent});
    CHECK(found.statistic[0] == doctest::Approx(4.875));
    CHECK(found.p_value(0) == doctest::Approx(0.05528561));
    CHECK(found.p_value(1) == 1);
    CHECK_THROWS_AS((void)anova(expression, Indices(10, 0)), InputError);
    CHECK_THROWS_AS((void)anova(expression, {0, 1}), InputError);
}

TEST_CASE("find_cluster_levels separates populations and keeps a homogeneous one whole") {
    Matrix points = normal_matrix(10, 450, Random(1, "points"));
    Indices expected(450, 0);
    CHECK(find_cluster_levels(points).clusters == expected);
    for (Index point = 0; point < 450; ++point) {
        expected[point] = point % 3;
        points(expected[point], point) += 12;
    }
    CHECK(find_cluster_levels(points).clusters == expected);
    CHECK(find_cluster_levels(points, {.largest_tree = 300}).coarse == expected);
    CHECK(std::ranges::max(find_cluster_levels(points, {.resolution = 8}).fine) > 2);
}
