#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "scena/model/edge_list.hpp"
#include "scena/workflow/pages/correlate_page.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// The page of a list of genes against all.
[[nodiscard]] inline std::string list_page(const Run& run, const EstimateContext& common,
                                           const Sample& sample, Index listed_count,
                                           const EdgeList& list,
                                           const std::optional<std::string>& group) {
    const GeneIndex& genes = sample.genes();
    Page page("Partners of the listed genes" + (group ? " in " + *group : ""));
    page.paragraph(concat(listed_count, " listed genes were correlated with ", genes.size(),
                          " genes in ", sample.cell_count(), " cells of ", common.input, '.'));
    page.verdict(concat(list.significant, " of ", list.tested, " pairs passed the test."),
                 "The other correlations cannot be told from noise.",
                 list.significant > 0 ? Page::Tone::neutral : Page::Tone::poor);
    if (group) page.navigation(make_group_links(common, "../"), *group);
    page.paragraph("Only the pairs with a listed gene were tested.");
    add_edge_lookup(page, run, genes, list, {});
    std::vector<Page::Row> rows;
    for (const TestedEdge& edge :
         std::span(list.edges).first(std::min(list.edges.size(), max_table_rows)))
        rows.push_back({genes[edge.a], genes[edge.b], format_number(edge.correlation),
                        format_number(edge.low), format_number(edge.high),
                        format_number(edge.fdr)});
    page.table("The most specific edges",
               {"listed gene", "partner", "correlation", "95% from", "to", "FDR"}, rows);
    return finish_page(page, run, group.has_value());
}

}  // namespace scena::inline SCENA_ABI::workflow
