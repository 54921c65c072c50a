#pragma once

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "scena/analysis/graph.hpp"
#include "scena/analysis/module_checks.hpp"
#include "scena/analysis/preservation.hpp"
#include "scena/workflow/inputs/frozen_modules.hpp"

/// The typed results of `modules` and `score`, and their conversion to tables.

namespace scena::inline SCENA_ABI::workflow {

struct CellScores {
    /// Cells x modules; empty if there were no counts.
    Matrix values = {};
    /// The file or column of the labels, or empty.
    std::string label_source = {};
    std::vector<std::string> labels = {};
    Indices label_sizes = {};
    /// Labels x modules.
    Matrix label_means = {};
};

/// How reliable one module is. A figure is NaN if it could not be computed.
struct ModuleDiagnostics {
    /// The mean F1 score of its best match in two halves of the cells.
    double repeats = NAN;
    /// See `compute_top_cell_share`.
    double top_cell_share = NAN;
    ReplicateCheck replicates = {};

    [[nodiscard]] bool marks_few_cells() const { return top_cell_share > 0.5; }
    [[nodiscard]] std::string get_warning() const {
        return marks_few_cells() ? "few cells" : repeats < 0.3 ? "does not repeat" : "";
    }
};

struct ModulePreservation {
    /// The number of the module's genes that the counts have.
    Index found_count;
    Preservation z;
};

[[nodiscard]] inline CellScores summarize_scores(Matrix values, const Sampler& sampler,
                                                 const std::string& label_source) {
    CellScores scores{std::move(values), label_source};
    if (label_source.empty()) return scores;
    const Labels labels = sampler.labels(label_source);
    const auto groups = members_by_label(labels.codes);
    const Indices used =
        indices_where(std::ssize(groups), [&](Index k) { return !groups[k].empty(); });
    scores.labels = gather(labels.levels, used);
    for (const Index k : used) scores.label_sizes.push_back(std::ssize(groups[k]));
    scores.label_means = tabulate(std::ssize(used), scores.values.cols(), [&](Index k, Index m) {
        return scores.values.col(m)(groups[used[k]]).mean();
    });
    return scores;
}

/// Adds the table "scores" and, if there are labels, "activity".
inline void add_score_tables(Result& result, const FrozenModules& modules, const CellScores& scores,
                             const Sampler& sampler) {
    result.tables["scores"] =
        matrix_table(scores.values, "cell", gather(sampler.counts().cells(), sampler.kept_cells()),
                     modules.names);
    result.cells_in_file = sampler.kept_cells_in_file();
    result.summary["cells"] = scores.values.rows();
    if (scores.label_source.empty()) return;
    Table& activity = result.tables["activity"] =
        matrix_table(scores.label_means, "label", scores.labels, modules.names);
    activity.columns.insert(activity.columns.begin() + 1, {"cells", scores.label_sizes});
    result.summary["labels"] = scores.label_source;
}

[[nodiscard]] inline Table make_overview_table(const FrozenModules& modules,
                                               const std::vector<ModuleDiagnostics>& diagnostics,
                                               const std::vector<std::string>& set_titles) {
    TableBuilder<Index, Index, Text, float, float, Text, Text, Index, Index> table(
        {"module", "size", "lead_genes", "repeats", "top_cells_share", "warning", "gene_set",
         "holds_in", "replicates"});
    for (Index m = 0; m < std::ssize(diagnostics); ++m) {
        const ModuleDiagnostics& module = diagnostics[m];
        table.row(m + 1, std::ssize(modules.members[m]), lead_genes(modules, m),
                  static_cast<float>(module.repeats), static_cast<float>(module.top_cell_share),
                  module.get_warning(), set_titles[m], module.replicates.holds_in,
                  module.replicates.replicate_count);
    }
    return table.finish();
}

[[nodiscard]] inline Table make_preservation_table(
    const FrozenModules& modules, const std::vector<ModulePreservation>& preservation) {
    TableBuilder<Text, Index, Index, float, float, float, Text> table(
        {"module", "size", "found", "z_density", "z_connectivity", "z_summary", "lead_genes"});
    for (std::size_t m = 0; m < preservation.size(); ++m) {
        const auto& [found_count, z] = preservation[m];
        table.row(modules.names[m], std::ssize(modules.members[m]), found_count,
                  static_cast<float>(z.density), static_cast<float>(z.connectivity),
                  static_cast<float>(z.summary), lead_genes(modules, m));
    }
    return table.finish();
}

}  // namespace scena::inline SCENA_ABI::workflow
