#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scena/analysis/enrichment.hpp"
#include "scena/workflow/inputs/earlier_estimate.hpp"
#include "scena/workflow/run.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// Tests the groups against the gene sets, if there are any, and adds the table "enrichment".
/// `kind` is what a group is called. The `genes` may have been selected from those of `background`.
inline std::vector<Enrichment> add_enrichment(Run& run, const std::string& kind, GeneIndex genes,
                                              Indices groups, const std::optional<GeneSets>& sets,
                                              const EarlierEstimate& estimate,
                                              const GeneIndex& background = {}) {
    if (!sets) return {};
    for (Index g = 0; g < background.size(); ++g) {
        const Index index = genes.add(background[g]);
        if (index < std::ssize(groups)) continue;
        groups.push_back(absent);
        for (const auto& alias : background.aliases(g)) genes.add_alias(index, alias);
    }
    std::vector<Enrichment> found = enrichment(genes, groups, *sets, {}, run.context());
    TableBuilder<Index, Text, Text, Index, Index, Index, double, double, Text, Text> table(
        {kind, "set", "description", "overlap", kind + "_size", "set_size", "p", "fdr", "genes",
         "explained_by"});
    Index significant = 0;
    for (const Enrichment& row : found) {
        std::string names;
        for (const Index gene : row.genes) names += (names.empty() ? "" : " ") + genes[gene];
        table.row(row.group + 1, row.id, row.description, std::ssize(row.genes), row.group_size,
                  row.set_size, row.p, row.fdr, names, row.explained_by);
        significant += static_cast<Index>(row.fdr < EnrichmentOptions{}.fdr);
    }
    run.result.tables["enrichment"] = table.finish();
    const bool circular = estimate.used_prior("kegg");
    if (circular) {
        run.context().note(
            "gene sets were also a prior of the estimate, so enrichment in them is partly built "
            "in; for an independent test, correlate without ",
            setting("kegg"));
    }
    run.result.summary["enrichment"] = {{"significant", significant},
                                        {"sets_were_a_prior", circular}};
    return found;
}

}  // namespace scena::inline SCENA_ABI::workflow
