#pragma once

#include "scena/analysis/modules.hpp"
#include "scena/workflow/inputs/earlier_estimate.hpp"
#include "scena/workflow/settings/counts_input.hpp"
#include "scena/workflow/settings/prior_settings.hpp"

namespace scena::inline SCENA_ABI::workflow {

struct ModulesSettings {
    EstimateInput estimate = {};
    Output output = {};
    ModuleOptions options = {};
    CountsInput counts = {};
    std::string labels = {};
    GeneSetSettings pathways = {};
    std::string replicates = {};

    void describe(SettingList& list) {
        estimate.describe(list);
        output.describe(list);
        list.add("resolution", options.resolution, "Higher gives smaller modules")
            .between(0.01, 100);
        list.add("min_size", options.smallest_module,
                 "Fewest genes of a module (default: 4, or 10 for a bare matrix)")
            .at_least(2);
        list.add("min_correlation", options.weakest,
                 "Least mean correlation of a gene with its module")
            .between(0, 1);
        counts.describe(list,
                        "The cells to score (default: those of the estimate, if still there)");
        list.add("labels", labels,
                 "Cell types or conditions, for each one's mean scores: a table or a column")
            .value("FILE|NAME");
        list.add("replicates", replicates,
                 "Column of donors or batches, to count those in which each module holds (default: "
                 "one so named)")
            .value("NAME");
        pathways.describe(list);
    }
};

/// The tables "modules", "memberships" and "overview", and the matrix "within"; with counts,
/// "scores"; with labels, "activity"; with gene sets, "enrichment". A grouped estimate gives one
/// such part for each group, and an "overview" that matches their modules.
SCENA_DECLARED [[nodiscard]] Result modules(ModulesSettings settings, const Context& context = {});

}  // namespace scena::inline SCENA_ABI::workflow

#if !SCENA_COMPILED
#include "scena/workflow/modules.ipp"
#endif
