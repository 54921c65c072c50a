#pragma once

#include <string>
#include <vector>

#include "scena/analysis/enrichment.hpp"
#include "scena/workflow/pages/common.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// For each of so many groups, the title of the set that names it, or nothing.
[[nodiscard]] inline std::vector<std::string> naming_sets(const std::vector<Enrichment>& enriched,
                                                          std::size_t groups) {
    std::vector<std::string> titles(groups);
    for (const Enrichment& set : enriched) {
        if (set.names_group) titles[set.group] = title_of_set(set.id, set.description);
    }
    return titles;
}

/// The significant sets that no other explains. `kind` is what a group is called.
inline void add_enriched_sets(Page& page, const std::string& kind, const GeneIndex& genes,
                              const std::vector<Enrichment>& enriched) {
    std::vector<Page::Row> rows;
    Index explained = 0;
    for (const Enrichment& set : enriched) {
        if (set.fdr >= EnrichmentOptions{}.fdr || rows.size() == max_table_rows) break;
        explained += static_cast<Index>(!set.explained_by.empty());
        if (!set.explained_by.empty()) continue;
        rows.push_back({format_number(set.group + 1), title_of_set(set.id, set.description),
                        concat(set.genes.size(), " of ", set.set_size), format_number(set.fdr),
                        comma_separated(genes, set.genes, 100)});
    }
    page.table("Enriched gene sets, at a false discovery rate of 5%",
               {kind, "gene set", "overlap", "FDR", "genes"}, rows);
    if (explained > 0) {
        page.paragraph(concat("Not shown: ", counted(explained, "overlap"),
                              " whose genes a more specific set explains. See enrichment.tsv."));
    }
}

}  // namespace scena::inline SCENA_ABI::workflow
