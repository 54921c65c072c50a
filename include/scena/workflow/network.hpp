#pragma once

#include <optional>
#include <string>

#include "scena/analysis/glasso.hpp"
#include "scena/workflow/inputs/earlier_estimate.hpp"
#include "scena/workflow/settings/counts_input.hpp"
#include "scena/workflow/settings/prior_settings.hpp"

namespace scena::inline SCENA_ABI::workflow {

struct NetworkSettings {
    static constexpr Index usual_top = 500;

    EstimateInput estimate = {};
    Output output = {};
    std::optional<double> lambda = {};
    std::optional<Index> edges = {};
    bool by_ebic = false;
    Ebic ebic = {};
    std::optional<Index> top = {};
    std::string communities = "louvain";
    std::string labels = {};
    CountsInput counts = {};
    GeneSetSettings pathways = {};

    void describe(SettingList& list) {
        estimate.describe(list);
        output.describe(list);
        list.add("lambda", lambda,
                 "One penalty for all pairs (default: only tested pairs, each by its standard "
                 "error)")
            .at_least(0);
        list.add("edges", edges, "The number of edges, in place of a penalty")
            .at_least(0)
            .excludes("lambda");
        list.add("ebic", by_ebic, "Choose one penalty by EBIC, as for a bare matrix")
            .excludes("lambda")
            .excludes("edges");
        list.add("gamma", ebic.gamma, "EBIC's preference for few edges")
            .between(0, 10)
            .excludes("lambda")
            .excludes("edges");
        list.add("sample_size", ebic.cells, "The number of cells behind a bare matrix, for EBIC")
            .at_least(3);
        list.add("top", top,
                 concat("Keep this many genes: those of the most specific edges or, with one "
                        "penalty, the most variable (default: ",
                        usual_top, "; all of a bare matrix)"))
            .at_least(2);
        list.add("communities", communities, "How to find them")
            .choices({"louvain", "betweenness"});
        list.add("labels", labels, "Cell types, to rank the genes by ANOVA: a table or a column")
            .value("FILE|NAME");
        counts.describe(list, "The counts, for the labels (default: those of the estimate)");
        pathways.describe(list);
    }
};

/// The matrix "precision", the names "genes", and the tables "edges" and "nodes"; with labels,
/// "anova"; with gene sets, "enrichment".
SCENA_DECLARED [[nodiscard]] Result network(NetworkSettings settings, const Context& context = {});

}  // namespace scena::inline SCENA_ABI::workflow

#if !SCENA_COMPILED
#include "scena/workflow/network.ipp"
#endif
