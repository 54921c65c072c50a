#pragma once

#include <vector>

#include "scena/core/statistics.hpp"
#include "scena/data/subset.hpp"
#include "scena/data/totals.hpp"
#include "scena/linalg/vectors.hpp"

namespace scena::inline SCENA_ABI {

/// Settings for `select_reference`: the quantiles of its five steps. The defaults are the paper's.
struct ReferenceOptions {
    /// Cells above this quantile of library size are dropped as likely doublets.
    double max_depth_quantile = 0.95;
    double min_mean_quantile = 0.25;
    double min_detected_quantile = 0.15;
    double min_depth_quantile = 0.05;
    /// Of the genes left, those detected more often than this quantile are kept.
    double min_share_quantile = 0.5;
};

/// The SCENA paper's Algorithm 1: the genes and cells that are measured well enough to stand in for
/// the truth. Where ties would leave nothing of a last step, as when no gene has a zero, the tied
/// ones are kept.
[[nodiscard]] inline Selection select_reference(const Cells& counts,
                                                const ReferenceOptions& options = {},
                                                const Context& context = {}) {
    const auto at_least = [](const VectorD& values, double probability) {
        const double bound = quantile(values, probability);
        return indices_where(values.size(), [&](Index i) { return values[i] >= bound; });
    };
    const auto above = [&](const VectorD& values, double probability) {
        const double bound = quantile(values, probability);
        const Indices kept =
            indices_where(values.size(), [&](Index i) { return values[i] > bound; });
        return kept.size() >= 3 ? kept : at_least(values, probability);
    };
    const VectorD depth = count_totals(counts, context).depth;
    const double deepest = quantile(depth, options.max_depth_quantile);
    const Indices cells = indices_where(depth.size(), [&](Index c) { return depth[c] <= deepest; });
    const Totals totals = count_totals(select_cells(counts, cells), context);
    Indices genes = at_least(totals.gene_sum, options.min_mean_quantile);
    genes =
        gather(genes, at_least(gather(totals.gene_detected, genes), options.min_detected_quantile));
    const Totals kept = count_totals(Subset(counts, {genes, cells}), context);
    return {gather(genes, above(kept.gene_detected, options.min_share_quantile)),
            gather(cells, above(kept.depth, options.min_depth_quantile))};
}

}  // namespace scena::inline SCENA_ABI
