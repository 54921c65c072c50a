#pragma once

#include <functional>

#include "scena/data/gene_matrix.hpp"
#include "scena/projections/projection.hpp"
#include "scena/stackers/stack.hpp"

namespace scena::inline SCENA_ABI {

struct Fit {
    GeneMatrix correlation;
    StackWeights stack;
    ProjectionReport projection;
    /// True if the iterative fits of all members converged.
    bool converged = true;
};

/// Margins, depths and designs, also of the samples that calibrate.
[[nodiscard]] inline double cell_bytes(Index cells) {
    return bytes_of<char>(cells, 320);
}

/// Makes the peak of a job, `peak(genes, context)`, fit the sample's budget by using fewer threads.
/// If one is too many, it refuses the job and says how many genes would fit.
inline void fit_into_memory(Sample& sample,
                            const std::function<double(Index, const Context&)>& peak) {
    const auto bytes = [&](Index genes) { return peak(genes, sample.context()); };
    const int requested = thread_count(sample.context());
    int threads = requested;
    while (threads > 1 && bytes(sample.gene_count()) > memory_budget(sample.context()))
        sample.set_threads(--threads);
    // The counts of fewer genes may be held where these stream, which takes up to an eighth.
    const double budget = 0.85 * memory_budget(sample.context());
    Index fitting = 0;
    for (Index step = Index{1} << 20; step > 0; step /= 2) {
        if (fitting + step < sample.gene_count() && bytes(fitting + step) <= budget)
            fitting += step;
    }
    require_memory(
        sample.context(), bytes(sample.gene_count()),
        concat("correlating ", sample.gene_count(), " genes in ", sample.cell_count(), " cells"),
        fitting < 2 ? "raise " + setting("memory")
                    : concat("about ", fitting, " genes would fit (", setting("genes"),
                             "), or raise ", setting("memory")));
    if (threads < requested)
        sample.context().note("using ", threads, " of ", requested,
                              " threads, to fit the memory budget");
}

}  // namespace scena::inline SCENA_ABI
