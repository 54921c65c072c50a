#pragma once

#include <memory>
#include <optional>

#include "scena/io/counts/held_counts.hpp"
#include "scena/pipeline/priors.hpp"
#include "scena/workflow/settings/settings.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// Gene sets, from files or from memory.
struct GeneSetSettings {
    Path kegg = {};
    Path kegg_genes = {};
    Path kegg_pathways = {};
    std::optional<GeneSets> sets = {};
    Path gene_sets = {};

    void describe(SettingList& list) {
        list.add("gene_sets", gene_sets, "Gene sets, such as MSigDB's or Reactome's: a GMT file");
        list.add("kegg", kegg, "Pathways: a GMT file, or KEGG's link/pathway/hsa");
        list.add("kegg_genes", kegg_genes, "KEGG's list/hsa, for the genes' symbols");
        list.add("kegg_pathways", kegg_pathways,
                 "KEGG's list/pathway/hsa, for the pathways' names");
    }

    /// The file, or a phrase, for messages.
    [[nodiscard]] std::string get_origin() const {
        return !gene_sets.empty() ? gene_sets.string()
               : !kegg.empty()    ? kegg.string()
                                  : "the gene sets";
    }

    SCENA_DECLARED [[nodiscard]] std::optional<GeneSets> load(const Context& context) const;
};

/// The files of the priors, with their companions.
struct PriorSettings {
    GeneSetSettings pathways = {};
    Path biogrid = {};
    Index organism = 0;
    Path string = {};
    Path string_info = {};
    Path string_aliases = {};
    double string_min_score = 0;
    bool string_no_coexpression = false;
    Path bulk = {};
    Path single_cell = {};
    /// Priors in memory. A file replaces the one of its kind.
    Priors loaded = {};
    /// The same for expression in an annotated matrix.
    std::shared_ptr<const HeldCounts> held_bulk = {};
    std::shared_ptr<const HeldCounts> held_single_cell = {};

    void describe(SettingList& list) {
        pathways.describe(list);
        list.add("biogrid", biogrid, "Interactions: BioGRID TAB2, TAB3 or MITAB, or an edge list");
        list.add("organism", organism, "NCBI taxon to take from BioGRID (default: its commonest)")
            .at_least(1);
        list.add("string", string, "Scored links: STRING's download or export, or an edge list");
        list.add("string_info", string_info,
                 "STRING's protein.info (default: the one beside the links)");
        list.add("string_aliases", string_aliases,
                 "STRING's protein.aliases, for Ensembl and Entrez ids");
        list.add("string_min_score", string_min_score, "Weakest link to keep, such as 0.4 or 400")
            .between(0, 1000);
        list.add("string_no_coexpression", string_no_coexpression,
                 "Leave out STRING's coexpression channel");
        list.add("bulk", bulk, "Bulk expression, genes x samples");
        list.add("single_cell", single_cell, "Another single-cell set, genes x cells");
    }

    /// Each prior is known by its file. `gene_map` renames the genes of the expression tables.
    SCENA_DECLARED [[nodiscard]] Priors load(const Path& gene_map, const Context& context) const;
};

}  // namespace scena::inline SCENA_ABI::workflow

#if !SCENA_COMPILED
#include "scena/workflow/settings/prior_settings.ipp"
#endif
