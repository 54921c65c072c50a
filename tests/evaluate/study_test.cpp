#include "scena/evaluate/study.hpp"

#include <doctest/doctest.h>

#include "scena/stackers/average.hpp"
#include "support/typed_cells.hpp"

using namespace scena;

TEST_CASE("the study gives full marks to the truth, and fewer to Pearson") {
    const auto data = test::typed_cells(40, 60, 3, 3);
    const Counts counts(data.counts);
    const Counts reference = collect(Subset(counts, select_reference(counts)));
    const Matrix truth = pearson(to_dense(reference.matrix()).array().log1p());
    const StudyMethod oracle{"oracle",
                             [&](Sample& sample) { return Fit{{sample.genes(), truth}, {}, {}}; }};
    const StudyOptions options{.repeats = 2,
                               .normalize = Normalize::none,
                               .variance_shares = {0.5},
                               .edge_counts = {8, 5000},
                               .single_estimates = EstimatorList{}.add(Blind{})};
    const Study study =
        evaluate(counts, data.types,
                 {oracle, study_method("pearson", Pipeline{Blind{}, Average{}})}, options);

    CHECK(study.zeros ==
          doctest::Approx((data.counts.array() == 0).cast<double>().mean()).epsilon(0.03));
    CHECK(study.edge_counts == Indices{8});
    CHECK(study.truth.default_ari == 1);
    const MethodScores& perfect = study.methods[0];
    const MethodScores& plain = study.methods[1];
    CHECK(perfect.mse < 1e-10);
    CHECK(perfect.f1[0] == 1);
    CHECK(plain.lowest_mse > 1e-3);
    CHECK(plain.mse == doctest::Approx((plain.lowest_mse + plain.highest_mse) / 2));
    CHECK(plain.lowest_mse < plain.highest_mse);
    CHECK(study.single_estimates[0].mse == doctest::Approx(plain.mse));
    CHECK(study.single_estimates[0].cmd == doctest::Approx(plain.cmd));
    CHECK_THROWS_AS((void)evaluate(counts, {0, 1}, {oracle}), InputError);
}
