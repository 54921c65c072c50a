#pragma once

#include "scena/simulate/donor_simulation.hpp"
#include "scena/workflow/result.hpp"

namespace scena::inline SCENA_ABI::workflow {

struct SimulateSettings {
    SimulationOptions options = {};
    /// With no donors, the cells are of one population.
    DonorOptions donors = {.donors = 0};
    /// Files, each written only if it is named.
    Path out = {};
    Path truth = {};
    Path labels = {};

    void describe(SettingList& list) {
        list.add("genes", options.genes, "Number of genes").between(2, 200'000);
        list.add("cells", options.cells, "Number of cells").between(3, 200'000'000);
        list.add("density", options.density, "Share of counts that are not zero")
            .between(0.001, 0.999);
        list.add("donors", donors.donors,
                 "Donors in each condition, who share the cells; 0 for none")
            .between(0, 100'000);
        list.add("conditions", donors.conditions, "With donors: number of conditions")
            .between(2, 1000);
        list.add("paired", donors.paired, "With donors: the same ones are in every condition");
        list.add("rewired", donors.rewired,
                 "With donors: share of the modules' genes that leave theirs in the last condition")
            .between(0, 1);
        list.add("shifted", donors.shifted,
                 "With donors: share of the genes whose mean changes tenfold in the last condition")
            .between(0, 1);
        list.add("donor_spread", donors.spread,
                 "With donors: by what share, at most, a donor's correlations differ")
            .between(0, 0.38);
        list.add("size_ratio", donors.size_ratio,
                 "With donors: the largest sample's cells over the smallest's, at most")
            .between(1, 1000);
        list.add("out", out, "The counts: .csv, .tsv, .mtx or .h5ad");
        list.add("truth", truth,
                 "Also write the true correlation matrix as .npy; with donors, the last "
                 "condition's less the first's");
        list.add("labels", labels, "Also write a table of the cells' types, donors and conditions");
    }
};

/// The counts, which are drawn as they are read. Without `out`, or if their files are named, also
/// the matrix "truth" and the table "labels".
SCENA_DECLARED [[nodiscard]] Result simulate(SimulateSettings settings,
                                             const Context& context = {});

}  // namespace scena::inline SCENA_ABI::workflow

#if !SCENA_COMPILED
#include "scena/workflow/simulate.ipp"
#endif
