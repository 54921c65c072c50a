#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "scena/workflow/outputs/impute_result.hpp"
#include "scena/workflow/pages/common.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// The same genes and cells before and after imputation, on one scale of colours.
inline void add_preview(Page& page, const ImputePreview& preview) {
    const Matrix& observed = preview.observed;
    const Matrix& imputed = preview.imputed;
    const HeatmapOptions look{
        preview.genes,
        preview.cells,
        "genes",
        concat(preview.cells.size(), " cells, clustered"),
        {preview.scale.describe(), false, 0,
         std::max(0.1, quantile(std::span(imputed.data(), imputed.size()), 0.995))}};
    const auto zeros = [](const Matrix& values) {
        return percent(
            static_cast<double>(std::count(values.data(), values.data() + values.size(), 0.0F)) /
            static_cast<double>(values.size()));
    };
    page.section("Expression before and after")
        .figure("Observed", heatmap(observed, look), zeros(observed) + " of these values are zero.")
        .figure("Imputed", heatmap(imputed, look),
                zeros(imputed) + " are zero. The genes are those whose imputed values vary most.");
}

[[nodiscard]] inline std::string impute_page(const Run& run, const ImputeResult& result,
                                             const ImputePreview& preview, const Cells& counts,
                                             const Totals& totals) {
    const Imputation& imputed = result.imputed;
    Page page("Imputed expression");
    page.paragraph(concat("The dropouts of ", result.input_name, " were filled in by the method '",
                          result.method, "'. The values are ", imputed.scale.describe(), '.'));
    page.verdict(imputed.converged
                     ? "The method ran to its end."
                     : "The method stopped at its limit of rounds, while still improving.",
                 "Imputed values were not checked on held-out counts, and they overstate "
                 "correlations: for those, use scena correlate on the counts.",
                 imputed.converged ? Page::Tone::neutral : Page::Tone::poor);
    std::vector<std::pair<std::string, std::string>> facts{
        {format_number(counts.gene_count()), "genes"},
        {format_number(counts.cell_count()), "cells"},
        {percent(1 - static_cast<double>(totals.nonzeros()) /
                         bytes_of<char>(counts.gene_count(), counts.cell_count())),
         "zeros before"}};
    if (imputed.rank > 0) facts.emplace_back(format_number(imputed.rank), "rank");
    if (result.lambda) facts.emplace_back(format_number(*result.lambda), "lambda");
    if (imputed.iterations > 0)
        facts.emplace_back(format_number(Index{imputed.iterations}), "iterations");
    page.facts(facts);
    add_preview(page, preview);
    add_data_quality(page, totals);
    return finish_page(page, run);
}

}  // namespace scena::inline SCENA_ABI::workflow
