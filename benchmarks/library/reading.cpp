#include "benchmark.hpp"
#include "scena/data/totals.hpp"
#include "scena/io/read_counts.hpp"
#include "scena/io/read_network.hpp"

namespace scena::benchmark {

namespace {

const Registration read_counts_job("read-counts", [](const Arguments& arguments) {
    double total = 0;
    for (Index repeat = 0; repeat < arguments.count(1); ++repeat) {
        const Counts counts =
            timed([&] { return read_counts(arguments.text(0), {}, arguments.context); });
        total = count_totals(counts).depth.sum();
    }
    report("total", static_cast<Index>(total));
});

const Registration stream_counts_job("stream-counts", [](const Arguments& arguments) {
    const Cells counts = open_counts(arguments.text(0), {}, arguments.context);
    std::atomic<Index> nonzeros = 0;
    timed([&] {
        for_each_chunk(counts, arguments.context, "reading",
                       [&](const SparseCells& chunk, Range, int) { nonzeros += chunk.nonzeros(); });
    });
    report("nonzeros", nonzeros);
});

const Registration read_network_job("read-network", [](const Arguments& arguments) {
    report("edges", timed([&] {
                        return read_network(arguments.text(0), {}, arguments.context);
                    }).edges.size());
});

}  // namespace

}  // namespace scena::benchmark
