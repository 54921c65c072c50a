#include <doctest/doctest.h>

#include <atomic>
#include <set>
#include <thread>

#include "scena/core/control_group.hpp"
#include "scena/core/random.hpp"
#include "scena/core/stage.hpp"
#include "scena/linalg/symmetric.hpp"
#include "support/scratch.hpp"

using namespace scena;

namespace {

/// Runs `body` once on each of `context.threads` threads: no task ends before all have begun.
void on_every_thread(const Context& context, const std::function<void(int)>& body) {
    std::atomic<int> begun = 0;
    parallel_for(context, context.threads, [&](Index, int worker) {
        for (++begun; begun < context.threads;) std::this_thread::yield();
        body(worker);
    });
}

}  // namespace

TEST_CASE("notes and progress from every thread arrive on the calling one, in order") {
    std::set<std::thread::id> threads;
    std::multiset<std::string> notes;
    std::vector<double> fractions;
    const Context context{.threads = 4,
                          .on_progress =
                              [&](const Progress& progress) {
                                  threads.insert(std::this_thread::get_id());
                                  fractions.push_back(progress.fraction);
                              },
                          .on_note =
                              [&](std::string_view note) {
                                  threads.insert(std::this_thread::get_id());
                                  notes.emplace(note);
                              }};
    ProgressReporter stage(context, "work", 4);
    on_every_thread(context, [&](int worker) {
        context.note(worker);
        stage.advance();
    });
    CHECK(threads == std::set{std::this_thread::get_id()});
    CHECK(notes == std::multiset<std::string>{"0", "1", "2", "3"});
    CHECK(fractions == std::vector{0.0, 0.25, 0.5, 0.75, 1.0});
}

TEST_CASE("a callback that throws ends the job, and the next job runs") {
    const Context context{.threads = 3, .on_note = [](std::string_view) { throw Cancelled{}; }};
    CHECK_THROWS_AS(on_every_thread(context,
                                    [&](int worker) {
                                        if (worker == 2) context.note("stop");
                                    }),
                    Cancelled);
    CHECK_NOTHROW(on_every_thread(context, [](int) {}));
}

TEST_CASE("loops use the same threads again") {
    // Each new thread would count itself; an id may be reused.
    std::atomic<int> threads = 0;
    for (int loop = 0; loop < 200; ++loop) {
        on_every_thread({.threads = 3}, [&](int) {
            static thread_local bool counted = false;
            if (!std::exchange(counted, true)) ++threads;
        });
    }
    CHECK(threads < 100);
}

TEST_CASE("jobs that run at once give their own results, and leave BLAS as they found it") {
#if SCENA_HAVE_OPENBLAS
    const int before = openblas_get_num_threads();
#endif
    const Matrix factor = normal_matrix(410, 450, Random(1, "jobs at once"));
    const auto job = [&](int threads) {
        const Context context{.threads = threads};
        return cholesky(gram(factor, context), context).value();
    };
    const Matrix expected = job(1);
    std::atomic<int> right = 0;
    std::vector<std::thread> callers;
    callers.reserve(3);
    for (int threads = 1; threads <= 3; ++threads) {
        callers.emplace_back([&, threads] {
            for (int repeat = 0; repeat < 2; ++repeat)
                right += static_cast<int>(job(threads).isApprox(expected, 1e-3F));
        });
    }
    for (std::thread& caller : callers) caller.join();
    CHECK(right == 6);
#if SCENA_HAVE_OPENBLAS
    CHECK(openblas_get_num_threads() == before);
#endif
}

#if SCENA_HAVE_OPENBLAS
TEST_CASE("BLAS stays on one thread until the last of overlapping scopes ends") {
    const int before = openblas_get_num_threads();
    openblas_set_num_threads(2);
    std::optional<BlasThreads> first(1);
    std::atomic<int> step = 0;
    Indices seen;
    std::thread other([&] {
        const BlasThreads second(3);
        seen.push_back(openblas_get_num_threads());
        for (step = 1; step == 1;) std::this_thread::yield();
        seen.push_back(openblas_get_num_threads());
    });
    while (step == 0) std::this_thread::yield();
    first.reset();
    step = 2;
    other.join();
    CHECK(seen == Indices{1, 1});
    CHECK(openblas_get_num_threads() == 2);
    openblas_set_num_threads(before);
}
#endif

TEST_CASE("the tightest control group above a process limits its cores and memory") {
    const test::Scratch scratch;
    const ControlGroups second{scratch.write("v2", "0::/jobs/7\n"), scratch / "fs"};
    CHECK(std::isinf(second.cores()));
    scratch.write("fs/jobs/7/cpu.max", "max 100000\n");
    scratch.write("fs/jobs/7/memory.max", "max\n");
    scratch.write("fs/jobs/cpu.max", "50000 100000\n");
    scratch.write("fs/memory.max", "4096\n");
    CHECK(second.cores() == 0.5);
    CHECK(second.memory() == 4096);
    CHECK(detail::usable_cores(second) == 1);

    const ControlGroups first{scratch.write("v1", "5:cpuset:/b\n4:cpu,cpuacct:/a\n3:memory:/a\n"),
                              scratch / "fs"};
    for (const auto& [group, quota] : {std::pair{"", "-1"}, {"a/", "250000"}, {"b/", "1000"}}) {
        scratch.write(concat("fs/cpu/", group, "cpu.cfs_quota_us"), quota);
        scratch.write(concat("fs/cpu/", group, "cpu.cfs_period_us"), "100000");
    }
    scratch.write("fs/memory/a/memory.limit_in_bytes", "8192");
    CHECK(first.cores() == 2.5);
    CHECK(first.memory() == 8192);
}
