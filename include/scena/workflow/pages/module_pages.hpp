#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "scena/linalg/vectors.hpp"
#include "scena/workflow/outputs/group_parts.hpp"
#include "scena/workflow/outputs/module_families.hpp"
#include "scena/workflow/outputs/module_tables.hpp"
#include "scena/workflow/pages/enriched_sets.hpp"
#include "scena/workflow/pages/lookups.hpp"
#include "scena/workflow/pages/programmes.hpp"

/// The pages of `modules` and `score`.

namespace scena::inline SCENA_ABI::workflow {

inline constexpr Index max_charted_modules = 40;

/// The mean scores of the `shown` modules by label or, without labels, the first ones' histograms.
inline void add_activity(Page& page, const CellScores& cell_scores,
                         const std::vector<std::string>& names, Indices shown,
                         bool has_stored_scales, const std::string& kind = "module") {
    if (cell_scores.values.rows() == 0 || shown.empty()) return;
    const auto scores_of = [&](Index module) -> VectorD {
        return cell_scores.values.col(module).cast<double>();
    };
    page.section("Activity in the cells");
    if (cell_scores.labels.empty()) {
        page.paragraph(
            "With cell types or conditions as --labels, this shows each one's activity.");
        shown.resize(std::min<std::size_t>(shown.size(), 4));
        for (const Index m : shown) {
            const VectorD scores = scores_of(m);
            page.figure(names[m],
                        histogram(std::span(scores.data(), scores.size()), {"score"}, "cells"));
        }
        return;
    }
    const Indices& cells = cell_scores.label_sizes;
    Indices labels = order_decreasing(cells);
    labels.resize(std::min(std::ssize(labels), max_heatmap_names));
    if (std::ssize(shown) > max_charted_modules) {
        page.paragraph(concat("These are the first ", max_charted_modules, " of the table of ",
                              kind, "s. activity.tsv has all."));
        shown.resize(max_charted_modules);
    }
    std::vector<std::string> columns;
    for (const Index k : labels)
        columns.push_back(concat(cell_scores.labels[k], " (", format_number(cells[k]), ')'));
    Matrix means(shown.size(), labels.size());
    std::vector<Page::Row> rows;
    for (Index r = 0; r < means.rows(); ++r) {
        const VectorD scores = scores_of(shown[r]);
        const double spread = std::sqrt((scores.array() - scores.mean()).square().mean());
        rows.push_back({names[shown[r]]});
        for (Index c = 0; c < means.cols(); ++c) {
            const double mean = cell_scores.label_means(labels[c], shown[r]);
            means(r, c) = spread > 0 ? static_cast<float>(mean / spread) : 0;
            rows.back().push_back(format_number(mean));
        }
    }
    const double limit = std::clamp<double>(means.cwiseAbs().maxCoeff(), 0.5, 3);
    const std::string& by = cell_scores.label_source;
    page.figure(
        "Activity by " + by,
        heatmap(means,
                {gather(names, shown), columns, "", "", {"mean score / SD", false, -limit, limit}}),
        concat("Mean scores, in standard deviations of the scored cells. Zero is the mean of ",
               has_stored_scales ? "the cells that the modules were found in" : "these cells",
               ". Numbers of cells are in brackets."),
        Page::Width::full);
    columns.insert(columns.begin(), kind);
    page.table("Mean scores by " + by, columns, rows);
}

inline void add_modules_verdict(Page& page, const std::vector<ModuleDiagnostics>& diagnostics) {
    const Index module_count = std::ssize(diagnostics);
    if (module_count == 0) {
        page.verdict("No module was found.", "No group of genes rises together clearly enough.",
                     Page::Tone::poor);
        return;
    }
    Index checked = 0;
    Index flagged = 0;
    for (const ModuleDiagnostics& module : diagnostics) {
        checked += static_cast<Index>(!std::isnan(module.repeats));
        flagged += static_cast<Index>(!module.get_warning().empty());
    }
    const std::string found = "The genes form " + counted(module_count, "module");
    if (checked == 0) {
        page.verdict(found + '.', "Whether they repeat in other cells was not checked.",
                     Page::Tone::neutral);
    } else {
        page.verdict(concat(found, ", and ", module_count - flagged, " of them held up."),
                     flagged == 0 ? "Each was found again in halves of the cells."
                                  : "The others were not found again in halves of the cells, or "
                                    "mark only a few cells. The table says which.",
                     flagged == 0                 ? Page::Tone::good
                     : 2 * flagged > module_count ? Page::Tone::poor
                                                  : Page::Tone::neutral);
    }
}

/// `estimate` is the summary of the correlations.
[[nodiscard]] inline std::string modules_page(const Run& run, const std::string& estimate_name,
                                              const Json& estimate, const GeneMatrix& correlation,
                                              const std::vector<Indices>& ranked,
                                              const std::vector<ModuleDiagnostics>& diagnostics,
                                              const CellScores& scores,
                                              const std::vector<Enrichment>& enriched) {
    const GeneIndex& genes = correlation.genes;
    Page page("Gene modules");
    page.paragraph(concat("Groups of genes that rise together in the correlation estimate in ",
                          estimate_name, '.'));
    add_modules_verdict(page, diagnostics);
    add_warnings(page, estimate, run.result.summary);
    const auto module_of = programme_of_genes(genes, ranked);
    GeneLookup lookup;
    add_genes(lookup, run, genes, [&](Index g) {
        return module_of[g].empty() ? "is in no module." : "is in module " + module_of[g] + '.';
    });
    const auto sets = naming_sets(enriched, ranked.size());
    std::vector<std::string> names;
    std::vector<Page::Row> rows;
    for (Index m = 0; m < std::ssize(ranked); ++m) {
        names.push_back(programme_name(genes, ranked, m));
        rows.push_back({format_number(m + 1), format_number(std::ssize(ranked[m])),
                        format_number(diagnostics[m].repeats), diagnostics[m].get_warning(),
                        comma_separated(genes, ranked[m])});
        if (const auto [holds_in, count] = diagnostics[m].replicates; count > 0)
            rows.back().push_back(concat(holds_in, " of ", count));
        if (!enriched.empty()) rows.back().push_back(sets[m]);
    }
    Page::Row headings{"module", "genes", "repeats (0 to 1)", "warning",
                       "members, lead genes first"};
    if (!diagnostics.empty() && diagnostics.front().replicates.replicate_count > 0)
        headings.emplace_back("holds in replicates");
    if (!enriched.empty()) headings.emplace_back("most specific gene set");
    page.lookup(lookup).table("Modules", headings, rows);
    if (!ranked.empty()) add_programme_map(page, correlation, ranked);
    add_enriched_sets(page, "module", genes, enriched);
    add_activity(page, scores, names, all_indices(std::ssize(ranked)), true);
    return finish_page(page, run);
}

[[nodiscard]] inline std::string render_families_page(const Run& run, const GroupLinks& links,
                                                      const ModuleFamilies& found) {
    std::vector<Page::Row> rows;
    Index shared_count = 0;
    for (const Indices& family : members_by_label(found.families)) {
        std::string names;
        for (const Index m : family)
            names += concat(names.empty() ? "" : ", ", found.group_names[found.groups[m]], " (",
                            found.numbers[m], ')');
        shared_count += static_cast<Index>(family.size() > 1);
        rows.push_back({format_number(found.families[family.front()] + 1),
                        format_number(std::ssize(found.list_groups(family))), names,
                        found.lead_genes[family.front()]});
    }
    Page page("Gene modules by group");
    page.verdict(
        concat("The groups share ", counted(shared_count, "module"), '.'),
        concat("Found in one group only: ", counted(std::ssize(rows) - shared_count, "module"),
               ". A group with few cells may have such a module without showing it."),
        Page::Tone::neutral);
    rows.resize(std::min(rows.size(), max_table_rows));
    page.navigation(links).table("Families of modules",
                                 {"family", "groups", "group (module)", "lead genes of the first"},
                                 rows);
    return finish_page(page, run);
}

struct ScoreSources {
    std::string counts_name;
    std::string modules_name;
    bool has_stored_scales;
};

/// `sets` are the gene sets that served as modules, if any did.
[[nodiscard]] inline std::string score_page(const Run& run, const ScoreSources& sources,
                                            const FrozenModules& modules,
                                            const std::optional<GeneSets>& sets,
                                            const CellScores& scores,
                                            const std::vector<ModulePreservation>& preservation) {
    constexpr double strong = 10;
    constexpr double weak = 2;
    const VectorD z = tabulate<double>(std::ssize(preservation), [&](Index m) {
        const double value = preservation[m].z.summary;
        return std::isnan(value) ? -HUGE_VAL : value;
    });
    const Index clear = (z.array() > strong).count();
    const Index kept = (z.array() >= weak).count();
    const Index unevaluated = (z.array() == -HUGE_VAL).count();
    Page page("Module scores");
    page.paragraph(concat(
        "The ", format_number(scores.values.rows()), " cells of ", sources.counts_name,
        " were scored on the modules of ", sources.modules_name,
        sources.has_stored_scales ? ", with the genes, weights, centres and scales unchanged."
                                  : ". Compare the scores only within this run."));
    page.verdict(
        z.size() == 0
            ? "There is no module to score."
            : concat("These cells preserve ", kept, " of ", counted(z.size(), "module"), '.'),
        concat(
            "The evidence that a module's genes rise together here is strong for ", clear,
            ", moderate for ", kept - clear, " and lacking for ", z.size() - kept - unevaluated,
            '.',
            unevaluated > 0 ? concat(" Too few genes were found to judge ", unevaluated, '.') : ""),
        kept == 0          ? Page::Tone::poor
        : kept == z.size() ? Page::Tone::good
                           : Page::Tone::neutral);
    std::vector<std::string> names;
    std::vector<Page::Row> rows;
    for (Index m = 0; m < z.size(); ++m) {
        const std::string leads = lead_genes(modules, m);
        const auto second_space = leads.find(' ', leads.find(' ') + 1);
        names.push_back(sets ? title_of_set(sets->sets[m].id, sets->sets[m].description)
                             : modules.names[m] + ": " + leads.substr(0, second_space));
    }
    Indices order = order_decreasing(z);
    order.resize(std::min(order.size(), max_table_rows));
    std::vector<Bar> bars;
    for (const Index m : order) {
        rows.push_back({sets ? names[m] : modules.names[m],
                        concat(preservation[m].found_count, " of ", modules.members[m].size()),
                        format_number(preservation[m].z.summary),
                        format_number(preservation[m].z.density),
                        format_number(preservation[m].z.connectivity), lead_genes(modules, m)});
        if (std::ssize(bars) < max_charted_modules && std::isfinite(z[m]))
            bars.push_back({names[m], z[m], z[m] > strong ? 0 : z[m] >= weak ? 4 : absent});
    }
    add_activity(page, scores, names, order, sources.has_stored_scales);
    page.section("Preservation");
    if (!bars.empty()) {
        page.figure("The best-preserved modules", bar_chart(bars, {"Zsummary"}),
                    "Against random sets of genes. Over 10 (dark blue) is strong evidence, and "
                    "under 2 (grey) none.");
    }
    page.table("Modules",
               {"module", "genes found", "Zsummary", "Z of density", "Z of connectivity",
                sets ? "first genes" : "lead genes"},
               rows);
    return finish_page(page, run);
}

}  // namespace scena::inline SCENA_ABI::workflow
