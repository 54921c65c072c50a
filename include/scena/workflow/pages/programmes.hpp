#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "scena/report/heatmap.hpp"
#include "scena/workflow/pages/common.hpp"

/// Modules on a page. Each is given as its genes, the lead genes first.

namespace scena::inline SCENA_ABI::workflow {

/// Such as "3: ISG15, MX1, IFI6".
[[nodiscard]] inline std::string programme_name(const GeneIndex& genes,
                                                const std::vector<Indices>& ranked, Index module) {
    return concat(module + 1, ": ", comma_separated(genes, ranked[module], 3));
}

/// The lead genes of the largest modules, of which there must be one.
inline void add_programme_map(Page& page, const GeneMatrix& correlation,
                              const std::vector<Indices>& ranked) {
    constexpr Index max_shown = 20;
    const Index count = std::min(std::ssize(ranked), max_shown);
    Indices shown;
    std::vector<HeatmapBlock> blocks;
    for (Index m = 0; m < count; ++m) {
        const Index leads = std::min({std::ssize(ranked[m]), 4 * max_shown / count, Index{20}});
        shown.insert(shown.end(), ranked[m].begin(), ranked[m].begin() + leads);
        blocks.push_back({programme_name(correlation.genes, ranked, m), leads});
    }
    page.figure("Modules and their lead genes", correlation_heatmap(correlation, shown, 0, blocks),
                concat("Each frame is a module: a set of genes that rise together.",
                       count < std::ssize(ranked)
                           ? concat(" These are the largest ", count, " of ", ranked.size(), '.')
                           : ""),
                Page::Width::full);
}

/// For each gene, its module's name, or nothing.
[[nodiscard]] inline std::vector<std::string> programme_of_genes(
    const GeneIndex& genes, const std::vector<Indices>& ranked) {
    std::vector<std::string> names(genes.size());
    for (Index m = 0; m < std::ssize(ranked); ++m) {
        const std::string name = programme_name(genes, ranked, m);
        for (const Index g : ranked[m]) names[g] = name;
    }
    return names;
}

}  // namespace scena::inline SCENA_ABI::workflow
