#include <doctest/doctest.h>

#include "scena/imputers/imputers.hpp"
#include "scena/io/read_counts.hpp"
#include "scena/io/read_matrix.hpp"
#include "scena/linalg/metrics.hpp"
#include "support/test_data.hpp"
#include "support/typed_cells.hpp"

using namespace scena;

TEST_CASE("SAVER agrees with the original program") {
    const SaverFit fit = Saver{{.fast = false}}.fit(read_counts(test::locate_original("input")));
    CHECK(test::relative_error(fit.estimate,
                               read_matrix(test::locate_original("saver_estimate")).values) < 0.04);
}

TEST_CASE("the imputers agree with the original programs on real counts" *
          doctest::skip(test::lacks_test_data())) {
    const auto file = test::data_file("expected/scrmd.csv.gz");
    REQUIRE(file);
    const Counts counts = read_counts(file->parent_path() / "input.csv");
    const auto original = [&](const std::string& name) {
        return read_matrix(file->parent_path() / (name + ".csv.gz")).values;
    };
    CHECK(test::relative_error(ScRmd{}.impute(counts).values, original("scrmd")) < 1e-4);
    CHECK(test::relative_error(Alra{{.rank = 6}}.impute(counts).values, original("alra_rank6")) <
          0.01);
    CHECK(test::relative_error(DrImpute{}.impute(counts).values, original("drimpute")) < 0.05);
    CHECK(correlation_matrix_distance(gram(correlation_factor(Prime{}, counts), {}),
                                      pearson(original("prime").array().log1p())) < 0.05);

    const Saver saver{{.fast = false}};
    const SaverFit fit = saver.fit(counts);
    CHECK(test::relative_error(fit.estimate, original("saver_estimate")) < 0.04);
    CHECK((gram(correlation_factor(saver, counts), {}) - original("saver_cor")).norm() / 240 <
          0.04);
    // With other folds, the original's own standard errors are 14% to 17% from these, and its
    // typical entry 4% to 5%.
    const Matrix errors = original("saver_se");
    CHECK(test::relative_error(fit.standard_error, errors) < 0.2);
    CHECK(median((fit.standard_error.array() / errors.array() - 1).abs().eval().reshaped()) < 0.06);
}
