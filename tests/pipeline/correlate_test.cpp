#include "scena/pipeline/correlate.hpp"

#include <doctest/doctest.h>

#include "scena/estimators/skeptical.hpp"
#include "scena/linalg/metrics.hpp"
#include "scena/pipeline/methods.hpp"
#include "scena/pipeline/ridge.hpp"
#include "scena/pipeline/split_ridge.hpp"
#include "scena/projections/nearest.hpp"
#include "support/samples.hpp"

using namespace scena;

namespace {

void check_valid_correlation(const Matrix& matrix) {
    REQUIRE(matrix.allFinite());
    CHECK(matrix == matrix.transpose());
    CHECK(matrix.diagonal().isOnes());
    CHECK(symmetric_eigen(matrix, {}).values.minCoeff() > -1e-4);
}

/// A member that claims much and is noise.
struct Misleading {
    [[nodiscard]] static Estimates fit(Sample& sample) {
        SingleEstimate estimate = factor_estimate(
            "noise", standardize_rows(normal_matrix(sample.gene_count(), 3, Random(1, "noise"))));
        estimate.model_weight = 1;
        return {estimate};
    }
};

}  // namespace

TEST_CASE("the default beats Pearson, and nears the truth as cells grow") {
    double before = 1;
    for (const Index cells : {600, 6000}) {
        const Simulation simulation(
            {.genes = 160, .cells = cells, .density = 0.4, .module_share = 0.5});
        const Counts counts = collect(simulation);
        const Matrix truth = simulation.true_correlation();
        const Fit fit = correlate(counts);
        const double error = mean_squared_error(fit.correlation.values, truth);
        CHECK(error < 0.5 * mean_squared_error(test::estimate(Blind{}, counts), truth));
        CHECK(error < 0.6 * before);
        CHECK(fit.stack.held_out->stack < fit.stack.held_out->pearson);
        before = error;
    }
}

TEST_CASE(
    "the default is a valid correlation matrix on any shape, with silent and constant genes") {
    Random random(1, "shapes");
    for (const auto& [genes, cells] :
         {std::pair<Index, Index>{4, 3}, {4, 400}, {25, 8}, {280, 30}, {60, 200}}) {
        for (const Normalize normalize : {Normalize::depth, Normalize::none}) {
            Matrix dense = to_dense(
                test::simulated(genes, cells, 0.05 + 0.94 * random.uniform(), random()).matrix());
            dense.row(0).setZero();
            dense.row(1).setConstant(4);
            dense.row(2) = dense.row(3);
            const Counts counts(dense);
            const Fit fit = correlate(
                counts,
                {{.genes = counts.genes().names(), .normalize = normalize, .depth = Depth::total}});
            check_valid_correlation(fit.correlation.values);
            CHECK(fit.correlation.values.col(0) == Vector::Unit(genes, 0));
            CHECK(fit.correlation.values.col(1) == Vector::Unit(genes, 1));
        }
    }
}

TEST_CASE("threads change the default only by rounding, and a run repeats to the bit") {
    const Counts counts = test::simulated(120, 500, 0.3);
    const auto with = [&](int threads) {
        return correlate(counts, {}, {.threads = threads}).correlation.values;
    };
    CHECK(with(3) == with(3));
    CHECK(test::largest_gap(with(1), with(3)) < 1e-3);
}

TEST_CASE("held-out cells give weight to a true prior, and show up a bad stack") {
    const Simulation simulation({.genes = 200, .cells = 300, .density = 0.3, .modules = 12});
    const Counts counts = collect(simulation);
    const Matrix truth = simulation.true_correlation();
    const Fit informed = correlate(counts, {.priors = {.kegg = Kegg(simulation.modules())}});
    CHECK(informed.stack.prior_share.value() > 0.01);
    CHECK(mean_squared_error(informed.correlation.values, truth) <
          mean_squared_error(correlate(counts).correlation.values, truth));

    const HeldOutError error =
        Pipeline{Misleading{}, SplitRidge{}}.run(counts).stack.held_out.value();
    CHECK(error.stack > 2 * error.zeros);
    CHECK(error.stack > 2 * error.pearson);
}

TEST_CASE("a converter of one's own takes the path of a built-in prior") {
    const Simulation simulation({.genes = 100, .cells = 200, .density = 0.4, .modules = 6});
    const Counts counts = collect(simulation);
    const Kegg sets(simulation.modules());
    const Fit custom = correlate(counts, {.priors = {.custom = {sets}}});
    CHECK(custom.correlation.values ==
          correlate(counts, {.priors = {.kegg = sets}}).correlation.values);
    REQUIRE(custom.stack.held_out->by_prior.size() == 1);
    CHECK(custom.stack.held_out->without_priors.has_value());

    const Ensemble members{LatentFactors{}, LatentResidual{}, PriorKernel{sets}};
    const Fit stacked = Pipeline{members, SplitRidge{}}.run(counts);
    CHECK(stacked.stack.names == std::vector<std::string>{"factors", "residual", "kegg"});
    check_valid_correlation(stacked.correlation.values);
}

TEST_CASE("a compile-time ensemble and a run-time list give the same bits") {
    const Simulation simulation({.genes = 90, .cells = 80, .density = 0.7, .modules = 5});
    const Kegg kegg(simulation.modules());
    const Skeptical blend{SignalToNoise{}, kegg};
    const Fit fixed =
        Pipeline{Ensemble{Blind{}, kegg, blend}, Ridge{}, NearestCorrelation{}}.run(simulation);
    const Fit listed =
        NamedPipeline{
            EstimatorList{}.add(Blind{}).add(kegg).add(blend), {Ridge{}}, {NearestCorrelation{}}}
            .run(simulation);
    CHECK(fixed.correlation.values == listed.correlation.values);
    CHECK(fixed.stack.weights == listed.stack.weights);
    CHECK(fixed.stack.names == std::vector<std::string>{"blind", "kegg", "snr_kegg"});
    check_valid_correlation(fixed.correlation.values);
}

TEST_CASE("values that are not counts are refused until they are declared") {
    const Matrix dense = to_dense(test::simulated(50, 60, 0.8).matrix());
    const Matrix per_million = dense * (1e6F * dense.colwise().sum().cwiseInverse()).asDiagonal();
    const Counts logs(per_million.array().log1p().matrix());
    CHECK_THROWS_WITH_AS(static_cast<void>(correlate(logs)), doctest::Contains("log-normalised"),
                         InputError);
    CHECK_THROWS_WITH_AS(static_cast<void>(correlate(Counts(per_million))),
                         doctest::Contains("TPM"), InputError);
    CHECK_THROWS_WITH_AS(static_cast<void>(correlate(logs, {{.values = Values::logs}})),
                         doctest::Contains("raw counts"), InputError);
    CHECK(test::largest_gap(test::estimate(Blind{}, logs, {.values = Values::logs}),
                            pearson(to_dense(logs.matrix()))) < 1e-5);
    check_valid_correlation(correlate(Counts(dense * 7.3F)).correlation.values);
}
