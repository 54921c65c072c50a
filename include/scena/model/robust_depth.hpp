#pragma once

#include <algorithm>
#include <numeric>

#include "scena/data/totals.hpp"
#include "scena/linalg/vectors.hpp"
#include "scena/model/model_options.hpp"

/// A depth that no few genes can move. For negative binomial counts of mean e μ and dispersion α,
/// the quasi-likelihood estimate of e is in proportion to
///
///     Σ w x,    w = 1 / (1 + α μ),
///
/// so a gene weighs at most as much as 1 / α counts, however many it has.

namespace scena::inline SCENA_ABI {

/// w for each gene.
[[nodiscard]] inline VectorD depth_weights(const Totals& totals, const ModelOptions& options = {}) {
    const double cells =
        std::max(sum_of(totals.depth.size(), [&](Index c) { return totals.depth[c] > 0; }), 1.0);
    return tabulate<double>(totals.gene_sum.size(), [&](Index g) {
        const double dispersion = std::max(totals.gene_dispersion[g], options.least_dispersion);
        return 1 / (1 + dispersion * totals.gene_sum[g] / cells);
    });
}

/// Σ w x for each cell, with each term bounded. What `totals.depth` holds beyond the counts belongs
/// to genes that they lack, and gets the mean weight.
SCENA_DECLARED [[nodiscard]] VectorD robust_depth(const Cells& counts, const Totals& totals,
                                                  const ModelOptions& options = {},
                                                  const Context& context = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/model/robust_depth.ipp"
#endif
