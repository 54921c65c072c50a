#pragma once

#include <optional>
#include <string>

#include "scena/data/gene_sets.hpp"
#include "scena/workflow/settings/cell_settings.hpp"
#include "scena/workflow/settings/counts_input.hpp"

namespace scena::inline SCENA_ABI::workflow {

struct ScoreSettings {
    /// A directory that `modules` wrote, a GMT file, or a table that `read_regulons` reads.
    Path modules = {};
    /// Instead of the path: what `modules` or `load` returned, which must outlive the call, or
    /// sets.
    const Result* result = nullptr;
    std::optional<GeneSets> sets = {};
    CountsInput counts = {};
    Output output = {};
    std::string labels = {};

    void describe(SettingList& list) {
        list.add("modules", modules,
                 "A result of `scena modules`, a GMT file, or a table of source, target and weight")
            .value("DIR|FILE")
            .positional();
        counts.describe(list);
        output.describe(list);
        list.add("labels", labels,
                 "Cell types or conditions, for each one's mean scores: a table or a column")
            .value("FILE|NAME");
    }
};

/// The tables "scores" and "preservation"; with labels, "activity".
SCENA_DECLARED [[nodiscard]] Result score(ScoreSettings settings, const Context& context = {});

}  // namespace scena::inline SCENA_ABI::workflow

#if !SCENA_COMPILED
#include "scena/workflow/score.ipp"
#endif
