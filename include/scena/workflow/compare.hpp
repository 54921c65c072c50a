#pragma once

#include <string>

#include "scena/compare/comparison.hpp"
#include "scena/workflow/settings/cell_settings.hpp"
#include "scena/workflow/settings/counts_input.hpp"

namespace scena::inline SCENA_ABI::workflow {

struct CompareSettings {
    /// The ranks of a team can share the donors.
    static constexpr bool supports_mpi = true;

    CountsInput counts = {};
    Output output = {};
    /// A column of the cells, as NAME, NAME:category or NAME:number.
    std::string condition = {};
    std::string replicates = {};
    bool cells_as_replicates = false;
    std::string reference = {};
    std::string group_by = {};
    GeneChoice genes = Index{2000};
    CellSettings cells = {};
    Index min_cells = ComparisonDesign{}.smallest_sample;
    CompareOptions options = {};

    void describe(SettingList& list) {
        counts.describe(list);
        output.describe(list);
        list.add("condition", condition,
                 "Column of the cells with the conditions, or with a trait; NAME:category or "
                 "NAME:number states the kind")
            .required();
        list.add("replicates", replicates,
                 "Column of the cells with the donors; one in several conditions is paired");
        list.add("cells_as_replicates", cells_as_replicates,
                 "Each cell was treated on its own, as in a pooled screen")
            .excludes("replicates");
        list.add("reference", reference,
                 "The condition that the others are compared with (default: one named like a "
                 "control, else the first)");
        list.add("group_by", group_by, "Column of the cells: one result for each of its values");
        genes.describe(list);
        cells.describe(list);
        list.add("min_cells", min_cells, "Fewest cells of a replicate in a condition").at_least(10);
        list.add("fdr", options.fdr, "False discovery rate at which a pair counts as changed")
            .between(0, 1);
        list.add("max_edges", options.max_pairs, "Most pairs to list").at_least(0);
    }
};

/// The tables "differences", "rewired_genes", "modules", "module_changes", "samples" and
/// "sample_values", and the names "genes"; with `group_by`, one part like that for each group.
SCENA_DECLARED [[nodiscard]] Result compare(CompareSettings settings, const Context& context = {});

}  // namespace scena::inline SCENA_ABI::workflow

#if !SCENA_COMPILED
#include "scena/workflow/compare.ipp"
#endif
