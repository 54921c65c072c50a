#pragma once

#include <algorithm>
#include <cmath>

#include "scena/estimators/blind.hpp"

namespace scena::inline SCENA_ABI {

/// Pearson's correlation shrunk towards the identity (Schäfer and Strimmer 2005; corpcor's
/// `cov.shrink`). With rows z of length 1, the intensity is
///
///     λ = (n Σ_c Σ_{g≠h} z_gc² z_hc² - Σ_{g≠h} r²) / ((n - 1) Σ_{g≠h} r²).
struct Shrinkage {
    SCENA_DECLARED [[nodiscard]] static Estimates fit(Sample& sample) {
        const auto logs = detail::centred_logs(sample);
        const auto cells = static_cast<double>(sample.cell_count());
        const double squares = squared_correlations(sample, *logs);
        const double noise = (cells * fourth_moments(sample, *logs) - squares) / (cells - 1);
        const double intensity = squares > 0 ? std::clamp(noise / squares, 0.0, 1.0) : 1;
        SingleEstimate shrunk = scaled_estimate(
            logs->pearson,
            Vector::Constant(sample.gene_count(), static_cast<float>(std::sqrt(1 - intensity))));
        shrunk.name = "shrink";
        return {shrunk};
    }

    SCENA_DECLARED [[nodiscard]] static double peak_bytes(Index genes, Index cells,
                                                          const Context& context) {
        return Blind::peak_bytes(genes, cells, context);
    }

private:
    SCENA_DECLARED static double fourth_moments(const Sample& sample,
                                                const detail::CentredLogs& logs) {
        const FeatureExpander expander(logs.feature);
        const auto add = [&](const SparseCells& chunk, Range cells, MatrixD& sum) {
            Matrix block;
            expander.fill(chunk, cells, block);
            for (Index c = 0; c < cells.size; ++c) {
                const auto square = [&](Index g) {
                    return squared<double>(block(g, c) * logs.inverse_length[g]);
                };
                sum(0, 0) += squared(sum_of(block.rows(), square)) -
                             sum_of(block.rows(), [&](Index g) { return squared(square(g)); });
            }
        };
        return sum_over_cells(sample.cells(), sample.context(), "shrinkage", 1, 1, add)(0, 0);
    }

    /// The intensity is needed before any tile is stacked, so the pairs are swept once more.
    static double squared_correlations(const Sample& sample, const detail::CentredLogs& logs) {
        const SingleEstimate& pearson = logs.pearson;
        const Index strips = sample.gene_count() / PairTable::strip_height + 1;
        MatrixD by_tile = MatrixD::Zero(strips, strips);
        for_each_tile({pearson}, sample, memory_budget(sample.context()) / 2, "shrinkage",
                      [&](Tile tile, int) {
                          Matrix values(tile.rows.size, tile.columns.size);
                          pearson.fill(tile, values);
                          double& sum = by_tile(tile.rows.first / PairTable::strip_height,
                                                tile.columns.first / PairTable::strip_height);
                          for (Index j = 0; j < values.cols(); ++j) {
                              sum += inner_product(&values(0, j), &values(0, j),
                                                   rows_above_diagonal(tile, j));
                          }
                      });
        return 2 * by_tile.sum();
    }
};

}  // namespace scena::inline SCENA_ABI
