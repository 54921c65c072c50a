#include "scena/imputers/wedge.hpp"

#include <doctest/doctest.h>

#include "scena/core/cache_lines.hpp"
#include "support/typed_cells.hpp"

using namespace scena;

namespace {

/// The weighted residuals of WEDGE's objective, by the plain dense formula.
struct DenseWedge {
    Matrix weighted_residual;
    double objective;

    DenseWedge(const Counts& counts, const WedgeFit& fit) {
        const Matrix a = dense_on_scale(counts, Wedge::scale);
        const Matrix residual = product(fit.gene_factors, fit.cell_factors, {}) - a;
        const auto zero_weight = static_cast<float>(fit.lambda * fit.lambda);
        weighted_residual = (a.array() > 0).select(residual, zero_weight * residual);
        objective = weighted_residual.cwiseProduct(residual).sum() / a.squaredNorm();
    }
};

/// How far a non-negative factor is from the optimality conditions.
float optimality_gap(const Matrix& factor, const Matrix& gradient) {
    return (factor.array() > 0).select(gradient, gradient.cwiseMin(0)).matrix().norm();
}

}  // namespace

TEST_CASE("WEDGE reaches a stationary point of the stated objective") {
    const Counts counts(test::typed_cells(40, 70, 3).counts);
    for (const Index rank : {3, 18}) {
        const WedgeFit fit = Wedge{{.rank = rank, .lambda = 0.3, .max_rounds = 40}}.fit(counts);
        const DenseWedge dense(counts, fit);
        CHECK(fit.objective == doctest::Approx(dense.objective).epsilon(1e-5));
        CHECK(fit.gene_factors.minCoeff() >= 0);
        CHECK(fit.cell_factors.minCoeff() >= 0);
        const Matrix gradient = product(dense.weighted_residual, fit.cell_factors.transpose(), {});
        CHECK(optimality_gap(fit.gene_factors, gradient) <
              0.01F * dense.weighted_residual.norm() * fit.cell_factors.norm());
    }
}

TEST_CASE("new cells get the exact non-negative least-squares factors") {
    const Matrix all = test::typed_cells(40, 90, 3).counts;
    WedgeFit fit = Wedge{{.rank = 4, .max_rounds = 10}}.fit(Counts(all.leftCols(60)));
    const Counts fresh(all.rightCols(30));
    fit.cell_factors = Wedge::project(fit, fresh);
    const DenseWedge dense(fresh, fit);
    const Matrix gradient = product(fit.gene_factors.transpose(), dense.weighted_residual, {});
    CHECK(optimality_gap(fit.cell_factors, gradient) <
          1e-3F * dense.weighted_residual.norm() * fit.gene_factors.norm());
    CHECK_THROWS_AS((void)Wedge::project(fit, Counts(all.topRows(5))), InputError);
}

TEST_CASE("WEDGE's correlations come from the factors alone") {
    const Counts counts(test::typed_cells(30, 50, 3).counts);
    const Wedge wedge{{.rank = 4, .max_rounds = 10}};
    CHECK(gram(correlation_factor(wedge, counts), {})
              .isApprox(pearson(wedge.impute(counts).values), 1e-3F));
}

TEST_CASE("WEDGE gives the same factors from several batches, held or streamed") {
    const Counts counts(test::typed_cells(4, 33'000, 2).counts);
    const Wedge wedge{{.rank = 2, .max_rounds = 2, .start_cells = 2500}};
    const WedgeFit held = wedge.fit(counts, {.threads = 1});
    CHECK(held.objective == doctest::Approx(DenseWedge(counts, held).objective).epsilon(1e-4));
    int loads = 0;
    const auto count_loads = [&](const Progress& progress) {
        loads += static_cast<int>(progress.stage == "loading" && progress.fraction == 0);
    };
    const auto tight =
        static_cast<std::size_t>(4.1e6 + bytes_of(2 * detail::pad_to_cache_lines(2) + 32, 33'500));
    const WedgeFit streamed =
        wedge.fit(counts, {.threads = 3, .memory = tight, .on_progress = count_loads});
    CHECK(loads == 1);  // the first sample alone
    CHECK(streamed.cell_factors == held.cell_factors);
}

TEST_CASE("WEDGE's rank and lambda follow the paper's rules") {
    Vector values = Vector::LinSpaced(50, 1.5F, 1);
    CHECK(wedge_rank(values, 5000) == 50);
    values.head(2) *= 2;
    CHECK(wedge_rank(values, 5000) == 15);
    values.head(6) *= 2;
    CHECK(wedge_rank(values, 5000) == 30);
    CHECK(wedge_rank(values, 200) == 10);
    CHECK(wedge_rank(values, 5) == 1);

    const Wedge automatic{{.lambda = std::nullopt, .max_rounds = 1}};
    const Matrix deep = test::typed_cells(20, 30, 2).counts;
    CHECK(automatic.fit(Counts(deep)).lambda ==
          doctest::Approx((deep.array() > 0).cast<double>().mean()));
    CHECK(automatic.fit(Counts(test::typed_cells(20, 30, 2, 0.1F).counts)).lambda == 0.15);
    CHECK_THROWS_AS((void)Wedge{{.lambda = 2}}.fit(Counts(deep)), InputError);
    CHECK_THROWS_AS((void)Wedge{{.rank = 21}}.fit(Counts(deep)), InputError);
}
