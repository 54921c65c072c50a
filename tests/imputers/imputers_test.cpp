#include <doctest/doctest.h>

#include "scena/imputers/imputers.hpp"
#include "scena/imputers/poisson_lasso.hpp"
#include "scena/imputers/prime_walk.hpp"
#include "scena/imputers/saver_prior.hpp"
#include "support/typed_cells.hpp"

using namespace scena;

namespace {

template <class Check>
void check_each_imputer(const Check& check) {
    const auto named = [&](const auto& imputer) {
        INFO(imputer.name());
        check(imputer);
    };
    named(Wedge{{.rank = 3, .max_rounds = 10}});
    named(Alra{{.rank = 3}});
    named(ScRmd{});
    named(DrImpute{{.starts = 2}});
    named(Prime{});
    named(Saver{});
}

}  // namespace

TEST_CASE("every imputer brings dropped values back towards the truth, on any number of threads") {
    const Matrix full = test::typed_cells(30, 90, 3, 30).counts;
    const Matrix probability_value = normal_matrix(30, 90, Random(1, "dropouts"));
    const Counts counts(Matrix((probability_value.array() > 1.3F).select(0, full)));
    const auto dropped = (probability_value.array() > 1.3F).cast<float>();
    check_each_imputer([&](const auto& imputer) {
        const Imputation result = imputer.impute(counts, {.threads = 1});
        const Matrix truth = dense_on_scale(Counts(full), result.scale);
        CHECK(((result.values - truth).array() * dropped).matrix().norm() <
              (truth.array() * dropped).matrix().norm());
        CHECK(result.values.minCoeff() >= 0);
        CHECK(imputer.impute(counts, {.threads = 3}).values.isApprox(result.values, 1e-4F));
    });
}

TEST_CASE("degenerate counts give finite values or a clear error") {
    Matrix awkward = test::typed_cells(12, 9, 2).counts;
    awkward.row(1).setZero();
    awkward.row(2).setConstant(3);
    awkward.row(3).setZero()(0) = 1;
    awkward.col(4).setZero();
    awkward.col(6) = awkward.col(5);
    check_each_imputer([&](const auto& imputer) {
        for (const Matrix& dense :
             {awkward, Matrix(Matrix::Ones(4, 3)), Matrix(Matrix::Identity(3, 3))}) {
            const Matrix values = imputer.impute(Counts(dense)).values;
            CHECK(values.rows() == dense.rows());
            CHECK(values.cols() == dense.cols());
            CHECK(values.allFinite());
            CHECK(correlation_factor(imputer, Counts(dense)).allFinite());
        }
        CHECK(imputer.impute(Counts(awkward)).values.row(1).isZero());
        CHECK_THROWS_AS((void)imputer.impute(Counts(Matrix::Zero(5, 5))), InputError);
        CHECK_THROWS_AS((void)imputer.impute(Counts(Matrix::Ones(5, 2))), InputError);
        CHECK_THROWS_AS((void)imputer.impute(Counts(awkward), {.memory = 100}), MemoryError);
    });
    CHECK_THROWS_AS((void)Alra{{.rank = 10}}.impute(Counts(awkward)), InputError);
    CHECK_THROWS_AS((void)Alra{}.impute(Counts(awkward)), InputError);
}

TEST_CASE("scRMD shrinks a lone singular value") {
    Matrix counts = test::typed_cells(30, 40, 1, 20).counts;
    counts(0, 0) = 0;
    const Imputation result = ScRmd{{.tolerance = 1e-5}}.impute(Counts(counts));
    REQUIRE(result.rank == 1);
    const Matrix logs = counts.array().log1p();
    const float deviation = std::sqrt((logs.array() - logs.mean()).square().mean());
    const float kept = 1 - (std::sqrt(30.0F) + std::sqrt(40.0F)) * deviation / logs.norm();
    CHECK(result.values(0, 0) == doctest::Approx(kept * logs.row(0).mean()).epsilon(0.02));
}

