#include "scena/pipeline/edges.hpp"

#include <doctest/doctest.h>

#include <boost/math/special_functions/gamma.hpp>

#include "scena/estimators/blind.hpp"
#include "scena/model/test_pairs.hpp"
#include "scena/pipeline/correlate.hpp"
#include "scena/pipeline/named_pipeline.hpp"
#include "support/expression.hpp"
#include "support/samples.hpp"

using namespace scena;

namespace {

EdgeList pearson_edges(const Counts& counts, const SampleOptions& options = {},
                       const EdgeOptions& limits = {}) {
    Sample sample = test::full_sample(counts, options);
    return find_edges(sample, Pipeline{Blind{}, Average{}}.run(sample).correlation, limits);
}

}  // namespace

TEST_CASE("the saddlepoint deviate has the gamma distribution's tail") {
    for (const double skewness : {0.01, 0.3, 1.0, 2.5}) {
        for (const double z : {2.0, 5.0, 12.0}) {
            const double shape = 4 / (skewness * skewness);
            const double deviate =
                detail::gamma_deviate(static_cast<float>(z), static_cast<float>(skewness));
            const double ratio = std::erfc(deviate / std::sqrt(2)) / 2 /
                                 boost::math::gamma_q(shape, shape + z * std::sqrt(shape));
            CHECK(ratio == doctest::Approx(1).epsilon(0.1));
        }
    }
}

TEST_CASE("independent genes give no edges, however sparse the counts and uneven the depth") {
    for (const double density : {0.02, 0.2, 0.9}) {
        const Counts counts = collect(Simulation({.genes = 200,
                                                  .cells = 1500,
                                                  .density = density,
                                                  .module_share = 0,
                                                  .depth_spread = 0.8}));
        CHECK(pearson_edges(counts).significant <= 2);
    }
}

TEST_CASE("edges are true ones, in order of score, with weighted Benjamini-Hochberg rates") {
    const Simulation simulation({.genes = 150, .cells = 1200, .density = 0.5, .module_share = 0.3});
    const Counts counts = collect(simulation);
    const Matrix truth = simulation.true_correlation();
    const EdgeList found = pearson_edges(counts);
    REQUIRE(found.significant > 100);
    CHECK(std::ssize(found.edges) == found.significant);
    const auto wrong = std::count_if(found.edges.begin(), found.edges.end(),
                                     [&](const auto& edge) { return truth(edge.a, edge.b) == 0; });
    CHECK(wrong <= found.significant / 10);
    CHECK(std::is_sorted(found.edges.begin(), found.edges.end(),
                         [](const auto& x, const auto& y) { return x.score > y.score; }));

    const EdgeList cut = pearson_edges(counts, {}, {.fdr = 1, .max_edges = 10});
    std::vector<TestedEdge> all = pearson_edges(counts, {}, {.fdr = 1}).edges;
    REQUIRE(std::ssize(all) == 150 * 149 / 2);
    REQUIRE(cut.edges.size() == 10);
    CHECK(cut.edges.back().correlation == all[9].correlation);
    const auto genes = posterior_genes(test::full_sample(counts));
    const auto weight = [&](const TestedEdge& edge) {
        return squared((*genes)[edge.a].sqrt_reliability * (*genes)[edge.b].sqrt_reliability);
    };
    const double total = sum_of(std::ssize(all), [&](Index e) { return weight(all[e]); });
    std::sort(all.begin(), all.end(),
              [&](const auto& x, const auto& y) { return x.p / weight(x) < y.p / weight(y); });
    CHECK(all.front().p > 0);
    double rate = 1;
    double worst = 0;
    for (auto rank = all.size(); rank > 0; --rank) {
        const TestedEdge& edge = all[rank - 1];
        rate = std::min(rate, edge.p / weight(edge) * total / static_cast<double>(rank));
        // Rates are exact up to the 13 binary digits of their logarithm.
        worst = std::max(
            worst, std::abs(std::log(edge.fdr / std::max(rate, edge.p))) / (10 - std::log(edge.p)));
    }
    CHECK(worst < 2e-3);
}

