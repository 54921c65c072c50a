#pragma once

#include <string>
#include <vector>

#include "scena/analysis/regulons.hpp"
#include "scena/workflow/outputs/module_tables.hpp"

/// The typed result of `regulons`, and its conversion to tables.

namespace scena::inline SCENA_ABI::workflow {

struct RegulonsResult {
    std::string estimate_name;
    /// The number of regulators that were given.
    Index listed_count = 0;
    /// True if the targets come from co-expression alone.
    bool are_inferred = false;
    std::vector<Regulon> regulons = {};
    /// The terms of each regulon's score.
    FrozenModules weights = {};
    /// At unit variance.
    CellScores scores = {};

    /// The mean score of a label's cells minus that of all other cells.
    [[nodiscard]] double compute_shift(Index label, Index regulon) const {
        const auto cell_count = static_cast<double>(scores.values.rows());
        const double other_count = cell_count - static_cast<double>(scores.label_sizes[label]);
        // The scores have the mean 0.
        return other_count > 0 ? scores.label_means(label, regulon) * cell_count / other_count : 0;
    }

    /// The labels whose shift is at least 0.5 and 4 standard errors, by decreasing shift.
    [[nodiscard]] std::string format_active_labels(Index regulon) const {
        const VectorD shifts = tabulate<double>(std::ssize(scores.labels), [&](Index label) {
            const double shift = compute_shift(label, regulon);
            return shift >= std::max(0.5, 4 / std::sqrt(scores.label_sizes[label])) ? shift : 0;
        });
        std::string text;
        for (const Index label : order_decreasing(shifts)) {
            if (shifts[label] > 0) text += (text.empty() ? "" : "; ") + scores.labels[label];
        }
        return text;
    }

    [[nodiscard]] std::string format_indistinguishable(Index regulon) const {
        std::string text;
        for (const Index other : regulons[regulon].indistinguishable)
            text += (text.empty() ? "" : " ") + regulons[other].name;
        return text;
    }
};

/// Adds the tables "regulons" and "overview", and the summary.
inline void add_regulon_tables(Result& result, const RegulonsResult& found) {
    TableBuilder<Text, Text, float, Text> targets({"regulator", "target", "weight", "evidence"});
    TableBuilder<Text, Index, Index, float, float, Text, Text, Text> overview(
        {"regulator", "size", "found", "support", "regulator_correlation", "active_in",
         "shares_targets_with", "lead_genes"});
    const std::string evidence = found.are_inferred ? "unconfirmed" : "network";
    for (Index k = 0; k < std::ssize(found.regulons); ++k) {
        const Regulon& regulon = found.regulons[k];
        for (const auto [gene, weight] : found.weights.members[k]) {
            targets.row(regulon.name, found.weights.genes[gene], static_cast<float>(weight),
                        gene == regulon.gene ? "regulator" : evidence);
        }
        overview.row(regulon.name, std::ssize(regulon.targets), regulon.candidate_count,
                     static_cast<float>(regulon.support),
                     static_cast<float>(regulon.regulator_correlation),
                     found.format_active_labels(k), found.format_indistinguishable(k),
                     lead_genes(found.weights, k));
    }
    result.tables["regulons"] = targets.finish();
    result.tables["overview"] = overview.finish();
    result.summary.update({{"input", found.estimate_name},
                           {"genes", found.weights.genes.size()},
                           {"regulators", found.listed_count},
                           {"regulons", found.regulons.size()},
                           {"inferred", found.are_inferred}});
}

}  // namespace scena::inline SCENA_ABI::workflow
