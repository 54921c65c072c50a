#include <doctest/doctest.h>

#include <atomic>

#include "scena/core/memory.hpp"
#include "scena/core/parallel.hpp"
#include "scena/core/random.hpp"
#include "scena/core/stage.hpp"
#include "scena/core/statistics.hpp"

using namespace scena;

TEST_CASE("quantiles are R's type 7") {
    const std::vector<double> values{7, 1, 4, 10};
    CHECK(quantile(values, 0) == 1);
    CHECK(quantile(values, 0.25) == 3.25);
    CHECK(median(values) == 5.5);
    CHECK(quantile(values, 1) == 10);
    CHECK(largest_positions(values, 2) == Indices{0, 3});
}

TEST_CASE("a parallel loop runs each task once, does not nest, and passes on an exception") {
    const Context context{.threads = 3};
    std::vector<std::atomic<int>> visits(100);
    parallel_for(context, 100, [&](Index task, int) { visits[task] += thread_count(context); });
    for (const auto& count : visits) CHECK(count == 1);
    CHECK_THROWS_WITH(parallel_for(context, 9,
                                   [](Index task, int) {
                                       if (task == 5) throw InputError("task ", task);
                                   }),
                      "task 5");
}

TEST_CASE("a stage reports its fraction and obeys the stop token") {
    struct Flag {
        const bool* raised;
        [[nodiscard]] bool stop_requested() const { return *raised; }
    };
    bool stop = false;
    double fraction = -1;
    const Context context{
        .on_progress = [&](const Progress& progress) { fraction = progress.fraction; },
        .stop = Flag{&stop}};
    ProgressReporter stage(context, "work", 4);
    stage.advance();
    CHECK(fraction == 0.25);
    stop = true;
    CHECK_THROWS_AS(stage.advance(), Cancelled);
}

#ifdef __cpp_lib_jthread
TEST_CASE("a context takes the standard's stop token") {
    std::stop_source stop;
    const Context context{.stop = stop.get_token()};
    CHECK_NOTHROW(context.throw_if_cancelled());
    stop.request_stop();
    CHECK_THROWS_AS(context.throw_if_cancelled(), Cancelled);
}
#endif

TEST_CASE("a front end words the settings that a message names") {
    const std::string message =
        concat("raise ", setting("max_edges"), " or use ", setting("values", "log"), " on `x`");
    CHECK(reword(message, [](auto name, auto value) { return concat(name, '=', value); }) ==
          "raise max_edges= or use values=log on `x`");
}

TEST_CASE("random streams repeat, and differ by seed, purpose and key") {
    const auto first = Random(1, "a", 0)();
    CHECK(first == Random(1, "a", 0)());
    CHECK(first != Random(2, "a", 0)());
    CHECK(first != Random(1, "b", 0)());
    CHECK(first != Random(1, "a", 1)());
    const Matrix normal = normal_matrix(100, 100, Random(1, "a"));
    CHECK(std::abs(normal.mean()) < 0.03);
    CHECK(normal.squaredNorm() == doctest::Approx(10000).epsilon(0.05));
}

TEST_CASE("a job over the budget is refused with both sizes, also past 2^31 entries") {
    CHECK_THROWS_WITH_AS(
        require_memory({.memory = 1 << 20}, bytes_of(65536, 65536), "it", "do less"),
        "it needs 19 GB and the memory budget is 1.0 MB; do less", MemoryError);
}

TEST_CASE(
    "memory that is held already counts towards the need, and the budget stays the caller's") {
    const Context context{.memory = 8 << 20, .memory_held = 6 << 20};
    CHECK_NOTHROW(require_memory(context, 2 << 20, "it", "do less"));
    CHECK_THROWS_WITH_AS(require_memory(context, 3 << 20, "it", "do less"),
                         "it needs 11 MB and the memory budget is 8.0 MB; do less", MemoryError);
}
