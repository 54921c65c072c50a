#include <doctest/doctest.h>

#include <boost/random/gamma_distribution.hpp>

#include "scena/linalg/metrics.hpp"
#include "scena/pipeline/correlate.hpp"
#include "scena/pipeline/edges.hpp"
#include "support/expression.hpp"
#include "support/samples.hpp"

/// The default on the kinds of data that users bring.

using namespace scena;

namespace {

struct Answer {
    Matrix correlation;
    std::vector<TestedEdge> edges;

    explicit Answer(const Matrix& dense, const SampleOptions& options = {}) {
        const Counts counts(dense);
        Sample sample = test::full_sample(counts, options);
        const TestedFit fit = correlate_and_test(sample);
        correlation = fit.correlation.values;
        edges = fit.edges.edges;
    }

    /// Between genes from this one on.
    [[nodiscard]] Index edges_from(Index gene) const {
        return std::ranges::count_if(edges, [&](const TestedEdge& edge) { return edge.a >= gene; });
    }
};

}  // namespace

TEST_CASE("a variable gene that holds a third of the counts correlates no others") {
    Matrix levels = test::draw_levels({});
    levels.row(0) = 50 * levels.row(0).array().pow(1.7F);
    const Matrix counts = test::draw_counts(levels);
    const Answer robust(counts);
    CHECK(std::abs(test::mean_within(robust.correlation, {1, 199})) < 0.01);
    CHECK(robust.edges_from(1) <= 3);
    CHECK(test::mean_within(Answer(counts, {.depth = Depth::total}).correlation, {1, 199}) > 0.05);
}

TEST_CASE("one deep cell that is nearly all one gene does no harm") {
    Matrix counts = test::draw_counts(test::draw_levels({}));
    counts(0, 0) = 30000;
    const Answer answer(counts);
    CHECK(mean_squared_error(answer.correlation, Matrix::Identity(200, 200)) < 0.02 * 0.02);
    CHECK(answer.edges_from(0) <= 3);
}

TEST_CASE("counts cut to their variable genes take the depth from sizes, or from all genes") {
    Matrix levels =
        test::draw_levels({.genes = 800, .cells = 1500, .blocks = {25}, .correlation = 0.8});
    levels.topRows(25) = levels.topRows(25).array().square();
    const Matrix all = test::draw_counts(levels);
    const Counts wide(all);
    const Answer with_sizes(all.topRows(60), {.sizes = count_totals(wide).depth});
    CHECK(test::mean_within(with_sizes.correlation, {0, 25}) > 0.7);
    CHECK(test::mean_within(Answer(all.topRows(60)).correlation, {0, 25}) <
          test::mean_within(with_sizes.correlation, {0, 25}));
    CHECK(with_sizes.edges_from(25) <= 6);
    CHECK(Answer(all.topRows(60), {.all_genes = wide}).edges_from(25) <= 6);
}

TEST_CASE("reads, rounded CPM and means of several cells give what their molecules give") {
    Matrix levels = test::draw_levels(
        {.genes = 400, .cells = 1500, .blocks = {20}, .correlation = 0.5, .mean = 0.5});
    levels.topRows(20) *= 5;
    // Only rare genes show the noise of amplification apart from biological variance.
    levels.bottomRows(200) *= 0.3F;
    const Matrix molecules = test::draw_counts(levels);
    Matrix reads = molecules;
    Matrix means = molecules;
    Random random(1, "reads");
    for (Index c = 0; c < reads.cols(); ++c) {
        boost::random::gamma_distribution<float> amount;
        const auto gain = static_cast<float>(20 * std::exp(0.5 * random.normal()));
        for (float& value : reads.col(c)) {
            if (value > 0)
                value =
                    std::round(amount(random, decltype(amount)::param_type(1.5F * value, gain)));
        }
        means.col(c) /= static_cast<float>(2 + c % 2);
    }
    means(0, 0) = 30;
    const Matrix cpm = (molecules * (1e6F * molecules.colwise().sum().cwiseInverse()).asDiagonal())
                           .array()
                           .round();
    // The programme is a part of the depth, which correlates the other genes a little.
    const double stray = test::mean_within(Answer(molecules).correlation, {20, 380});
    for (const Matrix& values : {reads, cpm, means}) {
        const Answer answer(values);
        CHECK(std::abs(test::mean_within(answer.correlation, {0, 20}) - 0.5) < 0.1);
        CHECK(std::abs(test::mean_within(answer.correlation, {20, 380}) - stray) < 0.01);
        CHECK(answer.edges_from(20) <= 20);
    }
}

TEST_CASE(
    "a pair and a programme of four are estimated at their strength, within their intervals") {
    const Answer answer(test::draw_counts(test::draw_levels(
        {.genes = 300, .cells = 5000, .blocks = {2, 4}, .correlation = 0.75, .mean = 0.6})));
    CHECK(std::abs(answer.correlation(0, 1) - 0.75) < 0.15);
    CHECK(std::abs(test::mean_within(answer.correlation, {2, 4}) - 0.75) < 0.1);
    REQUIRE(answer.edges.size() >= 7);
    const auto covers = [](const TestedEdge& edge) {
        return edge.b < 6 && edge.low <= 0.75 && 0.75 <= edge.high && edge.high - edge.low < 0.4;
    };
    CHECK(std::count_if(answer.edges.begin(), answer.edges.begin() + 7, covers) >= 6);
}

