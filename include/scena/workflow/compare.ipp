#include <algorithm>
#include <utility>

#include "scena/workflow/compare.hpp"
#include "scena/workflow/inputs/compare_columns.hpp"
#include "scena/workflow/inputs/groups.hpp"
#include "scena/workflow/pages/compare_page.hpp"

namespace scena::inline SCENA_ABI::workflow {

namespace detail {

/// Compares the sampler's cells, which `design` describes, and fills `result` and the counts of
/// `group`. Returns the contrasts' entries for summary.json.
inline Json compare_into(Result& result, GroupSummary& group, Run& run,
                         const CompareSettings& settings, const ComparisonDesign& design,
                         const Sampler& sampler, const Indices& genes) {
    const Sample sample = sampler.sample(genes, run.context());
    const Comparison comparison =
        scena::compare(sample, design_of(design, sampler.kept_cells()), settings.options);
    const auto drop = [&](const Indices& cells, const std::string& reason) {
        run.result.drop_missing("cell", gather(sample.cells().cells(), cells), {}, reason);
        return std::ssize(cells);
    };
    group.cell_count =
        sample.cell_count() - drop(comparison.unlabelled, "no condition or replicate");
    for (const DonorSample& small : comparison.too_small) {
        group.cell_count -= drop(small.cells, concat(small.donor, small.donor.empty() ? "" : " in ",
                                                     small.condition, " has too few cells"));
    }
    Json contrasts = Json::array();
    for (const ContrastResult& each : comparison.contrasts) {
        const ContrastSummary& summary = group.contrasts.emplace_back(
            summarize_contrast(each, comparison.modules, sample.genes(), settings.options.fdr));
        contrasts.push_back(contrast_to_json(each, summary));
        run.context().note(contrast_name(each.contrast), ", in ", each.contrast.size(),
                           each.contrast.paired_donors() > 0 ? " paired" : "",
                           " samples: ", changes_text(summary));
        if (!each.outlier_donors.empty()) run.context().note(format_outlier_warning(each));
        if (const Index rare = sample.gene_count() - std::ssize(each.genes); rare > 0) {
            run.context().note("the pairs of ", rare,
                               " genes are not tested: a condition counts them in under 10 cells");
        }
    }
    result.summary.update({{"genes", sample.gene_count()},
                           {"cells", group.cell_count},
                           {"modules", comparison.modules.size()},
                           {"contrasts", contrasts}});
    add_comparison(result, comparison, sample.genes());
    result.page = compare_page(run, settings, group, comparison, sample.genes());
    return contrasts;
}

/// A group that cannot be tested, as a rare cell type may not be, does not stop the others.
inline void compare_groups(Run& run, const CompareSettings& settings,
                           const ComparisonDesign& design, const Sampler& sampler,
                           const Indices& genes) {
    const Json common = run.result.summary;
    Json listed = Json::array();
    Json untested = Json::array();
    std::vector<GroupSummary> tested;
    std::string first_failure;
    for (const CellGroup& group : usable_groups(sampler, settings.group_by, run)) {
        run.context().note(settings.group_by, ' ', in_quotes(group.name), ": ", group.counted,
                           " cells");
        Result part{.summary = common};
        part.summary.update({{"group_by", settings.group_by}, {"group", group.name}});
        GroupSummary summary{group.name, group.directory, 0, {}};
        Json contrasts;
        try {
            contrasts = compare_into(part, summary, run, settings, design_of(design, group.members),
                                     sampler.subset(group.members, run.context()), genes);
        } catch (const UntestableDesign& error) {
            run.context().note("left out ", in_quotes(group.name), ": ", error.what());
            run.result.drop_missing(
                "cell", gather(sampler.counts().cells(), group.members), {},
                concat("the group ", in_quotes(group.name), " cannot be tested"));
            if (first_failure.empty())
                first_failure = concat(in_quotes(group.name), ", ", error.what());
            untested.push_back(
                {{"name", group.name}, {"reason", run.output().wording(error.what())}});
            continue;
        }
        listed.push_back({{"name", group.name},
                          {"folder", group.directory},
                          {"cells", summary.cell_count},
                          {"contrasts", contrasts}});
        tested.push_back(std::move(summary));
        run.add_part(group.directory, std::move(part));
    }
    if (listed.empty()) {
        throw InputError("no group of ", in_quotes(settings.group_by), " can be tested; in ",
                         first_failure);
    }
    run.result.summary.update({{"group_by", settings.group_by},
                               {"genes", genes.size()},
                               {"groups", listed},
                               {"untested", untested}});
    run.result.page = compared_groups_page(run, settings, tested);
}

}  // namespace detail

SCENA_DEFINED Result compare(CompareSettings settings, const Context& context) {
    Run run("compare", settings, context);
    require_replicates(!settings.replicates.empty(), settings.cells_as_replicates);
    if (settings.cells.values != "counts")
        throw SettingError("a comparison models raw counts, so it takes no ", setting("values"));
    const SampleOptions requested = settings.genes.options();
    OpenedCounts input = open_input(settings.counts, run.context());
    ComparisonDesign design{.cells_as_replicates = settings.cells_as_replicates,
                            .reference = settings.reference,
                            .smallest_sample = settings.min_cells};
    read_condition(design, input, settings.condition);
    if (!settings.replicates.empty()) design.replicates = input.column(settings.replicates);
    design = settle_design(std::move(design), run.context());
    const bool is_trait = design.kind == CovariateKind::number;
    run.context().note(is_trait ? concat(in_quotes(design.condition.name), " is a continuous trait")
                                : concat("the reference is ", in_quotes(design.reference)));
    mark_measurements(settings.cells.covariates, input, design);

    Sampler sampler(std::move(input), settings.cells, run.context());
    for (const Covariate& covariate : sampler.options().covariates) {
        run.context().note("adjusting for ", covariate.name,
                           covariate.levels > 1 ? concat(", with ", covariate.levels, " levels")
                                                : ", as a measurement");
    }
    const Indices genes = sampler.choose(requested, {}, run.context());
    sampler.list_dropped(run.result, genes, settings.genes.reason());
    Json& summary = run.result.summary;
    summary.update(settings.counts.record());
    summary.update(settings.cells.record());
    summary.update({{"condition", design.condition.name},
                    {"trait", is_trait},
                    {"reference", design.reference},
                    {"replicates", design.replicates.name},
                    {"cells_as_replicates", design.cells_as_replicates},
                    {"min_cells", settings.min_cells},
                    {"fdr", settings.options.fdr}});
    if (!settings.group_by.empty()) sampler.prepare_groups(run.context());
    run.count_memory_held();
    if (settings.group_by.empty()) {
        GroupSummary all_cells{};
        detail::compare_into(run.result, all_cells, run, settings, design, sampler, genes);
    } else {
        detail::compare_groups(run, settings, design, sampler, genes);
    }
    return run.finish();
}

}  // namespace scena::inline SCENA_ABI::workflow
