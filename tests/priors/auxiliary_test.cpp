#include <doctest/doctest.h>

#include "scena/pipeline/priors.hpp"
#include "support/samples.hpp"

using namespace scena;

namespace {

Network random_network(Index genes, double probability_value) {
    Network network{GeneIndex(numbered_names("gene", genes)), {}};
    Random random(1, "network");
    for (std::int32_t a = 0; a < genes; ++a) {
        for (std::int32_t b = a + 1; b < genes; ++b) {
            if (random.uniform() < probability_value)
                network.edges.push_back({a, b, static_cast<float>(random.uniform())});
        }
    }
    return network;
}

}  // namespace

TEST_CASE("KEGG is the correlation of memberships, and a gene that it lacks gets zeros") {
    const Kegg kegg({GeneIndex({"A", "B", "C"}),
                     {{"p", "", {0, 1}}, {"q", "", {0}}, {"r", "", {2}}, {"s", "", {2}}}});
    const Matrix result = kegg.correlation(GeneIndex({"C", "other", "a", "B"}));
    CHECK(result(0, 2) == doctest::Approx(-1));
    CHECK(result(2, 3) == doctest::Approx(1 / std::sqrt(3)));
    CHECK(result.col(1) == Vector::Unit(4, 1));
    CHECK_THROWS_WITH_AS(static_cast<void>(kegg.correlation(GeneIndex({"x", "y"}))),
                         doctest::Contains("kegg matches 0"), InputError);
}

TEST_CASE("STRING's scores and BioGRID's pseudo-inverse are those of the subgraph") {
    const Network network = random_network(60, 0.04);
    const GeneIndex genes(numbered_names("gene", 45));
    Matrix scores = Matrix::Identity(45, 45);
    MatrixD laplacian = MatrixD::Zero(45, 45);
    for (const auto& [a, b, weight] : network.edges) {
        if (b >= 45) continue;
        scores(a, b) = scores(b, a) = weight;
        laplacian(a, b) = laplacian(b, a) = -1;
    }
    CHECK(StringDb(network).correlation(genes) == scores);
    laplacian.diagonal() = -VectorD(laplacian.rowwise().sum());
    const auto [values, vectors] = symmetric_eigen(laplacian, {});
    REQUIRE((values.array() < 1e-9).count() > 3);
    const VectorD inverted = (values.array() > 1e-9).select(values.cwiseInverse(), 0);
    Matrix inverse =
        product(MatrixD(vectors * inverted.asDiagonal()), vectors.transpose(), {}).cast<float>();
    inverse = (inverse.array().abs() < 1e-9F).select(0, inverse);
    scale_to_correlation(inverse);
    CHECK(test::largest_gap(BioGrid(network).correlation(genes), inverse) < 1e-5);
}

TEST_CASE("every prior's kernel is semidefinite with the diagonal that it states") {
    const Simulation simulation({.genes = 90, .cells = 30, .modules = 6});
    const Sample sample = test::full_sample(simulation);
    const Priors priors{Kegg(simulation.modules()), BioGrid(random_network(80, 0.03)),
                        StringDb(random_network(100, 0.3)), Bulk(test::simulated(70, 10, 0.8))};
    priors.for_each([&](const auto& prior) {
        const SingleEstimate kernel = prior.kernel(sample);
        Matrix matrix = to_full_matrix(kernel, 90, {});
        matrix.diagonal() = kernel.diagonal;
        CHECK(symmetric_eigen(matrix, {}).values.minCoeff() > -1e-4);
        CHECK(matrix.norm() > kernel.diagonal.norm());
    });
    CHECK(priors.common_genes(simulation.genes()) == all_indices(70));
}

TEST_CASE("a prior is not given the cached estimate of an earlier one") {
    const Simulation simulation({.genes = 40, .cells = 50, .density = 0.5, .modules = 4});
    Sample sample = test::full_sample(simulation);
    GeneSets sets = simulation.modules();
    // Each temporary is freed before the next is allocated, probably at the same address.
    while (sets.sets.size() > 1) {
        CHECK(to_full_matrix(Kegg{sets}.fit(sample).front(), 40, {}) ==
              Kegg{sets}.correlation(sample.genes()));
        sets.sets.pop_back();
    }
}

TEST_CASE("results of one type from different callers have their own cache entries") {
    Cache cache;
    const auto make_first = [] { return 1; };
    CHECK(*cache.get(make_first) == 1);
    CHECK(*cache.get([] { return 2; }) == 2);
    CHECK(cache.get(make_first) == cache.get(make_first));
}