TEST_CASE("a constant or random covariate changes little, though cell types differ in depth") {
    Matrix levels = test::draw_levels({.genes = 150});
    CellColumn coin{"coin", {}};
    Random random(1, "coin");
    for (Index c = 0; c < levels.cols(); ++c) {
        coin.values.emplace_back(random.below(2) == 0 ? "heads" : "tails");
        if (c % 2 == 0) continue;
        levels.col(c) *= 3;
        levels.col(c).head(30) *= 3;
    }
    const Matrix counts = test::draw_counts(levels);
    const Matrix plain = Answer(counts).correlation;
    const CellColumn constant{"constant", std::vector<std::string>(levels.cols(), "same")};
    CHECK(test::largest_gap(Answer(counts, {.covariates = {make_covariate(constant)}}).correlation,
                            plain) < 1e-3);
    CHECK(mean_squared_error(Answer(counts, {.covariates = {make_covariate(coin)}}).correlation,
                             plain) < 0.005 * 0.005);
}

TEST_CASE("neither the order of the genes and cells nor the seed matters") {
    const Counts counts = test::simulated(350, 600, 0.4);
    const Indices genes = shuffled_indices(350, Random(1, "genes"));
    const Indices cells = shuffled_indices(600, Random(1, "cells"));
    const Matrix mixed = to_dense(counts.matrix())(genes, cells);
    const Counts shuffled(GeneIndex(gather(counts.genes().names(), genes)),
                          gather(counts.cells(), cells), to_sparse(mixed));
    const Matrix plain = correlate(counts).correlation.values(genes, genes);
    CHECK(test::largest_gap(correlate(shuffled, {}, {.seed = 99}).correlation.values, plain) <
          5e-3);
}

TEST_CASE("in few cells, genes that hardly vary do not get the largest correlations") {
    Matrix levels = test::draw_levels(
        {.genes = 300, .cells = 300, .blocks = {100}, .correlation = 0.8, .mean = 2});
    levels.middleRows(20, 80) = levels.middleRows(20, 80).array().pow(0.25F);
    const Answer answer(test::draw_counts(levels));
    const Matrix sizes = answer.correlation.cwiseAbs().triangularView<Eigen::StrictlyUpper>();
    const double minimum = quantile(sizes.reshaped(), 1 - 100.0 / (300 * 300));
    CHECK(std::ranges::count_if(answer.edges, [&](const TestedEdge& edge) {
              return std::abs(edge.correlation) > minimum;
          }) >= 90);
    CHECK(test::mean_within(answer.correlation, {20, 80}) <
          test::mean_within(answer.correlation, {0, 20}) / 2);
}

TEST_CASE("a module of most of the chosen genes is not taken for depth") {
    const Counts counts(
        test::draw_counts(test::draw_levels({.genes = 400, .blocks = {30}, .mean = 2})));
    Sample sample = prepare_sample(counts, {.genes = numbered_names("gene", 40)});
    const TestedFit fit = correlate_and_test(sample);
    CHECK(fit.edges.significant >= 30 * 29 / 2);
    CHECK(std::abs(test::mean_within(fit.correlation.values, {0, 30}) - 0.6) < 0.08);
}

TEST_CASE("modules that move the total of a small panel give no negative edges") {
    const Answer answer(test::draw_counts(
        test::draw_levels({.genes = 150, .cells = 8000, .blocks = {14, 14}, .mean = 1})));
    CHECK(std::ranges::count_if(answer.edges, [](const TestedEdge& edge) { return edge.z < 0; }) <=
          12);
    CHECK(answer.edges.size() >= 14 * 13);
}

TEST_CASE("cells of very different depths give unbiased pairs") {
    Matrix levels = test::draw_levels(
        {.cells = 4000, .blocks = Indices(10, 2), .correlation = 0.5, .mean = 0.4});
    levels.leftCols(2000) *= 12;
    const Answer answer(test::draw_counts(levels));
    CHECK(std::abs(
              sum_of(10, [&](Index pair) { return answer.correlation(2 * pair, 2 * pair + 1); }) /
                  10 -
              0.5) < 0.06);
}

TEST_CASE("a reference helps few cells for the genes that it has, and false names do no harm") {
    const auto draw = [](Index cells, std::uint64_t seed) {
        return test::draw_counts(
            test::draw_levels(
                {.cells = cells, .blocks = {20, 20, 20, 20}, .mean = 2, .seed = seed}),
            seed);
    };
    const Counts few(draw(60, 1));
    const Matrix atlas = draw(2000, 2);
    const Matrix truth = tabulate(200, 200, [](Index a, Index b) {
        return a == b ? 1 : a < 80 && a / 20 == b / 20 ? 0.6 : 0;
    });
    const auto with = [&](const Matrix& reference) {
        return correlate(few, {.priors = {.single_cell = SingleCell(Counts(reference))}})
            .correlation.values;
    };
    const Matrix alone = correlate(few).correlation.values;
    const double error = mean_squared_error(alone, truth);
    CHECK(mean_squared_error(with(atlas), truth) < error / 3);
    CHECK(mean_squared_error(
              with(atlas(shuffled_indices(200, Random(1, "names")), Eigen::indexing::all)), truth) <
          1.03 * error);
    // The other genes move only through the factors that they share with those.
    CHECK(test::largest_gap(with(atlas.topRows(150)).bottomRightCorner(50, 50),
                            alone.bottomRightCorner(50, 50)) < 0.01);
}
