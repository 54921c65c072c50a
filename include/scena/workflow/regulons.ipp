#include <algorithm>

#include "scena/analysis/partners.hpp"
#include "scena/io/read_regulons.hpp"
#include "scena/workflow/inputs/cell_type_column.hpp"
#include "scena/workflow/inputs/estimate_counts.hpp"
#include "scena/workflow/inputs/listed_edges.hpp"
#include "scena/workflow/pages/regulons_page.hpp"
#include "scena/workflow/regulons.hpp"
#include "scena/workflow/settings/cell_settings.hpp"

namespace scena::inline SCENA_ABI::workflow {

namespace detail {

/// The sets have no members if only regulators were given.
[[nodiscard]] inline GeneSets load_regulon_candidates(const RegulonsSettings& settings) {
    if ((settings.sets || !settings.network.empty()) == !settings.regulators.empty())
        throw SettingError("give either ", setting("network"),
                           ", a table of regulators and targets, or ", setting("regulators"));
    if (settings.sets) return *settings.sets;
    if (!settings.network.empty()) return read_regulons(settings.network);
    GeneSets candidates;
    for (const std::string& name : names_or_files(settings.regulators))
        candidates.sets.push_back({name, "", {}});
    return candidates;
}

[[nodiscard]] inline GeneSets infer_regulon_candidates(const GeneSets& listed,
                                                       const GeneMatrix& correlation,
                                                       const RegulonsSettings& settings,
                                                       const Context& context) {
    GeneIndex names;
    for (const GeneSet& set : listed.sets) names.add(set.id);
    const Indices listed_indices =
        match_genes(correlation.genes, names, "the list of regulators", context);
    const Indices regulators = indices_where(correlation.genes.size(),
                                             [&](Index g) { return listed_indices[g] != absent; });
    context.note("the targets of the ", regulators.size(),
                 " regulators in the estimate are inferred from co-expression, and are "
                 "unconfirmed: no binding evidence supports them");
    const auto edges = listed_edges(settings.estimate, correlation.genes, context, regulators);
    const Index partner_count = settings.options.max_inferred_targets;
    return infer_targets(correlation, regulators,
                         edges ? edges->positive_links()
                               : partner_network(correlation, partner_count, 0.1F, context).edges,
                         settings.options, context);
}

/// Cells x regulons, at unit variance. Rescales the weights of `frozen` to match.
[[nodiscard]] inline Matrix score_regulons(FrozenModules& frozen, const Sampler& sampler,
                                           const Context& context) {
    const ModuleCells cells = module_cells(frozen, sampler, context);
    freeze(frozen, cells);
    Matrix scores = frozen_scores(frozen, cells, context);
    for (Index k = 0; k < scores.cols(); ++k) {
        const float deviation = scores.col(k).norm() / std::sqrt(static_cast<float>(scores.rows()));
        if (std::isnan(deviation) || deviation == 0) continue;
        scores.col(k) /= deviation;
        for (WeightedGene& member : frozen.members[k]) member.weight /= deviation;
    }
    return scores;
}

}  // namespace detail

SCENA_DEFINED Result regulons(RegulonsSettings settings, const Context& context) {
    Run run("regulons", settings, context);
    Result& result = run.result;
    const GeneSets listed = detail::load_regulon_candidates(settings);
    EarlierEstimate estimate(settings.estimate, run.context());
    RegulonsResult found{settings.estimate.name(), std::ssize(listed.sets),
                         listed.genes.size() == 0};
    found.regulons = find_regulons(estimate.correlation,
                                   found.are_inferred
                                       ? detail::infer_regulon_candidates(
                                             listed, estimate.correlation, settings, run.context())
                                       : listed,
                                   settings.options, run.context());
    estimate.correlation.values = {};
    found.weights.genes = estimate.correlation.genes;
    for (const Regulon& regulon : found.regulons) {
        found.weights.names.push_back(regulon.name);
        found.weights.members.push_back(regulon.get_score_weights());
    }
    if (const auto sampler = counts_for(estimate, settings.counts, run.context(), false)) {
        run.count_memory_held();
        found.scores =
            summarize_scores(detail::score_regulons(found.weights, *sampler, run.context()),
                             *sampler, labels_or_cell_types(settings.labels, *sampler));
        add_score_tables(result, found.weights, found.scores, *sampler);
        sampler->list_dropped(result, all_indices(sampler->counts().gene_count()), {});
    } else {
        run.context().note("pass ", setting("counts"), " to get each cell's score on each regulon");
    }
    run.context().note(found.regulons.size(), " of the ", found.listed_count,
                       " regulators have at least ", settings.options.min_targets,
                       " supported targets");
    add_regulon_tables(result, found);
    result.page = render_regulons_page(run, estimate.summary, found);
    return run.finish();
}

}  // namespace scena::inline SCENA_ABI::workflow
