#pragma once

#include <cmath>

#include "scena/estimators/observed_moments.hpp"

namespace scena::inline SCENA_ABI {

/// Lounici's (2014) covariance under values missing at random, as a correlation. With δ the share
/// of non-zeros, it is X Xᵀ / δ² off the diagonal and X Xᵀ / δ on it. Entries may exceed ±1.
struct Lounici {
    SCENA_DECLARED [[nodiscard]] static Estimates fit(Sample& sample) {
        const auto observed = detail::observed_values(sample);
        const Vector scale = tabulate(sample.gene_count(), [&](Index g) {
            return observed->squares[g] > 0 ? 1 / std::sqrt(observed->squares[g] * sample.density())
                                            : 0;
        });
        const auto fill = [observed](Tile tile, MatrixSpan values) {
            observed->products->fill(tile, values);
        };
        return {scaled_estimate({.name = "lounici", .fill = fill, .sums = {observed->products}},
                                scale)};
    }

    [[nodiscard]] static double peak_bytes(Index genes, Index cells, const Context& context) {
        return pair_sums_bytes(1, genes, cells, context);
    }
};

}  // namespace scena::inline SCENA_ABI
