#include "scena/estimators/imputed.hpp"

#include <doctest/doctest.h>

#include "scena/estimators/blind.hpp"
#include "scena/imputers/scrmd.hpp"
#include "scena/imputers/wedge.hpp"
#include "scena/pipeline/pipeline.hpp"
#include "scena/stackers/average.hpp"
#include "support/scratch.hpp"
#include "support/typed_cells.hpp"

using namespace scena;

namespace {

/// Changes nothing, so that its estimate must be Pearson's.
template <int total, bool by_rest = false>
struct LeavesZeros {
    static constexpr Scale scale{.total = total};
    static constexpr bool scales_by_depth = by_rest;
    static std::string name() { return "unchanged"; }
    static Imputation impute(const Counts& counts, const Context& /*context*/) {
        return {dense_on_scale(counts, scale), scale};
    }
};

/// Keeps the genes that it is shown, and gives up.
struct RecordingImputer {
    std::vector<std::string>* seen;
    static std::string name() { return "onlooker"; }
    [[nodiscard]] Imputation impute(const Counts& counts, const Context& /*context*/) const {
        *seen = counts.genes().names();
        return {.values = to_dense(counts.matrix()), .converged = false};
    }
};

template <class E>
Matrix estimate_of(const E& estimator, Sample sample) {
    return to_full_matrix(estimator.fit(sample).front(), sample);
}

}  // namespace

TEST_CASE("an imputed estimate is the correlation of the imputer's output") {
    const Counts counts(test::typed_cells(20, 50, 3, 4).counts);
    const Sample sample = prepare_sample(counts, {.normalize = Normalize::none});
    const Wedge wedge{{.rank = 3, .max_rounds = 5}};
    CHECK(
        estimate_of(Imputed{wedge}, sample).isApprox(pearson(wedge.impute(counts).values), 1e-3F));
    CHECK(estimate_of(Imputed{ScRmd{}}, sample)
              .isApprox(pearson(ScRmd{}.impute(counts).values), 1e-4F));
    CHECK_THROWS_AS(estimate_of(Imputed{wedge}, prepare_sample(counts, {.values = Values::logs})),
                    InputError);
}

TEST_CASE("imputers see the depth over all genes, not over the chosen ones") {
    const Counts counts(test::typed_cells(30, 50, 3, 4).counts);
    const Sample sample = prepare_sample(counts, {.max_genes = 5});
    CHECK(estimate_of(Imputed{LeavesZeros<0>{}}, sample)
              .isApprox(estimate_of(Blind{}, sample), 1e-4F));
    const Indices genes = sample.genes().positions_in(counts.genes());
    const Matrix expected =
        pearson(dense_on_scale(counts, {.total = 1000})(genes, Eigen::indexing::all));
    CHECK(estimate_of(Imputed{LeavesZeros<1000, true>{}}, sample).isApprox(expected, 1e-4F));
    CHECK(estimate_of(Imputed{LeavesZeros<1000>{}}, sample).isApprox(expected, 1e-4F));
}

TEST_CASE("a user's imputer sees the chosen genes by name, and its failure to converge is told") {
    const Counts counts(GeneIndex(numbered_names("CD", 30)), numbered_names("c", 50),
                        to_sparse(test::typed_cells(30, 50, 3, 4).counts));
    test::Notes notes;
    Sample sample = prepare_sample(counts, {.max_genes = 5}, notes.context);
    std::vector<std::string> seen;
    const Fit fit = Pipeline{Imputed{RecordingImputer{&seen}}, Average{}}.run(sample);
    CHECK(seen == fit.correlation.genes.names());
    CHECK(contains(notes.text, "onlooker stopped at its limit"));
}
