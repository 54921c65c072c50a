#include "scena/compare/plan.hpp"

#include <doctest/doctest.h>

#include "scena/compare/regression.hpp"

using namespace scena;

namespace {

struct PlannedSample {
    std::string donor;
    std::string condition;
    Index cells = 30;
};

ComparisonDesign design_of_samples(const std::vector<PlannedSample>& samples) {
    ComparisonDesign design{{"state", {}}, {"donor", {}}};
    for (const auto& [donor, condition, cells] : samples) {
        design.condition.values.insert(design.condition.values.end(), cells, condition);
        design.replicates.values.insert(design.replicates.values.end(), cells, donor);
    }
    return design;
}

Covariate covariate_of_samples(const std::vector<std::string>& values, CovariateKind kind) {
    CellColumn column{"batch", {}};
    for (const auto& value : values) column.values.insert(column.values.end(), 30, value);
    return make_covariate(column, {}, kind);
}

/// The difference, and its variance from the scatter.
std::pair<double, double> regress_samples(const Contrast& contrast, const std::vector<double>& y) {
    const auto fit =
        SampleRegression(contrast, 100, {}).fit(tabulate<double>(contrast.size(), [&](Index s) {
            return y[s];
        }));
    return {fit.difference, fit.scatter};
}

const std::vector<PlannedSample> three_a_side{{"a", "Ctrl"}, {"b", "Ctrl"}, {"c", "Ctrl"},
                                              {"d", "AD"},   {"e", "AD"},   {"f", "AD"}};

}  // namespace

TEST_CASE("equal samples give Welch's difference and variance") {
    const Contrast contrast = plan_comparison(design_of_samples(three_a_side)).contrasts.at(0);
    CHECK(contrast.reference == "Ctrl");
    const auto [difference, variance] = regress_samples(contrast, {1, 2, 3, 2, 5, 8});
    CHECK(difference == doctest::Approx(3));
    CHECK(variance == doctest::Approx(1.0 / 3 + 9.0 / 3));
    CHECK(SampleRegression(contrast, 100, {}).degrees_of_freedom == doctest::Approx(4));
}

TEST_CASE("donors in both conditions give the paired t-test") {
    const auto design = design_of_samples(
        {{"a", "ctrl"}, {"a", "stim"}, {"b", "ctrl"}, {"b", "stim"}, {"c", "ctrl"}, {"c", "stim"}});
    const Contrast contrast = plan_comparison(design).contrasts.at(0);
    const auto [difference, variance] = regress_samples(contrast, {10, 11, 50, 52, -30, -24});
    CHECK(difference == doctest::Approx(3));
    CHECK(variance == doctest::Approx(7.0 / 3));
    CHECK(SampleRegression(contrast, 100, {}).degrees_of_freedom == doctest::Approx(2));
}

TEST_CASE("a covariate of the donors is adjusted for, or refused if it tells the condition") {
    const auto design = design_of_samples(three_a_side);
    const auto age =
        covariate_of_samples({"20", "30", "50", "40", "60", "70"}, CovariateKind::number);
    const auto [difference, variance] =
        regress_samples(plan_comparison(design, {age}).contrasts.at(0), {2, 3, 5, 4.5, 6.5, 7.5});
    CHECK(difference == doctest::Approx(0.5));
    CHECK(variance < 1e-9);
    const auto batch =
        covariate_of_samples({"x", "x", "y", "z", "z", "z"}, CovariateKind::category);
    CHECK_THROWS_WITH_AS(static_cast<void>(plan_comparison(design, {batch})),
                         doctest::Contains("confounded with the covariate 'batch'"),
                         UntestableDesign);
}

TEST_CASE("a trait's difference is its line from the smallest value to the largest") {
    const auto design =
        design_of_samples({{"a", "10"}, {"b", "2"}, {"c", "4", 200}, {"d", "7"}, {"e", "5"}});
    const Contrast contrast = plan_comparison(design).contrasts.at(0);
    CHECK(contrast.span == 8);
    CHECK(regress_samples(contrast, {5, 1, 2, 3.5, 2.5}).first == doctest::Approx(4));
}

TEST_CASE("small samples are set aside, and one replicate is refused") {
    auto samples = three_a_side;
    samples[5].cells = 19;
    samples.push_back({"g", "", 25});
    const ComparisonPlan plan = plan_comparison(design_of_samples(samples));
    CHECK(plan.too_small.at(0).donor == "f");
    CHECK(plan.unlabelled.size() == 25);
    CHECK(plan.contrasts.at(0).size() == 5);
    samples[4].cells = 5;
    CHECK_THROWS_WITH_AS(static_cast<void>(plan_comparison(design_of_samples(samples))),
                         doctest::Contains("'AD' has one replicate"), UntestableDesign);
}

TEST_CASE("a donor's influence is the change of the difference when it is left out") {
    const Contrast contrast = plan_comparison(design_of_samples(three_a_side)).contrasts.at(0);
    const VectorD values{{1, 2, 3, 2, 4, 12}};
    CHECK(SampleRegression(contrast, 100, {}).fit(values).influence[5] == doctest::Approx(6 - 3));
}

TEST_CASE("the labels of a demultiplexer are not replicates") {
    auto samples = three_a_side;
    for (const char* label : {"doublet", "unassigned", "Negative", "a+d"})
        samples.insert(samples.end(), {{label, "Ctrl"}, {label, "AD"}});
    const ComparisonPlan plan = plan_comparison(design_of_samples(samples));
    CHECK(plan.contrasts.at(0).size() == 6);
    CHECK(plan.unlabelled.size() == 8 * 30);
    const auto by_status = design_of_samples(
        {{"a", "negative"}, {"b", "negative"}, {"c", "positive"}, {"d", "positive"}});
    CHECK(plan_comparison(by_status).contrasts.at(0).size() == 4);
}

TEST_CASE("labels that differ in letter case are merged, except genotypes") {
    const auto paired =
        design_of_samples({{"P1", "ctrl"}, {"p1", "stim"}, {"P2", "Ctrl"}, {"P2 ", "stim"}});
    CHECK(plan_comparison(paired).contrasts.at(0).paired_donors() == 2);
    const auto genotypes = design_of_samples({{"a", "Aa"}, {"b", "Aa"}, {"c", "aa"}, {"d", "aa"}});
    CHECK(plan_comparison(genotypes).contrasts.at(0).condition == "aa");
}

TEST_CASE("percentages are numbers, and a placeholder does not make a trait categorical") {
    auto design = design_of_samples(
        {{"a", "10%"}, {"b", "2%"}, {"c", "5.2%"}, {"d", "7%"}, {"e", "5%"}, {"f", "unknown"}});
    design.condition.levels = encode_labels(design.condition.values).levels;
    const ComparisonPlan plan = plan_comparison(design);
    CHECK(plan.contrasts.at(0).span == 8);
    CHECK(plan.unlabelled.size() == 30);
    const Covariate share = covariate_of_samples({"5.2%", "1%", "3.1%"}, CovariateKind::detect);
    CHECK(share.levels == 1);
    CHECK(share.value.front() == doctest::Approx(std::sqrt(1.5)));
}
