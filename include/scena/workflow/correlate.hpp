#pragma once

#include <optional>
#include <string>

#include "scena/pipeline/edges.hpp"
#include "scena/pipeline/methods.hpp"
#include "scena/workflow/settings/cell_settings.hpp"
#include "scena/workflow/settings/counts_input.hpp"
#include "scena/workflow/settings/prior_settings.hpp"

namespace scena::inline SCENA_ABI::workflow {

struct CorrelateSettings {
    /// The ranks of a team can share the cells.
    static constexpr bool supports_mpi = true;

    CountsInput counts = {};
    Output output = {};
    std::string method = "scena";
    GeneChoice genes = SampleOptions{}.max_genes;
    CellSettings cells = {};
    std::string group_by = {};
    std::optional<std::string> link = {};
    std::optional<std::string> projection = {};
    EdgeOptions edges = {};
    PriorSettings priors = {};
    /// Names of genes, or files of them, to correlate with the chosen genes in place of all pairs.
    std::vector<std::string> against_all = {};
    Path annotation = {};

    void describe(SettingList& list) {
        counts.describe(list);
        output.describe_with_format(list);
        list.add("method", method, "How to estimate").choices(method_names());
        genes.describe(list);
        list.add("against_all", against_all,
                 "Only these genes, such as transcription factors, against the chosen ones: names, "
                 "or a file of them")
            .value("NAME,...");
        cells.describe(list);
        list.add("group_by", group_by,
                 "Column of the cells, or several: one result for each value or combination");
        list.add("link", link, "Scale on which paper-ridge adds estimates (default: identity)")
            .choices({"identity", "fisher"});
        list.add("projection", projection,
                 "Repair of the matrix (default: nearest for the paper's stacks, else none)")
            .choices({"nearest", "clip", "none"});
        list.add("fdr", edges.fdr, "False discovery rate of the edges").between(0, 1);
        list.add("max_edges", edges.max_edges, "Most edges to list").at_least(0);
        list.add("annotation", annotation,
                 "A GTF or GFF3 file, to flag edges between genes that overlap");
        priors.describe(list);
    }
};

/// The matrices "correlation" and "variance", the names "genes" and the table "edges"; with
/// `group_by`, one part like that for each group. With `against_all`, the matrix is "against_all",
/// and its rows are the names "listed".
SCENA_DECLARED [[nodiscard]] Result correlate(CorrelateSettings settings,
                                              const Context& context = {});

}  // namespace scena::inline SCENA_ABI::workflow

#if !SCENA_COMPILED
#include "scena/workflow/correlate.ipp"
#endif
