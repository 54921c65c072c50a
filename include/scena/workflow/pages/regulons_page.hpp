#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "scena/workflow/outputs/regulon_tables.hpp"
#include "scena/workflow/pages/module_pages.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// Adds a table of each label's ten most raised regulons, and returns the first few of each.
[[nodiscard]] inline Indices add_leading_regulons(Page& page, const RegulonsResult& found) {
    const Index label_count = std::ssize(found.scores.labels);
    Indices charted;
    std::vector<Page::Row> rows;
    for (Index label = 0; label < std::min<Index>(label_count, max_table_rows); ++label) {
        const VectorD shifts = tabulate<double>(std::ssize(found.regulons), [&](Index k) {
            const double shift = found.compute_shift(label, k);
            return shift > 0 ? shift : 0;
        });
        std::string names;
        Index rank = 0;
        for (const Index k : order_decreasing(shifts)) {
            if (shifts[k] == 0 || ++rank > 10) break;
            names += concat(rank > 1 ? ", " : "", found.regulons[k].name, " (",
                            format_number(shifts[k]), ')');
            if ((rank - 1) * label_count < max_charted_modules &&
                std::ranges::count(charted, k) == 0)
                charted.push_back(k);
        }
        rows.push_back({found.scores.labels[label], names});
    }
    page.table("Leading regulons by " + found.scores.label_source,
               {"label", "regulons (standard deviations above the other cells)"}, rows);
    charted.resize(std::min(std::ssize(charted), max_charted_modules));
    return charted;
}

/// `estimate` is the summary of the correlations.
[[nodiscard]] inline std::string render_regulons_page(const Run& run, const Json& estimate,
                                                      const RegulonsResult& found) {
    const Index count = std::ssize(found.regulons);
    Page page("Regulons");
    page.paragraph(concat("Regulators with the targets that the correlation estimate in ",
                          found.estimate_name, " supports."));
    page.verdict(concat("These cells support ", counted(count, "regulon"), " of the ",
                        format_number(found.listed_count), " regulators given."),
                 found.are_inferred
                     ? "The targets are unconfirmed: they were inferred from co-expression alone."
                     : "A high score shows that the targets are expressed, not that the regulator "
                       "caused it.",
                 count == 0 ? Page::Tone::poor : Page::Tone::neutral);
    add_warnings(page, estimate, run.result.summary);
    // As a t statistic, the support grows with the root of the number of targets.
    Indices order = order_decreasing(tabulate<double>(count, [&](Index k) {
        return found.regulons[k].support * std::sqrt(found.regulons[k].targets.size());
    }));
    order.resize(std::min(order.size(), max_table_rows));
    const Indices charted = found.scores.labels.empty() ? order : add_leading_regulons(page, found);
    add_activity(page, found.scores, found.weights.names, charted, false, "regulon");
    std::vector<Page::Row> rows;
    for (const Index k : order) {
        const Regulon& regulon = found.regulons[k];
        rows.push_back({regulon.name,
                        concat(regulon.targets.size(), " of ", regulon.candidate_count),
                        format_number(regulon.support),
                        format_number(regulon.regulator_correlation), found.format_active_labels(k),
                        found.format_indistinguishable(k), lead_genes(found.weights, k)});
    }
    page.section("The regulons")
        .table("Regulons",
               {"regulator", "targets kept", "support", "correlation with its own gene",
                "active in", "cannot be told from", "lead targets"},
               rows);
    return finish_page(page, run);
}

}  // namespace scena::inline SCENA_ABI::workflow
