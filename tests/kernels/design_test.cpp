#include "scena/kernels/design.hpp"

#include <doctest/doctest.h>

using namespace scena;

TEST_CASE("no term of a covariate rests on a few cells of extreme depth") {
    constexpr Index cells = 1000;
    VectorD log_depth = VectorD::LinSpaced(cells, -0.5, 0.5);
    log_depth.head(2).setConstant(-3);
    log_depth.tail(2).setConstant(3);
    Covariate coin{"coin", 2, Indices(cells), std::vector<float>(cells, 1)};
    for (Index c = 0; c < cells; ++c) coin.level[c] = c % 2;

    const Design design(log_depth, 8, {coin}, {});
    const MatrixD& basis = design.covariate_basis();
    const VectorD leverage = tabulate<double>(cells, [&](Index c) {
        const auto [terms, weights] = design.cell(c);
        VectorD index = VectorD::Zero(basis.cols());
        for (std::size_t i = 0; i < terms.size(); ++i)
            index += weights[i] * basis.row(terms[i]).transpose();
        return index.squaredNorm();
    });
    CHECK(leverage.sum() == doctest::Approx(static_cast<double>(basis.cols())).epsilon(1e-4));
    CHECK(leverage.maxCoeff() < 0.02);
}
