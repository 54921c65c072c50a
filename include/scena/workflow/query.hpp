#pragma once

#include <string>
#include <vector>

#include "scena/workflow/inputs/earlier_estimate.hpp"
#include "scena/workflow/settings/counts_input.hpp"

namespace scena::inline SCENA_ABI::workflow {

struct QuerySettings {
    EstimateInput estimate = {};
    std::vector<std::string> genes = {};
    Index top = 20;
    std::string sign = "both";
    /// The estimate's counts, where they were in memory.
    CountsInput counts = {};

    void describe(SettingList& list) {
        estimate.describe(list);
        list.add("genes", genes, "One gene or more").positional();
        list.add("top", top, "How many partners to list").at_least(1);
        list.add("sign", sign, "Which correlations count")
            .choices({"both", "positive", "negative"});
    }
};

/// The table "partners", from the best supported down, for each gene and group.
SCENA_DECLARED [[nodiscard]] Result query(QuerySettings settings, const Context& context = {});

}  // namespace scena::inline SCENA_ABI::workflow

#if !SCENA_COMPILED
#include "scena/workflow/query.ipp"
#endif
