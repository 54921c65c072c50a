#pragma once

#include <optional>
#include <string>

#include "scena/imputers/imputers.hpp"
#include "scena/workflow/settings/cell_settings.hpp"
#include "scena/workflow/settings/counts_input.hpp"

namespace scena::inline SCENA_ABI::workflow {

struct ImputeSettings {
    CountsInput counts = {};
    Output output = {};
    /// By default "scena", or WEDGE if one of its settings is given.
    std::optional<std::string> method = {};
    /// By default every gene is kept, also one without counts.
    GeneChoice genes = {};
    std::optional<Index> rank = {};
    std::optional<std::string> lambda = {};
    bool factors_only = false;
    bool slow = false;
    std::optional<int> rounds = {};
    std::optional<double> tolerance = {};

    void describe(SettingList& list) {
        counts.describe(list);
        output.describe_with_format(list);
        std::vector<std::string> methods = imputer_names();
        methods.insert(methods.begin(), "scena");
        list.add("method", method, "The imputer (default: scena, or wedge with its settings)")
            .choices(methods);
        genes.describe(list);
        list.add("rank", rank, "WEDGE, ALRA: the rank (default: estimated)").at_least(1);
        list.add("lambda", lambda,
                 concat("WEDGE: the trust in zeros, from 0 to 1, or auto (default: ",
                        *WedgeOptions{}.lambda, ')'))
            .value("X");
        list.add("rounds", rounds,
                 concat("WEDGE: the most rounds (default: ", WedgeOptions{}.max_rounds, ')'))
            .at_least(1);
        list.add("tolerance", tolerance,
                 concat("WEDGE: stop when a round lowers the objective by less than this share "
                        "(default: ",
                        WedgeOptions{}.tolerance, ')'))
            .between(0, 1);
        list.add("factors_only", factors_only, "scena, WEDGE: give W and H, not their product");
        list.add("slow", slow, "SAVER: cross-validate every gene");
    }
};

/// The matrix "imputed" and the names "genes" and "cells"; the "W" and "H" of scena and WEDGE;
/// scena's "dispersion"; SAVER's "standard_error".
SCENA_DECLARED [[nodiscard]] Result impute(ImputeSettings settings, const Context& context = {});

}  // namespace scena::inline SCENA_ABI::workflow

#if !SCENA_COMPILED
#include "scena/workflow/impute.ipp"
#endif