TEST_CASE("a covariate removes the false edges and correlations of a planted batch effect") {
    Matrix dense(120, 1500);
    CellColumn batch{"batch", {}};
    Random random(1, "batches");
    const Matrix effects = normal_matrix(120, 4, Random(1, "effects"));
    for (Index c = 0; c < dense.cols(); ++c) {
        batch.values.push_back(std::to_string(c % 3));
        const double depth = 0.5 * random.normal() + 0.3 * static_cast<double>(c % 3);
        const double shared = random.normal();
        for (Index g = 0; g < dense.rows(); ++g) {
            const double own = g < 10 ? 0.8 * shared + 0.6 * random.normal() : random.normal();
            dense(g, c) = draw_poisson(
                std::exp(depth + 0.6 * (own + effects(g, c % 3) + effects(g, 3))), random);
        }
    }
    const Counts counts(dense);
    const SampleOptions adjusted{.covariates = {make_covariate(batch)}};
    const auto false_edges = [](const EdgeList& list) {
        return std::count_if(list.edges.begin(), list.edges.end(),
                             [](const auto& edge) { return edge.b >= 10; });
    };
    CHECK(false_edges(pearson_edges(counts)) > 2000);
    const EdgeList kept = pearson_edges(counts, adjusted);
    CHECK(false_edges(kept) <= 8);
    CHECK(kept.significant - false_edges(kept) >= 40);

    const auto stray = [](const Matrix& r) {
        return std::sqrt(r.bottomLeftCorner(110, 10).squaredNorm() / 1100);
    };
    const Matrix clean = correlate(counts, {adjusted}).correlation.values;
    CHECK(stray(correlate(counts).correlation.values) > 0.15);
    SampleOptions by_totals = adjusted;
    by_totals.depth = Depth::total;
    CHECK(stray(correlate(counts, {by_totals}).correlation.values) < 0.05);
    // Robust depth weighs these genes alike, so the programme is 10 / 120 of it.
    CHECK(stray(clean) < 0.64 * 10 / 120);
    CHECK((clean.topLeftCorner(10, 10).sum() - 10) / 90 == doctest::Approx(0.64).epsilon(0.1));
}

TEST_CASE("the loadings that rank edges give the off-diagonal of the ridged inverse") {
    const Matrix loadings = 0.3F * normal_matrix(60, 4, Random(1, "loadings"));
    const Matrix ridged = gram(loadings, {}) + 5 * Matrix::Identity(60, 60);
    const Matrix requested =
        5 * Matrix::Identity(60, 60) - 25 * inverse_from_cholesky(cholesky(ridged, {}).value(), {});
    CHECK(test::largest_gap(gram(detail::partial_loadings(loadings, 5, {}), {}), requested) < 1e-4);
}

TEST_CASE("one fit of the model gives the matrix and the edges that the pipeline gives") {
    const Counts counts = test::simulated(530, 60, 0.4);
    Sample sample = test::full_sample(counts);
    const Fit fit = default_pipeline().run(sample);
    const EdgeList expected = find_edges(sample, fit.correlation, {.fdr = 0.5});
    REQUIRE(expected.significant > 0);
    const TestedFit tested = correlate_and_test(sample, {}, {.fdr = 0.5});
    CHECK(test::largest_gap(tested.correlation.values, fit.correlation.values) < 1e-5);
    const auto get_fields = [](const TestedEdge& e) { return std::tie(e.a, e.b, e.low, e.fdr); };
    CHECK(std::ranges::equal(tested.edges.edges, expected.edges, {}, get_fields, get_fields));
    CHECK(std::ranges::all_of(tested.edges.edges, [](const TestedEdge& edge) {
        return edge.low < edge.correlation && edge.correlation < edge.high;
    }));
}

