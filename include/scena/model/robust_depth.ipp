#include "scena/model/robust_depth.hpp"

namespace scena::inline SCENA_ABI {

SCENA_DEFINED VectorD robust_depth(const Cells& counts, const Totals& totals,
                                   const ModelOptions& options, const Context& context) {
    const Vector weights = depth_weights(totals, options).cast<float>();
    const double cells =
        std::max(sum_of(totals.depth.size(), [&](Index c) { return totals.depth[c] > 0; }), 1.0);
    const auto expected = [&](Index g) { return weights[g] * totals.gene_sum[g] / cells; };
    const double mean_weight =
        sum_of(weights.size(), expected) * cells / std::max(totals.gene_sum.sum(), 1e-30);
    const double mean_depth = std::max(mean_weight * totals.depth.sum() / cells, 1e-30);
    const Vector bounds =
        tabulate(weights.size(), [&](Index g) { return options.depth_bound * (1 + expected(g)); });
    VectorD depth = VectorD::Zero(counts.cell_count());
    const auto add = [&](const SparseCells& chunk, Range range, MatrixD&) {
        for (Index c = 0; c < range.size; ++c) {
            const CellEntries cell = chunk.cell(c);
            const Vector terms = tabulate(
                cell.size(), [&](Index k) { return cell.values[k] * weights[cell.genes[k]]; });
            const Vector max_count =
                tabulate(cell.size(), [&](Index k) { return bounds[cell.genes[k]]; });
            const double own = std::reduce(cell.values.begin(), cell.values.end(), 0.0);
            const double rest = mean_weight * std::max(totals.depth[range.first + c] - own, 0.0);
            double sum = rest + terms.sum();
            // The bound grows with the depth, which it lowers.
            for (int round = 0; round < 3; ++round)
                sum =
                    rest +
                    terms.cwiseMin(max_count * static_cast<float>(std::max(sum / mean_depth, 1.0)))
                        .sum();
            depth[range.first + c] = sum;
        }
    };
    static_cast<void>(sum_over_cells(counts, context, "depths", 0, 0, add));
    context.team.all_reduce_sum(depth.data(), depth.size());
    return depth;
}

}  // namespace scena::inline SCENA_ABI
