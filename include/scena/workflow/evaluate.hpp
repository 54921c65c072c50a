#pragma once

#include <string>
#include <vector>

#include "scena/evaluate/study_design.hpp"
#include "scena/pipeline/methods.hpp"
#include "scena/workflow/settings/cell_settings.hpp"
#include "scena/workflow/settings/counts_input.hpp"
#include "scena/workflow/settings/prior_settings.hpp"

namespace scena::inline SCENA_ABI::workflow {

struct EvaluateSettings {
    CountsInput counts = {};
    Output output = {};
    std::vector<std::string> methods = {"pearson", "saver",         "drimpute",    "scrmd",
                                        "prime",   "paper-average", "paper-ridge", "scena"};
    std::string labels = {};
    /// The genes to take the reference from.
    GeneChoice genes = "all";
    CellSettings cells = {};
    StudyOptions study = {};
    PriorSettings priors = {};

    void describe(SettingList& list) {
        counts.describe(list);
        output.describe(list);
        list.add("methods", methods, "What to compare").choices(method_names());
        list.add("labels", labels, "Known types, to score clustering: a table or a column")
            .value("FILE|NAME");
        genes.describe(list);
        cells.describe_normalize(list);
        cells.describe_model(list);
        list.add("repeats", study.repeats, "How many times to downsample").at_least(1);
        list.add("rate", study.rate,
                 "Downsampling keeps 10 / rate of the counts (default: as sparse as the input)")
            .at_least(10);
        list.add("variance", study.variance_shares, "Shares of variance to cluster on")
            .between(0, 1);
        list.add("edges", study.edge_counts, "Numbers of edges to compare networks at").at_least(1);
        list.add("top", study.network_genes, "The networks' genes, the most variable").at_least(2);
        priors.describe(list);
    }
};

/// The tables of the study, such as "errors", "f1" and "ari".
SCENA_DECLARED [[nodiscard]] Result evaluate(EvaluateSettings settings,
                                             const Context& context = {});

}  // namespace scena::inline SCENA_ABI::workflow

#if !SCENA_COMPILED
#include "scena/workflow/evaluate.ipp"
#endif