TEST_CASE("ALRA finds the number of cell types as its rank") {
    CHECK(Alra{}.impute(Counts(test::typed_cells(40, 300, 4, 5).counts)).rank == 4);
    CHECK(Alra{}.impute(Counts(test::typed_cells(20, 20, 2, 5).means)).rank == 2);
}

TEST_CASE("the Poisson lasso meets its optimality conditions") {
    const Matrix predictors = normal_matrix(80, 25, Random(1, "lasso"));
    const Vector response = (predictors.col(0) - 0.5F * predictors.col(3)).array().exp().round();
    PoissonLasso<> fit(predictors, response, Vector::Ones(80), 3);
    const std::vector fits{&fit};
    PoissonLasso<>::start(fits, {});
    for (int step = 0; step < 10; ++step) {
        PoissonLasso<>::advance(fits, std::vector{0.8F * fit.penalty()}, {});
    }
    const Vector residual = (response - fit.mean().matrix()) / 80;
    Vector slopes = product(predictors.transpose(), residual, {}).cwiseAbs() / fit.penalty();
    CHECK(std::abs(residual.sum()) < 1e-2F);
    CHECK(slopes[3] > 1.1F);
    slopes[3] = 0;
    CHECK(slopes.maxCoeff() == doctest::Approx(1).epsilon(0.03));
    CHECK((slopes.array() > 0.93F).count() >= fit.active_count());
    CHECK(fit.active_count() > 0);
}

TEST_CASE("SAVER's prior recovers a known dispersion") {
    const Index cells = 3000;
    const Vector means = 8 * normal_matrix(cells, 1, Random(1, "means")).array().exp();
    Random random(1, "prior");
    const Vector counts = means.unaryExpr([&](float mean) {
        double gamma = 0;  // of shape 4 and mean 1
        for (int k = 0; k < 4; ++k) gamma -= std::log(1 - random.uniform()) / 4;
        return static_cast<float>(boost::random::poisson_distribution<>(mean * gamma)(random));
    });
    const Eigen::ArrayXd shape = detail::SaverPrior(counts, Vector::Ones(cells), means).rate() *
                                 means.cast<double>().array();
    CHECK(shape.minCoeff() == doctest::Approx(4).epsilon(0.1));
    CHECK(shape.maxCoeff() == doctest::Approx(shape.minCoeff()));
}

TEST_CASE("variable genes are those above the trend of variance on mean") {
    Matrix counts = test::typed_cells(200, 60, 1, 10).counts;
    for (const Index gene : {7, 90, 151}) counts.row(gene).head(30) *= 5;
    CHECK(variable_genes(counts, 3) == Indices{7, 90, 151});
    const Eigen::ArrayXd x = Eigen::ArrayXd::LinSpaced(81, -2, 2);
    CHECK((detail::loess<double>(x, x.square(), 0.3) - x.square()).abs().maxCoeff() < 0.003);
}

TEST_CASE("PRIME's walk is the sixth power, also through a basis, and stays within reach") {
    constexpr Index cells = 200;
    // Two islands, on each of which near cells are linked.
    const Matrix links = tabulate(cells, cells, [](Index a, Index b) {
        return a % 2 == b % 2 ? std::exp(-squared(static_cast<double>(a - b) / 30)) : 0;
    });
    const auto to_probabilities = [](const Matrix& weights) -> Matrix {
        return weights * weights.colwise().sum().cwiseInverse().asDiagonal();
    };
    const Matrix step = to_probabilities(links);
    Matrix requested = step;
    for (int steps = 1; steps < 6; ++steps) requested = product(step, requested, {});
    for (const Index rank : {cells, Index{24}}) {
        const Matrix found = to_probabilities(detail::compute_six_step_walk(links, {}, rank));
        CHECK(test::relative_error(found, requested) < 1e-3);
        CHECK(((found.array() > 0) <= (requested.array() > 0)).all());
    }
}
