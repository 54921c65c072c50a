#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scena/model/measurement.hpp"

namespace scena::inline SCENA_ABI {

/// Which genes to analyse, and how to read the values.
struct SampleOptions {
    /// The genes with the highest means are kept; 0 keeps every gene with a count.
    Index max_genes = 5000;
    /// If not empty, these genes instead, in the order of the counts.
    std::vector<std::string> genes = {};
    Values values = Values::counts;
    Normalize normalize = Normalize::depth;
    /// One value for each cell of the counts; see `make_covariate`.
    std::vector<Covariate> covariates = {};
    Depth depth = Depth::robust;
    /// One for each cell, or none. With `Depth::given` they are its depth, in any unit. Otherwise
    /// they are its total over all genes, for counts that have only some.
    VectorD sizes = {};
    /// The same cells with all their genes, from which to take the depth in place of `sizes`.
    std::optional<Cells> all_genes = {};
    Noise noise = Noise::automatic;
    ModelOptions model = {};
    /// Whether `max_genes` keeps the genes that vary most for their mean.
    bool variable = false;
    /// Wildcards such as RP[LS]*, or regular expressions that start with ^ or end with $, in any
    /// letter case. The genes that they match still count towards the depth.
    std::vector<std::string> exclude = {};
    /// Kept whatever else is chosen, as part of `max_genes`.
    std::vector<std::string> include = {};

    /// The options for some of the cells, in increasing order.
    [[nodiscard]] SampleOptions of_cells(const Indices& cells) const {
        SampleOptions part = *this;
        for (auto& covariate : part.covariates) covariate = covariate.subset(cells);
        if (sizes.size() > 0) part.sizes = gather(sizes, cells);
        if (all_genes) part.all_genes = select_cells(*all_genes, cells);
        return part;
    }
};

}  // namespace scena::inline SCENA_ABI
