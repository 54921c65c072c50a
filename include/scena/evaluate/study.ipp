#include "scena/evaluate/evaluator.hpp"
#include "scena/evaluate/study.hpp"
#include "scena/pipeline/screening.hpp"
#include "scena/simulate/downsample.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

SCENA_DECLARED [[nodiscard]] inline Selection select_study_reference(const Cells& counts,
                                                                     const Totals& totals,
                                                                     const StudyOptions& options,
                                                                     const Context& context) {
    const Indices counted = choose_genes(counts.genes(), totals, {.max_genes = 0});
    Selection chosen = select_reference(select_genes(counts, counted), options.reference, context);
    const auto at_most = [&](const Indices& items, Index count, const char* what) {
        if (std::ssize(items) > count)
            context.note("the study samples ", count, " of the reference's ", items.size(), ' ',
                         what);
        return gather(items, sample_indices(std::ssize(items), count, Random(context.seed, what)));
    };
    chosen = {at_most(gather(counted, chosen.genes), options.max_genes, "genes"),
              at_most(chosen.cells, options.max_cells, "cells")};
    const VectorD depth = count_totals(Subset(counts, chosen), context).depth;
    chosen.cells =
        gather(chosen.cells, indices_where(depth.size(), [&](Index c) { return depth[c] > 0; }));
    return chosen;
}

/// Throws `MemoryError` if the study exceeds the budget. Returns the context for its methods, whose
/// budget excludes the truth, the original and downsampled reference, and the shared fits.
SCENA_DECLARED [[nodiscard]] inline Context reserve_for_study(
    const Selection& reference, Index nonzeros, const std::vector<StudyMethod>& methods,
    Context context) {
    const Index genes = std::ssize(reference.genes);
    const Index cells = std::ssize(reference.cells);
    const double shared = bytes_of(genes, genes + std::ssize(methods) * cells);
    const double held = bytes_of(genes, genes) + 3 * sparse_bytes(nonzeros) + shared;
    double peak = clustering_bytes(genes, cells, 2, paper_clustering(), context);
    for (const StudyMethod& method : methods) {
        if (method.peak_bytes) peak = std::max(peak, method.peak_bytes(genes, cells));
    }
    require_memory(context, held + sparse_bytes(nonzeros) + peak,
                   concat("the study of ", genes, " genes x ", cells, " cells"),
                   concat("raise ", setting("memory"), ", or use fewer genes"));
    context.memory_held += static_cast<std::size_t>(held);
    return context;
}

}  // namespace detail

SCENA_DEFINED Study evaluate(const Cells& counts, const Indices& labels,
                             const std::vector<StudyMethod>& methods, const StudyOptions& options,
                             const Context& context) {
    if (!labels.empty() && std::ssize(labels) != counts.cell_count()) {
        throw InputError("there are ", labels.size(), " labels for ", counts.cell_count(),
                         " cells; give one for each");
    }
    if (options.repeats < 1) throw InputError("the study needs at least one repeat");
    const Totals totals = count_totals(counts, context);
    require_plausible_counts(totals);
    if (totals.nonzeros() == 0) throw InputError("every count is zero");
    Study study;
    study.reference = detail::select_study_reference(counts, totals, options, context);
    if (study.reference.genes.size() < 2 || study.reference.cells.size() < 3) {
        throw InputError("the study's reference, the best-measured part of the counts, has only ",
                         study.reference.genes.size(), " genes and ", study.reference.cells.size(),
                         " cells; give more of both");
    }
    if (!labels.empty()) study.labels = gather(labels, study.reference.cells);
    const Index nonzeros = count_totals(Subset(counts, study.reference), context).nonzeros();
    const Context quiet =
        detail::reserve_for_study(study.reference, nonzeros, methods, context).without_notes();
    const Counts reference = collect(Subset(counts, study.reference), context, nonzeros);
    const double density = static_cast<double>(totals.nonzeros()) /
                           bytes_of<char>(count_above(totals.gene_sum, 0), counts.cell_count());
    study.rate =
        options.rate.value_or(rate_for_zeros(reference.matrix(), 1 - density, options.shape));

    const Indices genes = all_indices(reference.gene_count());
    const SampleOptions reading{
        .normalize = options.normalize, .depth = options.depth, .noise = options.noise};
    Sample clean = make_sample(reference, count_totals(reference, quiet), genes, reading, quiet);
    const detail::Evaluator evaluator(clean, study, options);
    for (const StudyMethod& method : methods) study.methods.push_back({method.name});

    const double share = 1 / static_cast<double>(options.repeats);
    for (Index repeat = 0; repeat < options.repeats; ++repeat) {
        context.note("repeat ", repeat + 1, " of ", options.repeats);
        // A negative repeat keeps these random streams independent of a method's own calibration.
        const DownsampleOptions thinning{options.shape, study.rate, -1 - repeat};
        const Counts thinned = collect(downsample(reference, thinning, quiet), quiet);
        const Totals left = count_totals(thinned, quiet);
        const Indices cells =
            indices_where(left.depth.size(), [&](Index c) { return left.depth[c] > 0; });
        Sample sample = make_sample(thinned, left, genes, reading, quiet);
        study.zeros += share * (1 - sample.density());
        const LogExpression expression(sample);
        for (std::size_t m = 0; m < methods.size(); ++m) {
            Sample own = sample;
            const Fit fit = methods[m].run(own);
            MethodScores& scores = study.methods[m];
            evaluator.add(fit.correlation, expression, cells, share, scores);
            if (repeat == 0) {
                scores.members = fit.stack.names;
                scores.weights.setZero(std::ssize(scores.members));
            }
            if (fit.stack.names == scores.members)
                scores.weights +=
                    share * VectorD::Map(fit.stack.weights.data(), scores.weights.size());
        }
        evaluator.add_single_estimates(options.single_estimates.fit(sample), sample, share,
                                       study.single_estimates);
    }
    return study;
}

}  // namespace scena::inline SCENA_ABI
