#include <numeric>

#include "scena/analysis/log_expression.hpp"
#include "scena/pipeline/correlate.hpp"
#include "scena/workflow/inputs/cell_type_column.hpp"
#include "scena/workflow/inputs/estimate_counts.hpp"
#include "scena/workflow/inputs/listed_edges.hpp"
#include "scena/workflow/inputs/unused_batches.hpp"
#include "scena/workflow/modules.hpp"
#include "scena/workflow/outputs/enrichment_table.hpp"
#include "scena/workflow/pages/module_pages.hpp"

namespace scena::inline SCENA_ABI::workflow {

namespace detail {

[[nodiscard]] inline FrozenModules to_frozen_modules(const GeneIndex& genes, const Modules& found) {
    FrozenModules frozen{genes, numbered_names("module", std::ssize(found.ranked))};
    for (Index m = 0; m < std::ssize(found.ranked); ++m) {
        auto& members = frozen.members.emplace_back();
        auto& shared = frozen.shared_members.emplace_back();
        for (const auto [g, loading] : found.members[m])
            (found.membership[g] == m ? members : shared).push_back({g, loading});
    }
    frozen.normalize_weights();
    return frozen;
}

/// How well each module is found again: the mean of its best F1 score in two halves of the cells,
/// each estimated and tested on its own. Up to as many other genes take part as the modules
/// have, or 300, since the model would take a module of most genes for the cells' depth.
[[nodiscard]] inline VectorD compute_repeats(const Modules& found, const ModuleCells& cells,
                                             const ModuleOptions& options) {
    constexpr Index min_cells = 40;
    constexpr Index max_cells = 20'000;
    const Sample& sample = cells.sample;
    VectorD repeats = VectorD::Constant(std::ssize(found.ranked), NAN);
    const Indices others = indices_where(std::ssize(found.membership),
                                         [&](Index g) { return found.membership[g] == absent; });
    std::vector<bool> is_background(found.membership.size());
    const Index background_count =
        std::max<Index>(std::ssize(found.membership) - std::ssize(others), 300);
    for (const Index i :
         sample_indices(std::ssize(others), background_count, Random(0, "module background")))
        is_background[others[i]] = true;
    const Indices genes = indices_where(std::ssize(found.membership), [&](Index g) {
        return (found.membership[g] != absent || is_background[g]) &&
               cells.sample_indices[g] != absent;
    });
    Indices in_sample = gather(cells.sample_indices, genes);
    if (!sample.has_counts() || sample.cell_count() < min_cells || genes.size() < 2 ||
        !std::ranges::is_sorted(in_sample))
        return repeats;
    const Modules full{
        gather(found.membership, genes), {}, {}, members_by_label(gather(found.membership, genes))};
    const Indices order =
        shuffled_indices(sample.cell_count(), Random(sample.context().seed, "module halves"));
    const Index size = std::min(sample.cell_count(), max_cells) / 2;
    VectorD sum = VectorD::Zero(std::ssize(full.ranked));
    for (const Index first : {Index{0}, size}) {
        Indices members(order.begin() + first, order.begin() + first + size);
        std::ranges::sort(members);
        Sample half = sample.select({in_sample, members});
        const TestedFit fit = correlate_and_test(half);
        sum +=
            best_overlaps(full, find_supported_modules(fit.correlation, fit.edges.positive_links(),
                                                       options, half.context()));
    }
    repeats.head(sum.size()) = sum / 2;
    return repeats;
}

inline void add_membership(Result& result, const Modules& found, const FrozenModules& frozen,
                           const Matrix& correlation) {
    const Index genes = frozen.genes.size();
    Indices rank(genes, 0);
    Matrix& within = result.matrices["within"].values = Matrix::Zero(genes, preserved_genes);
    for (const Indices& ranked : found.ranked) {
        const Indices leads(ranked.begin(),
                            ranked.begin() + std::min(std::ssize(ranked), preserved_genes));
        within(leads, Eigen::seqN(0, std::ssize(leads))) = correlation(leads, leads);
        for (Index i = 0; i < std::ssize(ranked); ++i) rank[ranked[i]] = i + 1;
    }
    Vector weights = Vector::Zero(genes);
    TableBuilder<Text, Index, float> memberships({"gene", "module", "loading"});
    for (Index m = 0; m < std::ssize(found.members); ++m) {
        for (const auto [g, weight] : frozen.members[m]) weights[g] = static_cast<float>(weight);
        for (const auto [g, loading] : found.members[m])
            memberships.row(frozen.genes[g], m + 1, static_cast<float>(loading));
    }
    result.tables["memberships"] = memberships.finish();
    TableBuilder<Text, Index, float, Index, float, double, double> table(
        {"gene", "module", "centrality", "rank", "weight", "centre", "scale"});
    for (Index g = 0; g < genes; ++g) {
        table.row(frozen.genes[g], found.membership[g] + 1, found.centrality[g], rank[g],
                  weights[g], frozen.scales ? frozen.scales->centre[g] : NAN,
                  frozen.scales ? frozen.scales->scale[g] : NAN);
    }
    result.tables["modules"] = table.finish();
    if (frozen.scales) result.summary["score_depth"] = frozen.scales->depth;
}

/// The column `requested`, or else the first that looks like donors or batches; empty without one.
SCENA_DECLARED [[nodiscard]] inline Indices read_replicates(const std::string& requested,
                                                            const Sampler& sampler,
                                                            const Context& context) {
    if (!requested.empty()) return sampler.column_labels(requested).codes;
    for (const std::string& heading : sampler.input().column_names) {
        if (!looks_like_batches(heading)) continue;
        Labels labels = sampler.column_labels(heading);
        if (labels.levels.size() < 2 || 20 * labels.levels.size() > labels.codes.size()) continue;
        context.note("the replicates are the values of the column ", in_quotes(heading));
        return std::move(labels.codes);
    }
    return {};
}

/// `cells` are the estimate's own, and `replicates` is empty or has a label for each.
[[nodiscard]] inline std::vector<ModuleDiagnostics> diagnose_modules(
    const Modules& found, const FrozenModules& frozen, const ModuleCells& cells,
    const ModuleOptions& options, const Indices& replicates, const Context& context) {
    std::vector<ModuleDiagnostics> diagnostics(found.ranked.size());
    if (diagnostics.empty()) return diagnostics;
    try {
        // Eigengenes of log values: the linear scores of any strong module are skewed.
        // They are summed from two halves of the genes, which alternate by rank.
        const Index count = found.loadings.cols();
        Matrix loadings = Matrix::Zero(cells.sample.gene_count(), 2 * count);
        for (Index m = 0; m < count; ++m) {
            for (Index rank = 0; rank < std::ssize(found.ranked[m]); ++rank) {
                const Index g = found.ranked[m][rank];
                if (cells.sample_indices[g] != absent)
                    loadings(cells.sample_indices[g], m + rank % 2 * count) = found.loadings(g, m);
            }
        }
        const Matrix halves = LogExpression(cells.sample).scores(std::move(loadings));
        const auto checks = check_replicates(halves.leftCols(count), halves.rightCols(count),
                                             cells.sample.log_depth(), replicates);
        for (Index m = 0; m < count; ++m) {
            diagnostics[m].replicates = checks[m];
            diagnostics[m].top_cell_share =
                compute_top_cell_share(halves.col(m) + halves.col(m + count));
            if (!diagnostics[m].marks_few_cells()) continue;
            context.note("module ", m + 1, " (", lead_genes(frozen, m),
                         ") marks a few cells, such as those of another type or doublets");
        }
        const VectorD repeats = compute_repeats(found, cells, options);
        for (Index m = 0; m < repeats.size(); ++m) diagnostics[m].repeats = repeats[m];
    } catch (const MemoryError&) {
        context.note("the modules were not sought again in halves of the cells, for which ",
                     setting("memory"), " is too low");
    }
    return diagnostics;
}

}  // namespace detail

SCENA_DEFINED Result modules(ModulesSettings settings, const Context& context) {
    Run run("modules", settings, context);
    Result& result = run.result;
    if (const auto groups = settings.estimate.list_groups(); !groups.empty()) {
        ModuleFamilies matched;
        const GroupLinks links = run_on_groups(
            run, settings, groups, &modules,
            [&](const std::string& group, const Result& part) { matched.add_group(group, part); });
        matched.families = match_modules(matched.members, matched.groups, matched.genes.size());
        result.tables["overview"] = make_families_table(matched);
        result.page = render_families_page(run, links, matched);
        return run.finish();
    }
    // A module's correlations are copied, and the largest may have all the genes.
    run.expect_memory(bytes_of(settings.estimate.rough_size(), settings.estimate.rough_size()));
    EarlierEstimate estimate(settings.estimate, run.context());
    const auto sets = settings.pathways.load(run.context());
    const GeneIndex& genes = estimate.correlation.genes;
    const auto edges = listed_edges(settings.estimate, genes, run.context());
    const Modules found =
        edges ? find_supported_modules(estimate.correlation, edges->positive_links(),
                                       settings.options, run.context())
              : find_modules(estimate.correlation, settings.options, run.context());
    FrozenModules frozen = detail::to_frozen_modules(genes, found);

    // The estimate's own cells fix the centres and scales, also where others are scored.
    const auto other = settings.counts.empty()
                           ? std::nullopt
                           : counts_for(estimate, settings.counts, run.context(), false);
    const bool same = other && are_counts_of(*other, estimate.summary);
    const auto own =
        same ? other
             : counts_for(estimate, settings.counts.empty() ? settings.counts : CountsInput{},
                          run.context());
    run.count_memory_held();
    std::vector<ModuleDiagnostics> diagnostics(found.ranked.size());
    CellScores scores;
    const auto score_counts = [&](const Sampler& sampler, const ModuleCells& cells) {
        scores = summarize_scores(frozen_scores(frozen, cells, run.context()), sampler,
                                  labels_or_cell_types(settings.labels, sampler));
        add_score_tables(result, frozen, scores, sampler);
        sampler.list_dropped(result, all_indices(sampler.counts().gene_count()), {});
    };
    if (own) {
        const ModuleCells cells = module_cells(frozen, *own, run.context());
        freeze(frozen, cells);
        diagnostics = detail::diagnose_modules(
            found, frozen, cells, settings.options,
            detail::read_replicates(settings.replicates, *own, run.context()), run.context());
        if (!other || same) score_counts(*own, cells);
    }
    if (other && !same) {
        const ModuleCells cells = module_cells(frozen, *other, run.context());
        if (!own) freeze(frozen, cells);
        score_counts(*other, cells);
    } else if (!own) {
        run.context().note("pass ", setting("counts"), " to get each cell's score on each module");
    }

    Indices sizes;
    for (const Indices& members : found.ranked) sizes.push_back(std::ssize(members));
    result.summary.update({{"input", settings.estimate.name()},
                           {"genes", genes.size()},
                           {"modules", sizes.size()},
                           {"sizes", sizes},
                           {"tested", edges.has_value()}});
    result.summary.update(CellSettings::recall(estimate.summary).record());
    detail::add_membership(result, found, frozen, estimate.correlation.values);
    const auto enriched = add_enrichment(run, "module", genes, found.membership, sets, estimate);
    result.tables["overview"] =
        make_overview_table(frozen, diagnostics, naming_sets(enriched, sizes.size()));
    run.context().note(sizes.size(), " modules hold ", std::reduce(sizes.begin(), sizes.end()),
                       " of the ", genes.size(), " genes");
    result.page = modules_page(run, settings.estimate.name(), estimate.summary,
                               estimate.correlation, found.ranked, diagnostics, scores, enriched);
    return run.finish();
}

}  // namespace scena::inline SCENA_ABI::workflow
