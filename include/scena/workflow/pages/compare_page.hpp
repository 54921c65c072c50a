#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "scena/linalg/vectors.hpp"
#include "scena/workflow/compare.hpp"
#include "scena/workflow/outputs/compare_tables.hpp"
#include "scena/workflow/pages/common.hpp"
#include "scena/workflow/pages/compare_charts.hpp"

namespace scena::inline SCENA_ABI::workflow {

[[nodiscard]] inline std::string changes_text(const ContrastSummary& summary) {
    return concat(format_number(summary.changed_pairs), " of ", format_number(summary.tested_pairs),
                  " pairs change; modules that change: ", format_number(summary.changed_activity),
                  " in activity, ", format_number(summary.changed_coherence), " in coherence",
                  summary.rising_genes.empty() ? "" : "; up: ", summary.rising_genes,
                  summary.falling_genes.empty() ? "" : "; down: ", summary.falling_genes);
}

[[nodiscard]] inline std::string format_outlier_warning(const ContrastResult& result) {
    return concat("many pairs differ only in the replicate ",
                  format_name_list(result.outlier_donors),
                  ", so each pair was tested against at least its own scatter among the "
                  "replicates; check for doublets or cells of another type there");
}

[[nodiscard]] inline std::string design_text(const Contrast& contrast,
                                             const CompareSettings& settings) {
    const auto& covariates = settings.cells.covariates;
    const Index donors = std::ssize(contrast.donors());
    const Index paired = contrast.paired_donors();
    return concat(
        settings.cells_as_replicates
            ? concat("The cells are the replicates, in ", donors, " blocks")
            : concat("The test is across ", donors, " replicates (", settings.replicates, ")"),
        paired == 0        ? ""
        : paired == donors ? ", each compared with itself"
                           : concat(", of which ", paired, " are compared with themselves"),
        covariates.empty() ? "" : ", adjusted for " + format_name_list(covariates, 20), ". ",
        contrast.span > 0 ? "Differences are those of a straight line, from the trait's smallest "
                            "value to its largest. "
                          : "",
        "A change of depth or of mean expression is no change of correlation.");
}

[[nodiscard]] inline Page::Row change_row(Page::Row row, const Change& change) {
    for (const double value :
         std::initializer_list<double>{change.reference, change.condition, change.difference(),
                                       change.low, change.high, change.p, change.fdr})
        row.push_back(format_number(value));
    return row;
}

[[nodiscard]] inline Page::Row change_headings(Page::Row row, const Contrast& contrast) {
    row.insert(row.end(), {shortened(contrast.reference, 12), shortened(contrast.condition, 12),
                           "difference", "95% from", "to", "p", "FDR"});
    return row;
}

[[nodiscard]] inline std::string change_caption(const Change& change) {
    return concat("From ", format_number(change.reference), " to ", format_number(change.condition),
                  ", at a false discovery rate of ", format_number(change.fdr), '.');
}

inline void add_module_changes(Page& page, const ContrastResult& result,
                               const std::vector<Indices>& modules, const GeneIndex& genes) {
    if (result.activity.empty()) return;
    page.section("Modules: " + contrast_name(result.contrast))
        .paragraph(
            "Modules are found within samples, without the conditions. A response module instead "
            "holds the genes whose means rise, or fall, across the replicates. Activity is the "
            "log2 of "
            "their genes' expression, and coherence the mean correlation among them. Each point is "
            "a sample, larger for more cells.");
    std::vector<Page::Row> rows;
    for (const auto& [measure, change] : module_changes(result)) {
        const std::string names = leading_names(modules[change->module], genes);
        const std::string name =
            module_name(change->module) + (change->is_response ? " (response)" : "");
        if (rows.size() < 4) {
            page.figure(concat("The ", measure, " of ", name),
                        sample_plot(result.contrast, change->values.data(), *change, measure),
                        concat(names, ". ", change_caption(*change)));
        }
        rows.push_back(change_row(
            {name, names, format_number(std::ssize(modules[change->module])), measure}, *change));
    }
    page.table("All modules",
               change_headings({"module", "leading genes", "genes", "measure"}, result.contrast),
               rows);
}

inline void add_pair_changes(Page& page, const ContrastResult& result, const GeneIndex& genes,
                             std::size_t max_rows) {
    const Contrast& contrast = result.contrast;
    page.section("Pairs and genes: " + contrast_name(contrast));
    if (result.changed_pairs == 0)
        page.paragraph("No pair is called. Those below come closest, and may well be chance.");
    for (Index i = 0; i < std::min<Index>(result.pair_values.cols(), 6); ++i) {
        page.figure(
            pair_name(result.pairs[i], genes),
            sample_plot(contrast, &result.pair_values(0, i), result.pairs[i], "correlation"),
            change_caption(result.pairs[i]));
    }
    if (!result.leading_genes.empty()) {
        page.figure("Differences among the genes of the first pairs",
                    difference_heatmap(result, genes),
                    concat("Red is a higher correlation in ", contrast.condition, '.'));
    }
    page.figure("The p-values of all pairs", p_histogram(result),
                "They lie flat where nothing changes, and changes make a peak at zero.");
    std::vector<Page::Row> rows;
    for (const PairChange& pair :
         std::span(result.pairs).first(std::min(result.pairs.size(), max_rows)))
        rows.push_back(change_row({genes[pair.a], genes[pair.b]}, pair));
    page.table("The pairs that change most surely", change_headings({"gene", "gene"}, contrast),
               rows);
    rows.clear();
    for (const GeneChange& gene :
         std::span(result.genes).first(std::min(result.genes.size(), max_rows))) {
        rows.push_back({genes[gene.gene], format_number(gene.rewiring),
                        format_number(gene.changed_pairs), format_number(gene.p),
                        format_number(gene.fdr)});
    }
    page.table("The most rewired genes",
               {"gene", "rewiring (about 1 for none)", "changed pairs", "p", "FDR"}, rows);
}

/// `group.name` is empty unless the cells were split into groups.
[[nodiscard]] inline std::string compare_page(const Run& run, const CompareSettings& settings,
                                              const GroupSummary& group,
                                              const Comparison& comparison,
                                              const GeneIndex& genes) {
    constexpr Index max_shown = 6;
    Page page(concat("What changes with ", split_covariate_request(settings.condition).first,
                     group.name.empty() ? "" : " in ", group.name));
    const auto& summaries = group.contrasts;
    Indices shown = order_decreasing(tabulate(
        std::ssize(summaries), [&](Index k) { return comparison.contrasts[k].changed_pairs; }));
    std::vector<Page::Row> rows;
    for (const Index k : shown)
        rows.push_back(
            {contrast_name(comparison.contrasts[k].contrast), changes_text(summaries[k])});
    shown.resize(std::min(std::ssize(shown), max_shown));
    for (const Index k : shown) {
        const ContrastResult& result = comparison.contrasts[k];
        page.verdict(concat(contrast_name(result.contrast), ": ", changes_text(summaries[k]), '.'),
                     concat("The false discovery rate is ", percent(settings.options.fdr), '.',
                            result.degrees_of_freedom < 2.5
                                ? " So few replicates show only large changes, and "
                                  "say little of how other donors would differ."
                                : ""),
                     Page::Tone::neutral);
        if (!result.outlier_donors.empty())
            page.paragraph(concat("Warning: ", format_outlier_warning(result), '.'));
    }
    page.paragraph(design_text(comparison.contrasts[shown.front()].contrast, settings));
    page.facts({{format_number(genes.size()), "genes"},
                {format_number(group.cell_count), "cells"},
                {format_number(std::ssize(comparison.modules)), "modules"},
                {format_number(std::ssize(comparison.too_small)), "samples too small to use"}});
    if (rows.size() > shown.size())
        page.table("All conditions; the first are shown below", {"contrast", "changes"}, rows);
    for (const Index k : shown) {
        add_module_changes(page, comparison.contrasts[k], comparison.modules, genes);
        add_pair_changes(page, comparison.contrasts[k], genes, max_table_rows / 2 / shown.size());
    }
    return finish_page(page, run);
}

/// The overview of a comparison by groups, with links to their pages.
[[nodiscard]] inline std::string compared_groups_page(const Run& run,
                                                      const CompareSettings& settings,
                                                      const std::vector<GroupSummary>& groups) {
    Page page(concat("What changes with ", split_covariate_request(settings.condition).first,
                     ", by ", settings.group_by));
    page.paragraph(concat("Each group is tested on its own, at a false discovery rate of ",
                          percent(settings.options.fdr),
                          ". One with more cells shows smaller changes."));
    std::vector<Page::Row> rows;
    for (const GroupSummary& group : groups) {
        for (const ContrastSummary& contrast : group.contrasts) {
            Page::Row row{group.name, format_number(group.cell_count), contrast.condition,
                          contrast.reference};
            for (const Index count :
                 {contrast.replicate_count, contrast.changed_pairs, contrast.rewired_genes,
                  contrast.changed_activity, contrast.changed_coherence})
                row.push_back(format_number(count));
            row.insert(row.end(), {contrast.rising_genes, contrast.falling_genes});
            if (rows.size() < max_table_rows) rows.push_back(std::move(row));
        }
    }
    page.table("Groups",
               {"group", "cells", "condition", "reference", "replicates", "changed pairs",
                "rewired genes", "modules: activity", "modules: coherence", "up", "down"},
               rows)
        .section("The groups' reports");
    for (const GroupSummary& group : groups)
        page.link(group.name, group.directory + "/report.html");
    return finish_page(page, run);
}

}  // namespace scena::inline SCENA_ABI::workflow
