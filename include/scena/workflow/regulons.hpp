#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scena/analysis/regulons.hpp"
#include "scena/workflow/inputs/earlier_estimate.hpp"
#include "scena/workflow/settings/counts_input.hpp"

namespace scena::inline SCENA_ABI::workflow {

struct RegulonsSettings {
    EstimateInput estimate = {};
    Output output = {};
    /// See `read_regulons`.
    Path network = {};
    /// Instead of `network`: one set of targets for each regulator.
    std::optional<GeneSets> sets = {};
    /// Instead of `network`: names, or files of names, whose targets are inferred.
    std::vector<std::string> regulators = {};
    RegulonOptions options = {};
    CountsInput counts = {};
    std::string labels = {};

    void describe(SettingList& list) {
        estimate.describe(list);
        output.describe(list);
        list.add("network", network,
                 "Regulators and their targets: CollecTRI, DoRothEA, TRRUST, or motif or ChIP hits")
            .value("FILE");
        list.add("regulators", regulators,
                 "Or only regulators, as names or a file of them, whose targets are inferred")
            .value("NAME,...")
            .excludes("network");
        list.add("min_targets", options.min_targets, "Fewest supported targets of a regulon")
            .at_least(1);
        list.add("min_support", options.min_support,
                 "Least correlation of a target with its regulator and the other targets")
            .between(0, 1);
        counts.describe(list,
                        "The cells to score (default: those of the estimate, if still there)");
        list.add("labels", labels,
                 "Cell types or conditions, for each one's mean scores: a table or a column")
            .value("FILE|NAME");
    }
};

/// The tables "regulons" and "overview"; with counts, "scores"; with labels, "activity".
SCENA_DECLARED [[nodiscard]] Result regulons(RegulonsSettings settings,
                                             const Context& context = {});

}  // namespace scena::inline SCENA_ABI::workflow

#if !SCENA_COMPILED
#include "scena/workflow/regulons.ipp"
#endif
