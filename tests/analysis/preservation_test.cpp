#include <doctest/doctest.h>

#include "scena/analysis/preservation.hpp"
#include "scena/core/random.hpp"
#include "scena/linalg/correlation.hpp"

using namespace scena;

TEST_CASE("a module's preservation does not depend on the order of its genes") {
    constexpr Index size = 12;
    const auto correlations = [](std::uint64_t seed) {
        Matrix values = normal_matrix(100, 400, Random(seed, "test"));
        for (Index g = 1; g < size; ++g)
            values.row(g) += 0.1F * static_cast<float>(g) * values.row(0);
        return pearson(values);
    };
    const Matrix before = correlations(1);
    const Matrix now = correlations(2);
    const auto in_order = [&](const Indices& members) {
        return module_preservation(now, members, all_indices(100), before(members, members));
    };
    const Preservation plain = in_order(all_indices(size));
    const Preservation shuffled = in_order(shuffled_indices(size, Random(3, "test")));
    CHECK(plain.density > 10);
    CHECK(plain.connectivity > 2);
    CHECK(shuffled.density == doctest::Approx(plain.density));
    CHECK(shuffled.connectivity == doctest::Approx(plain.connectivity));
}

TEST_CASE("Zsummary agrees with WGCNA's modulePreservation") {
    // wgcna_preservation.R draws the same data. The expected values are its output with
    // WGCNA 1.72.1.
    std::uint64_t state = 1;
    const auto draw_uniform = [&](Index rows, Index columns) {
        Matrix values(rows, columns);
        for (Index i = 0; i < values.size(); ++i) {
            state = state * 48271 % 2147483647;
            values.data()[i] = static_cast<float>(static_cast<double>(state) / 2147483647);
        }
        return values;
    };
    const auto draw_correlations = [&](float first_strength, float second_strength) {
        const Matrix factors = draw_uniform(200, 2);
        Matrix values = draw_uniform(200, 300);
        for (Index g = 0; g < 60; ++g) {
            values.col(g) += (g < 30 ? first_strength : second_strength) *
                             static_cast<float>(10 + g % 30) / 40 * factors.col(g / 30);
        }
        return pearson(Matrix(values.transpose()));
    };
    const Matrix reference = draw_correlations(1, 1);
    const Matrix other = draw_correlations(0.7F, 0);
    const auto test_module = [&](Index first_gene) {
        Indices members = all_indices(30);
        for (Index& gene : members) gene += first_gene;
        return module_preservation(other, members, all_indices(300), reference(members, members));
    };
    // Both programs estimate the null distribution from at most 100 permutations.
    const Preservation preserved = test_module(0);
    CHECK(preserved.summary == doctest::Approx(19.64).epsilon(0.25));
    CHECK(preserved.density == doctest::Approx(32.26).epsilon(0.25));
    CHECK(preserved.connectivity == doctest::Approx(7.02).epsilon(0.25));
    CHECK(std::abs(test_module(30).summary + 0.74) < 0.5);
}
