#pragma once

#include <vector>

#include "scena/analysis/modules.hpp"
#include "scena/model/sample.hpp"

namespace scena::inline SCENA_ABI {

/// How a module behaves in the cells of each replicate, such as a donor or a batch.
struct ReplicateCheck {
    /// The number of replicates in which two halves of the module's genes correlate, given the
    /// cells' depth, by at least 3 standard errors.
    Index holds_in = 0;
    /// The number of replicates with at least 20 cells.
    Index replicate_count = 0;
};

/// `first_half` and `second_half` are cells x modules: scores on disjoint halves of the genes.
/// `replicates` has a label for each cell, negative for none.
SCENA_DECLARED [[nodiscard]] std::vector<ReplicateCheck> check_replicates(
    const Matrix& first_half, const Matrix& second_half, const VectorD& log_depth,
    const Indices& replicates);

/// For each module of several groups of cells, its family, numbered from the largest down. Two
/// modules of different groups are in one family if each is the other's best match, with a cosine
/// of their loadings of at least 0.3. `groups` has each module's group, and `members` index one
/// list of `gene_count` genes.
SCENA_DECLARED [[nodiscard]] Indices match_modules(
    const std::vector<std::vector<Membership>>& members, const Indices& groups, Index gene_count);

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/analysis/module_checks.ipp"
#endif
