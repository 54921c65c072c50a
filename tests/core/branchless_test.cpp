#include "scena/core/branchless.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <vector>

#include "scena/core/dispatch.hpp"

using namespace scena;

TEST_CASE("the branchless functions are the standard ones, in vectors and in the tail") {
    std::vector<float> points;
    for (int step = -1000; step <= 1000; ++step)
        points.push_back(std::pow(1.03F, static_cast<float>(step)));
    const auto largest_error = [&](const auto& ours, double (*exact)(double)) {
        std::vector<float> found = points;
        detail::fill_vectorized(found.data(), std::ssize(found),
                                [&](Index i) { return ours(found[i]); });
        double largest = 0;
        for (std::size_t i = 0; i < points.size(); ++i) {
            const double requested = exact(points[i]);
            largest =
                std::max(largest, std::abs(found[i] - requested) / (std::abs(requested) + 1e-30));
        }
        return largest;
    };
    namespace branchless = detail::branchless;
    CHECK(largest_error([](float x) { return branchless::log(x); }, std::log) < 4e-7);
    CHECK(largest_error([](float x) { return branchless::log1p(x); }, std::log1p) < 4e-7);
    CHECK(largest_error([](float x) { return branchless::sqrt(x); }, std::sqrt) < 4e-7);
    CHECK(branchless::sqrt(0) == 0);
    CHECK(branchless::log1p(0) == 0);
}
