#pragma once

#include "scena/io/inspect.hpp"
#include "scena/workflow/settings/counts_input.hpp"

namespace scena::inline SCENA_ABI::workflow {

struct InspectSettings {
    Path path = {};
    FileSettings file = {};

    void describe(SettingList& list) {
        list.add("file", path, "Counts, gene sets, a network or a table of cells").positional();
        file.describe(list);
    }
};

/// Its summary has `describe_inspection(inspection)` under "holds".
struct InspectResult : Result {
    Inspection inspection = {};
};

SCENA_DECLARED [[nodiscard]] Json describe_inspection(const Inspection& found);

/// What a file holds, as stored.
SCENA_DECLARED [[nodiscard]] InspectResult inspect(InspectSettings settings,
                                                   const Context& context = {});

}  // namespace scena::inline SCENA_ABI::workflow

#if !SCENA_COMPILED
#include "scena/workflow/inspect.ipp"
#endif