TEST_CASE("a reference adds true edges, and no prior changes a p-value or breaks the FDR") {
    const auto draw = [](Index cells, std::uint64_t seed) {
        return test::draw_counts(
            test::draw_levels({.cells = cells, .blocks = {15, 15}, .mean = 1.5, .seed = seed}),
            seed);
    };
    const Counts counts(draw(100, 1));
    const auto list_edges = [&](const Priors& priors, double fdr) {
        Sample sample = test::full_sample(counts);
        return correlate_and_test(sample, priors, {.fdr = fdr}).edges.edges;
    };
    const auto is_true = [](const TestedEdge& edge) {
        return edge.b < 30 && edge.a / 15 == edge.b / 15;
    };
    const Matrix atlas = draw(1000, 2);
    const Priors right{.single_cell = SingleCell(Counts(atlas))};
    const Priors wrong{.single_cell = SingleCell(Counts(Matrix(atlas.colwise().reverse())))};
    CHECK(std::ranges::count_if(list_edges(right, 0.05), is_true) >
          2 * std::ranges::count_if(list_edges({}, 0.05), is_true));
    CHECK(std::ranges::count_if(list_edges(wrong, 0.05), std::not_fn(is_true)) <= 3);
    const auto sum_p_values = [&](const Priors& priors) {
        const auto edges = list_edges(priors, 1);
        return sum_of(std::ssize(edges), [&](Index e) { return edges[e].p; });
    };
    CHECK(sum_p_values(wrong) == doctest::Approx(sum_p_values({})).epsilon(1e-9));
}

TEST_CASE("pairs that can share reads are flagged by their names, loci and counts, and come last") {
    const std::vector<std::string> names{
        "DPYD",   "DPYD-AS1", "COX6A1", "COX6A1P2", "ROBO2", "RP11-34P13.7", "ATP5F1", "WDR77",
        "MT-CO1", "MT-CO2",   "FOXP1",  "FOXP3",    "HLA-A", "HLA-B",        "LEFT",   "RIGHT"};
    Matrix dense =
        test::draw_counts(test::draw_levels({.cells = 2000, .blocks = Indices(7, 2), .mean = 2}));
    // Most reads of the last pair count for both genes.
    const Matrix rare = test::draw_counts(
        test::draw_levels({.genes = 3, .cells = 2000, .mean = 0.1, .seed = 2}), 2);
    dense.middleRows(14, 2) = rare.topRows(2).rowwise() + rare.row(2);
    std::vector<std::string> genes = numbered_names("gene", 200);
    std::ranges::copy(names, genes.begin());
    const Counts counts(GeneIndex(genes), numbered_names("cell", 2000), to_sparse(dense));
    const GeneLoci loci{GeneIndex({"ATP5F1", "WDR77", "MT-CO1", "MT-CO2", "HLA-A", "HLA-B"}),
                        {{"1", 100, 900},
                         {"1", 800, 2000},
                         {"MT", 1, 50},
                         {"MT", 60, 90},
                         {"6", 1, 50},
                         {"6", 9000, 9900}}};
    const EdgeList list =
        test_pairs(test::full_sample(counts), {.loci = std::make_shared<const GeneLoci>(loci)});
    using enum PairFlag;
    const std::array expected{related_names, related_names, unnamed_transcript, overlapping, none,
                              none,          none,          shared_reads};
    for (Index pair = 0; pair < 8; ++pair) {
        const auto edge = std::ranges::find_if(
            list.edges, [&](const TestedEdge& e) { return e.a == 2 * pair && e.b == e.a + 1; });
        REQUIRE(edge != list.edges.end());
        CHECK_MESSAGE(edge->flag == expected[pair], names[2 * pair]);
    }
    CHECK(std::ranges::is_partitioned(list.edges,
                                      [](const TestedEdge& e) { return e.flag == none; }));
}
