#pragma once

#include "scena/workflow/result.hpp"

namespace scena::inline SCENA_ABI::workflow {

struct DemoSettings {
    Output output = {.out = "scena-demo"};

    void describe(SettingList& list) { output.describe(list); }
};

/// The estimate, measured against the simulation's truth.
struct DemoScores {
    double mse = 0;
    double pearson_mse = 0;
    Index edge_count = 0;
    Index false_edge_count = 0;
    /// Adjusted Rand index of the clusters.
    double ari = 0;
};

struct DemoResult : Result {
    DemoScores scores = {};
    Path report_path = {};
};

/// A result like that of `correlate` for simulated counts, with "truth" as a matrix and in its
/// summary.
SCENA_DECLARED [[nodiscard]] DemoResult demo(DemoSettings settings, const Context& context = {});

}  // namespace scena::inline SCENA_ABI::workflow

#if !SCENA_COMPILED
#include "scena/workflow/demo.ipp"
#endif
