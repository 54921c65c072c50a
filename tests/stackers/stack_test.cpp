#include <doctest/doctest.h>

#include "scena/stackers/normal_equations.hpp"
#include "scena/stackers/ridge_regression.hpp"
#include "support/samples.hpp"

using namespace scena;

TEST_CASE("the ridge over tiles recovers planted weights, under both links") {
    const Counts counts = test::simulated(300, 20, 0.5);
    const auto noise = [](Index key) {
        return Matrix(0.1F * normal_matrix(300, 300, Random(1, "members", key)));
    };
    const Matrix sum = (0.7F * noise(0) - 0.2F * noise(1) + 0.1F * noise(3)).array() + 0.05F;
    for (const Link link : {Link::identity, Link::fisher}) {
        const auto member = [&](const Matrix& linked) {
            return matrix_estimate("",
                                   link == Link::fisher ? Matrix(linked.array().tanh()) : linked);
        };
        Sample sample = test::full_sample(counts);
        const auto folds = normal_equations({member(noise(0)), member(noise(1)), member(noise(2)),
                                             member(Matrix::Zero(300, 300)), member(sum)},
                                            sample, {.folds = 10, .link = link}, 0);
        double pairs = 0;
        for (const MatrixD& fold : folds) pairs += fold(0, 0);
        CHECK(pairs == 300 * 299 / 2);
        const RidgeFit tuned = ridge_regression(folds);
        const VectorD planted = (VectorD(5) << 0.05, 0.7, -0.2, 0, 0).finished();
        CHECK((tuned.coefficients - planted).cwiseAbs().maxCoeff() < 0.015);
        // On independent, standardised predictors a penalty of 1 halves each weight.
        CHECK(ridge_regression(folds, 1).coefficients[1] == doctest::Approx(0.35).epsilon(0.005));
    }
}

TEST_CASE("a stack adds on its link's scale") {
    const auto constant = [](float value) {
        return matrix_estimate("", Matrix::Constant(3, 3, value));
    };
    const Stack stack{{constant(0.5F), constant(2)},
                      {.weights = {0.6, 0.1}, .intercept = -0.2, .link = Link::fisher}};
    CHECK(to_full_matrix(stacked_estimate(stack, 3), 3, {})(2, 0) ==
          doctest::Approx(std::tanh(0.6 * std::atanh(0.5) + 0.1 * std::atanh(0.99) - 0.2)));
}
