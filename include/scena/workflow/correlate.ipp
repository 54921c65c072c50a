#include <algorithm>
#include <functional>
#include <utility>

#include "scena/analysis/log_expression.hpp"
#include "scena/io/read_gene_loci.hpp"
#include "scena/pipeline/against_all.hpp"
#include "scena/workflow/correlate.hpp"
#include "scena/workflow/inputs/groups.hpp"
#include "scena/workflow/inputs/page_modules.hpp"
#include "scena/workflow/inputs/unused_batches.hpp"
#include "scena/workflow/outputs/correlation_result.hpp"
#include "scena/workflow/pages/groups_page.hpp"
#include "scena/workflow/pages/list_page.hpp"

namespace scena::inline SCENA_ABI::workflow {

namespace detail {

/// Numbers can be taken for either kind of covariate, so the note says which.
inline void note_removal(const Covariate& covariate, const Context& context) {
    const bool measured = std::ranges::any_of(covariate.value, [](float x) { return x != 1; });
    context.note("removing ", covariate.name,
                 measured               ? ", as a measurement"
                 : covariate.levels > 1 ? concat(", with ", covariate.levels, " levels")
                                        : ", which is the same in every cell");
}

/// What every estimate of a run needs.
struct CorrelateRun {
    Run& run;
    const CorrelateSettings& settings;
    MethodOptions method;
    EstimateContext common;
    Indices genes;

    /// Estimates and tests the genes in the sampler's cells. `saved` is the run's own result, or
    /// that of `group`.
    SCENA_DECLARED GroupOutline estimate(Result& saved, const Sampler& sampler,
                                         const std::optional<std::string>& group) const {
        Sample sample = sampler.sample(genes, run.context());
        if (!settings.against_all.empty()) return estimate_list(saved, sample, group);
        CorrelationResult result{sampler.input().about(
            [&] { return run_method(settings.method, sample, method, settings.edges); },
            group.value_or(""))};
        result.group = group;
        result.verdict = choose_verdict(result.fit);
        if (sample.has_counts()) result.measurement.emplace(sample, sampler.depth_source());
        note_result(result, run.context());
        saved.summary.update(describe_result(sample, result));
        saved.summary["unused_batches"] = note_unused_batches(sampler, sample, run.context());
        saved.summary["projection"]["name"] =
            settings.projection.value_or(default_projection(settings.method));
        saved.summary["fingerprint"] = sampler.fingerprint();
        saved.matrices["variance"] = {LogExpression(sample).variance().cast<float>()};
        result.modules = find_page_modules(result.fit.correlation, result.fit.edges, run.context());
        Table table;
        side_by_side(
            run.context(), [&] { saved.page = correlate_page(run, common, sample, result); },
            [&] { table = edge_table(sample.genes(), result.fit.edges); });
        sampler.attach_counts(saved, genes);
        add_correlation(saved, std::move(result.fit.correlation), std::move(table));
        GroupOutline outline(sample, result.fit.edges, result.modules);
        outline.verdict = result.verdict;
        if (result.measurement) outline.noise = result.measurement->get_noise_name();
        return outline;
    }

    SCENA_DECLARED GroupOutline estimate_list(Result& saved, const Sample& sample,
                                              const std::optional<std::string>& group) const {
        const Indices listed =
            listed_genes(settings.against_all, sample.genes(), run.context().without_notes());
        ListFit fit = correlate_against_all(sample, listed, named_pipeline(settings.method, method),
                                            settings.edges);
        saved.summary.update({{"genes", sample.gene_count()},
                              {"listed", listed.size()},
                              {"cells", sample.cell_count()},
                              {"edges", describe_edges(fit.edges)}});
        run.context().note(fit.edges.significant, " of ", fit.edges.tested, " pairs are edges");
        saved.names = {{"genes", sample.genes().names()},
                       {"listed", gather(sample.genes().names(), listed)}};
        saved.tables["edges"] = edge_table(sample.genes(), fit.edges);
        saved.matrices["against_all"] = {std::move(fit.correlation)};
        saved.page = list_page(run, common, sample, std::ssize(listed), fit.edges, group);
        return {sample, fit.edges, {}};
    }

