#include "scena/compare/comparison.hpp"

#include <doctest/doctest.h>

#include "scena/compare/moderation.hpp"
#include "scena/compare/pair_differences.hpp"
#include "scena/pipeline/prepare.hpp"
#include "scena/simulate/donor_simulation.hpp"

using namespace scena;

namespace {

struct ComparedDonors {
    Matrix truth;
    ContrastResult result;
};

ComparedDonors compare_donors(const DonorOptions& options, const Context& context = {}) {
    const DonorSimulation simulation({.genes = 120, .cells = 500 * options.donors, .density = 0.6},
                                     options, context);
    const auto columns = simulation.columns();
    const Sample sample = prepare_sample(simulation, {}, context);
    return {simulation.true_difference(),
            compare(sample, {columns[2], columns[1]}, {.module_cells = 0}).contrasts.at(0)};
}

}  // namespace

TEST_CASE("means that change tenfold change no correlation") {
    for (const bool paired : {false, true}) {
        const auto result =
            compare_donors({.donors = 5, .paired = paired, .rewired = 0, .shifted = 0.33}).result;
        REQUIRE(result.pairs.size() == 120 * 119 / 2);
        const auto share = [&](double level) {
            return sum_of(result.tested_pairs, [&](Index i) { return result.pairs[i].p < level; }) /
                   static_cast<double>(result.tested_pairs);
        };
        CHECK(std::abs(share(0.05) - 0.05) < 0.02);
        CHECK(std::abs(share(0.5) - 0.5) < 0.05);
        CHECK(result.changed_pairs <= 2);
    }
}

TEST_CASE("rewired genes are found, with their sizes and few false pairs") {
    double called = 0;
    double wrong = 0;
    double planted = 0;
    double found = 0;
    double covered = 0;
    for (const std::uint64_t seed : {1U, 2U, 3U, 4U, 5U}) {
        const auto [truth, result] = compare_donors({.donors = 8}, {.seed = seed});
        called += static_cast<double>(result.changed_pairs);
        for (const PairChange& pair : result.pairs) {
            const float expected = truth(pair.a, pair.b);
            if (expected == 0 && pair.fdr <= 0.05) ++wrong;
            if (std::abs(expected) < 0.3) continue;
            ++planted;
            if (pair.fdr <= 0.05) ++found;
            if (pair.low <= expected && expected <= pair.high) ++covered;
        }
        const GeneChange& first = result.genes.front();
        CHECK((truth.col(first.gene).array() != 0).count() > 10);
        CHECK(first.fdr < 1e-3);
    }
    CHECK(wrong / called <= 0.06);
    CHECK(found / planted > 0.6);
    CHECK(covered / planted > 0.9);
}

TEST_CASE("a comparison does not depend on the threads") {
    const auto one = compare_donors({.donors = 3}, {.threads = 1}).result;
    const auto three = compare_donors({.donors = 3}, {.threads = 3}).result;
    CHECK(one.changed_pairs == three.changed_pairs);
    CHECK(one.pairs[0].difference() == doctest::Approx(three.pairs[0].difference()).epsilon(1e-4));
}

TEST_CASE("a simulation of donors is the same however it is read") {
    const DonorSimulation simulation({.genes = 20, .cells = 90, .density = 0.5}, {.conditions = 3});
    SparseCells full;
    SparseCells part;
    simulation.read({0, 90}, full);
    simulation.read({31, 40}, part);
    CHECK(to_dense(part) == to_dense(full).middleCols(31, 40));
    CHECK(encode_labels(simulation.columns()[1].values).levels.size() == 12);
}

TEST_CASE("each pair has one index") {
    const PairOrder order{7};
    for (Index a = 0, index = 0; a < 7; ++a) {
        for (Index b = a + 1; b < 7; ++b, ++index) {
            CHECK(order.at(a, b) == index);
            CHECK(order.genes_of(index) == std::pair{a, b});
        }
    }
}

TEST_CASE("the prior of variances is recovered from their draws") {
    Random random(1, "variances");
    const auto mean_square = [&](Index degrees_of_freedom) {
        return sum_of(degrees_of_freedom, [&](Index) { return squared(random.normal()); }) /
               static_cast<double>(degrees_of_freedom);
    };
    LogVariances variances;
    for (int i = 0; i < 20'000; ++i) {
        const double truth = 2 / mean_square(6);
        variances.add(truth * mean_square(4));
    }
    const VariancePrior prior = variances.prior(4, 200);
    CHECK(prior.scale == doctest::Approx(2).epsilon(0.03));
    CHECK(prior.degrees_of_freedom == doctest::Approx(6).epsilon(0.1));
}
