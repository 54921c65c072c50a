#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "scena/report/gene_lookup.hpp"
#include "scena/workflow/pages/common.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// `note_of` gives the note of a gene's position. The genes that the run left out come after.
inline void add_genes(GeneLookup& lookup, const Run& run, const GeneIndex& genes,
                      const auto& note_of) {
    for (Index g = 0; g < genes.size(); ++g)
        lookup.add_gene(genes[g], note_of(g), {genes.aliases(g).begin(), genes.aliases(g).end()});
    for (const Dropped& item : run.result.dropped) {
        if (item.kind == "gene" && genes.find(item.name) == absent)
            lookup.add_gene(item.name,
                            "was not analysed: " + run.output().wording(item.reason) + '.');
    }
}

/// How many edges each gene has, and how many of them a look-up shows.
struct PartnerCounts {
    Indices all;
    Indices shown;

    /// Such as "has 700 edges (20 shown)".
    [[nodiscard]] std::string text(Index gene, const std::string& noun) const {
        return concat(
            "has ", counted(all[gene], noun),
            shown[gene] < all[gene] ? concat(" (", format_number(shown[gene]), " shown)") : "");
    }
};

/// Adds each gene's first `edges`. The more genes have any, the fewer each gets, so that the page
/// stays small. `cells_of` gives an edge's row.
[[nodiscard]] inline PartnerCounts add_partners(GeneLookup& lookup, Index genes, const auto& edges,
                                                const auto& cells_of) {
    constexpr Index room = 30'000;
    PartnerCounts counts{Indices(genes), Indices(genes)};
    Index linked = 0;
    for (const auto& edge : edges) {
        for (const Index g : {edge.a, edge.b}) linked += static_cast<Index>(counts.all[g]++ == 0);
    }
    const Index each = std::clamp<Index>(room / (linked + 1), 5, 50);
    Indices seen(genes);
    for (const auto& edge : edges) {
        if (std::min(++seen[edge.a], ++seen[edge.b]) > each) continue;
        lookup.add_pair(edge.a, edge.b, cells_of(edge));
        for (const Index g : {edge.a, edge.b}) ++counts.shown[g];
    }
    return counts;
}

}  // namespace scena::inline SCENA_ABI::workflow
