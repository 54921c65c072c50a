#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scena/workflow/inputs/earlier_estimate.hpp"
#include "scena/workflow/settings/cell_settings.hpp"
#include "scena/workflow/settings/counts_input.hpp"

namespace scena::inline SCENA_ABI::workflow {

struct ClusterSettings {
    CountsInput counts = {};
    Output output = {};
    Index clusters = 0;
    EstimateInput correlation = {};
    std::vector<std::string> covariates = {};
    std::string labels = {};
    std::string recipe = "default";
    std::optional<Index> components = {};
    std::optional<double> variance = {};
    /// Among which the most variable are taken.
    GeneChoice genes = "all";
    double resolution = 1;

    void describe(SettingList& list) {
        counts.describe(list);
        output.describe_with_format(list);
        list.add("clusters", clusters, "How many (default: as many as stand apart)").at_least(1);
        list.add("resolution", resolution, "Higher gives more clusters")
            .between(0.01, 100)
            .excludes("clusters");
        list.add("correlation", correlation.path,
                 "A folder that `scena correlate` wrote (default: estimate now)")
            .value("DIR");
        genes.describe(list);
        list.add("covariates", covariates,
                 "Columns of the cells whose effects are removed (default: the estimate's)");
        list.add("labels", labels, "Known types, to compare with: a table or a column")
            .value("FILE|NAME");
        list.add("recipe", recipe, "Ours, or that of the SCENA paper")
            .choices({"default", "paper"});
        list.add("components", components,
                 "How many principal components (default: 30, or several are tried with clusters)")
            .at_least(1);
        list.add("variance", variance, "Or the share of variance that they explain (paper: 0.9)")
            .between(0, 1)
            .excludes("components");
    }
};

/// The tables "clusters" and "markers", the matrices "scores" and "loadings", and the names
/// "genes".
SCENA_DECLARED [[nodiscard]] Result cluster(ClusterSettings settings, const Context& context = {});

}  // namespace scena::inline SCENA_ABI::workflow

#if !SCENA_COMPILED
#include "scena/workflow/cluster.ipp"
#endif
