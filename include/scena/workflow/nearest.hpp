#pragma once

#include "scena/projections/nearest.hpp"
#include "scena/workflow/inputs/earlier_estimate.hpp"

namespace scena::inline SCENA_ABI::workflow {

struct NearestSettings {
    EstimateInput matrix = {};
    /// A file. If empty, the result is only returned.
    Path out = {};
    NearestOptions options = {};

    void describe(SettingList& list) {
        list.add("matrix", matrix.path, "A symmetric matrix: .npy, a table, or a result folder")
            .positional();
        list.add("out", out, "File for the result: .npy, .csv or .tsv");
        list.add("tolerance", options.tolerance,
                 "Error allowed on the diagonal before it is set to 1")
            .between(1e-6, 0.1);
    }
};

/// The matrix "correlation" and the names "genes".
SCENA_DECLARED [[nodiscard]] Result nearest(NearestSettings settings, const Context& context = {});

}  // namespace scena::inline SCENA_ABI::workflow

#if !SCENA_COMPILED
#include "scena/workflow/nearest.ipp"
#endif