    SCENA_DECLARED void estimate_groups(const Sampler& sampler) {
        const Json shared_summary = run.result.summary;
        run.end_shared_notes();
        const auto groups = usable_groups(sampler, settings.group_by, run);
        Json listed = Json::array();
        for (const CellGroup& group : groups) {
            common.groups.emplace_back(group.name, group.directory);
            listed.push_back(
                {{"name", group.name}, {"folder", group.directory}, {"cells", group.counted}});
        }
        run.result.summary.update(
            {{"group_by", settings.group_by}, {"genes", genes.size()}, {"groups", listed}});
        std::vector<GroupOutline> outlines;
        for (const CellGroup& group : groups) {
            run.begin_part();
            run.context().note(settings.group_by, ' ', in_quotes(group.name), ": ", group.counted,
                               " cells");
            Result part{.summary = shared_summary};
            part.summary.update({{"group_by", settings.group_by}, {"group", group.name}});
            outlines.push_back(
                estimate(part, sampler.subset(group.members, run.context()), group.name));
            outlines.back().name = group.name;
            run.add_part(group.directory, std::move(part));
        }
        run.result.page =
            groups_page(run, common, std::ssize(genes), !settings.against_all.empty(), outlines);
    }
};

}  // namespace detail

SCENA_DEFINED Result correlate(CorrelateSettings settings, const Context& context) {
    Run run("correlate", settings, context);
    const std::string& method = settings.method;
    if (settings.link && method != "paper-ridge")
        throw SettingError(setting("link"), " is for ", setting("method", "paper-ridge"));
    if (!settings.against_all.empty() && settings.output.format != "npy")
        throw SettingError(setting("against_all"), " excludes ", setting("format"));
    SampleOptions requested = settings.genes.options();
    settings.against_all = names_or_files(settings.against_all);
    requested.include.insert(requested.include.end(), settings.against_all.begin(),
                             settings.against_all.end());
    // The size of a text file is not known until it is loaded, which may be refused.
    run.expect_memory(
        correlate_bytes(requested.max_genes > 0 ? requested.max_genes : SampleOptions{}.max_genes,
                        100'000, settings.edges.max_edges, context));
    OpenedCounts input = open_input(settings.counts, run.context());
    const Priors priors = settings.priors.load(settings.counts.file.gene_map, run.context());
    Sampler sampler(std::move(input), settings.cells, run.context(), true);
    for (const Covariate& covariate : sampler.options().covariates)
        detail::note_removal(covariate, run.context());
    const Indices genes =
        sampler.choose(requested, settings.genes.common() ? priors : Priors{}, run.context());
    sampler.list_dropped(run.result, genes, settings.genes.reason());

    const GeneIndex gene_names = sampler.counts().genes().subset(genes);
    if (!settings.annotation.empty()) {
        settings.edges.loci = std::make_shared<const GeneLoci>(read_gene_loci(settings.annotation));
        const Indices found = match_genes(gene_names, settings.edges.loci->genes,
                                          settings.annotation.string(), run.context());
        run.context().note(settings.annotation.string(), ": located ",
                           std::ssize(found) - std::count(found.begin(), found.end(), absent),
                           " of ", found.size(), " genes");
    }
    detail::CorrelateRun correlation{
        run,
        settings,
        {priors, settings.link == "fisher" ? Link::fisher : Link::identity, settings.projection,
         sampler.options().values},
        {sampler.input().name, method,
         sampler.options().normalize == Normalize::depth &&
             sampler.options().values == Values::counts,
         settings.cells.covariates, settings.edges.fdr,
         priors.report_matches(gene_names, run.context()), settings.group_by},
        genes};
    if (!correlation.common.matched.empty() && method != "scena" && !method.starts_with("paper-"))
        run.context().note(setting("method", method), " gives the priors no weight");

    Json& summary = run.result.summary;
    summary["method"] = method;
    summary.update(settings.counts.record());
    summary.update(settings.cells.record());
    summary.update({{"fdr", settings.edges.fdr}, {"matched", Json::object()}});
    for (const auto& [name, count] : correlation.common.matched) summary["matched"][name] = count;

    if (!settings.group_by.empty()) sampler.prepare_groups(run.context());
    run.count_memory_held();
    if (settings.group_by.empty()) {
        correlation.estimate(run.result, sampler, std::nullopt);
    } else {
        correlation.estimate_groups(sampler);
    }
    return run.finish();
}

}  // namespace scena::inline SCENA_ABI::workflow
