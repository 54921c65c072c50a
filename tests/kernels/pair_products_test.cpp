#include "scena/kernels/pair_products.hpp"

#include <doctest/doctest.h>

#include <barrier>
#include <thread>

#include "scena/core/statistics.hpp"
#include "scena/estimators/blind.hpp"
#include "scena/estimators/pairwise.hpp"
#include "scena/pipeline/correlate.hpp"
#include "support/samples.hpp"

using namespace scena;

TEST_CASE(
    "the sparse, the dense and the sorted route give the products of the written-out feature") {
    const Counts counts = test::simulated(330, 1100, 0.1);
    const Sample sample = test::full_sample(counts);
    const auto design = sample.design(5);
    auto measured = measure(counts, {sample.log_values()}, design, {});
    measured.features[0].regress_out(design->covariate_basis(), {});
    measured.features[0].baseline.row(2).array() += 0.3;
    const auto feature = std::make_shared<const Feature>(measured.features[0]);
    Matrix dense;
    FeatureExpander(*feature).fill(counts.matrix(), {0, 1100}, dense);
    const Matrix requested = gram(dense, {});
    CHECK(measured.inner(0, 0, {}).cast<float>().isApprox(requested.diagonal(), 1e-5F));
    // So dense that the first strip goes through BLAS, and the second does not.
    const VectorD detected = sample.totals().gene_detected;
    const auto sorted = KernelPlan::sorted(detected * (0.301 / quantile(detected, 0.6)));
    REQUIRE(sorted.dense == 256);
    for (const auto& route : {KernelPlan::plain(330, 0), KernelPlan::plain(330, 1), sorted}) {
        const PairProduct requested_values{feature, feature};
        sum_pair_products(counts, {requested_values}, {0, 330}, route, {.threads = 2});
        CHECK(requested_values.table->reordered(route.order, route.positions(), {})
                  .times(Matrix::Identity(330, 330), {})
                  .isApprox(requested, 1e-5F));
    }
}

TEST_CASE("three features have the inner products of their written-out forms") {
    const Counts counts = test::simulated(20, 90, 0.4);
    const Sample sample = test::full_sample(counts);
    const auto design = sample.design(4);
    auto measured =
        measure(counts, {sample.log_values(), count_feature(), sample.log_values(7)}, design, {});
    std::array<Matrix, 3> dense;
    for (Index i = 0; i < 3; ++i) {
        measured.features[i].regress_out(design->full_basis({}), {});
        FeatureExpander(measured.features[i]).fill(counts.matrix(), {0, 90}, dense[i]);
        for (Index j = 0; j <= i; ++j)
            CHECK(measured.inner(i, j, {}).cast<float>().isApprox(
                dense[i].cwiseProduct(dense[j]).rowwise().sum(), 1e-4F));
    }
}

TEST_CASE("panels under a tight budget give the result of one pass") {
    const Counts counts = test::simulated(800, 40, 0.5);
    int passes = 0;
    const auto count_passes = [&](const Progress& progress) {
        passes += static_cast<int>(progress.stage == "pair moments" && progress.fraction == 0);
    };
    const Matrix tight = test::estimate(
        Pairwise{}, counts, {}, {.threads = 1, .memory = 10'000'000, .on_progress = count_passes});
    CHECK(passes > 1);
    CHECK(tight == test::estimate(Pairwise{}, counts, {}, {.threads = 1}));
    CHECK_THROWS_WITH_AS(
        test::estimate(Pairwise{}, counts, {}, {.threads = 1, .memory = 5'000'000}),
        doctest::Contains("genes would fit"), MemoryError);
}

TEST_CASE("estimates can be filled in any order, of any samples, any number of times") {
    const std::array counts{test::simulated(600, 50, 0.5, 1), test::simulated(600, 70, 0.5, 2)};
    for (const std::size_t memory : {std::size_t{0}, std::size_t{5'000'000}}) {
        const Context context{.threads = 1, .memory = memory};
        Sample first = test::full_sample(counts[0], {}, context);
        Sample second = test::full_sample(counts[1], {}, context);
        const Estimates both{Blind::fit(first).front(), Pairwise{}.fit(second).front()};
        const std::array requested{to_full_matrix(both[0], first), to_full_matrix(both[1], second)};
        CHECK(to_full_matrix(both[1], second) == requested[1]);
        const auto check_tile = [&](Tile tile, int) {
            if (tile.rows == tile.columns) return;
            Matrix values(tile.rows.size, tile.columns.size);
            for (std::size_t i = 0; i < 2; ++i) {
                both[i].fill(tile, values);
                CHECK(values == requested[i].block(tile.rows.first, tile.columns.first,
                                                   values.rows(), values.cols()));
            }
        };
        for_each_tile(both, first, 0, "both", check_tile);
        for_each_tile({both[0]}, first, 0, "one is not announced", check_tile);
        check_tile({{256, 256}, {512, 88}}, 0);
    }
}

namespace {

/// Two threads in the place of two processes.
struct ThreadPair {
    struct Shared {
        std::barrier<> meet{2};
        std::array<void*, 2> values{};
    };
    int own;
    Shared* shared;

    [[nodiscard]] int rank() const { return own; }
    [[nodiscard]] static int ranks() { return 2; }

    template <class T>
    void sum(std::span<T> values) const {
        shared->values[own] = values.data();
        shared->meet.arrive_and_wait();
        if (own == 0) {
            T* other = static_cast<T*>(shared->values[1]);
            for (std::size_t i = 0; i < values.size(); ++i) other[i] = values[i] += other[i];
        }
        shared->meet.arrive_and_wait();
    }
};

}  // namespace

TEST_CASE("two ranks that share the cells give the result of one") {
    const Counts counts = test::simulated(80, 700, 0.3);
    const BlasThreads serial(1);
    ThreadPair::Shared shared;
    std::array<Matrix, 2> results;
    const auto run = [&](int rank) {
        results[rank] = correlate(counts, {}, {.threads = 1, .team = ThreadPair{rank, &shared}})
                            .correlation.values;
    };
    std::thread other(run, 1);
    run(0);
    other.join();
    CHECK(results[0] == results[1]);
    CHECK(test::largest_gap(results[0], correlate(counts).correlation.values) < 1e-3);
}
