#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "scena/analysis/graph.hpp"
#include "scena/core/text.hpp"
#include "scena/data/gene_sets.hpp"

namespace scena::inline SCENA_ABI {

struct EnrichmentOptions {
    /// Smaller groups are not tested: they have no power, and would only raise the others' FDR.
    Index smallest_group = 5;
    /// Nor are sets with fewer of the analysed genes.
    Index smallest_set = 3;
    /// Overlaps under this FDR are significant, and may explain each other or name a group.
    double fdr = 0.05;
};

/// A set's description, unless that is missing or only an address, as in MSigDB.
[[nodiscard]] inline std::string title_of_set(const std::string& id,
                                              const std::string& description) {
    const bool is_uninformative =
        description.starts_with("http") || is_one_of(normalize_token(description), {"", "na"});
    return is_uninformative ? id : description;
}

/// The overlap of one group of genes with one gene set.
struct Enrichment {
    Index group = 0;
    std::string id;
    std::string description;
    /// The positions of the shared genes.
    Indices genes;
    Index group_size = 0;
    /// Among the analysed genes.
    Index set_size = 0;
    double p = 1;
    /// Benjamini and Hochberg's, over all pairs of group and set that were tested.
    double fdr = 1;
    /// With the genes that were not analysed.
    Index full_set_size = 0;
    /// Of a significant overlap: the id of a more specific set that holds two thirds of it, if any.
    std::string explained_by = {};
    /// Whether this is the most specific significant set that holds half of the group.
    bool names_group = false;
};

/// The chance that `drawn` of `total` items include at least `hits` of the `marked` ones.
SCENA_DECLARED [[nodiscard]] double hypergeometric_tail(Index hits, Index marked, Index drawn,
                                                        Index total);

/// Tests each group against each set, with the analysed `genes` as the background. `groups` has a
/// label for each gene, negative for none. Returns the overlaps, from the smallest p-value up.
SCENA_DECLARED [[nodiscard]] std::vector<Enrichment> enrichment(
    const GeneIndex& genes, const Indices& groups, const GeneSets& sets,
    const EnrichmentOptions& options = {}, const Context& context = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/analysis/enrichment.ipp"
#endif
