#include "benchmark.hpp"
#include "scena/imputers/imputers.hpp"
#include "scena/io/read_counts.hpp"

namespace scena::benchmark {

namespace {

const Registration impute_job("impute", [](const Arguments& arguments) {
    const Counts counts = read_counts(arguments.text(1), {}, arguments.context);
    for_each_imputer([&](const auto& imputer) {
        if (imputer.name() != arguments.text(0)) return;
        report("mean",
               timed([&] { return imputer.impute(counts, arguments.context); }).values.mean());
    });
});

const Registration wedge_factors_job("wedge-factors", [](const Arguments& arguments) {
    const Cells counts = open_counts(arguments.text(0), {}, arguments.context);
    const WedgeFit fit =
        timed([&] { return Wedge{{.rank = arguments.count(1)}}.fit(counts, arguments.context); });
    report("objective", fit.objective);
    report("rounds", fit.rounds);
});

}  // namespace

}  // namespace scena::benchmark
