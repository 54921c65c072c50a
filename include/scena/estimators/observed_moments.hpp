#pragma once

#include <algorithm>
#include <memory>

#include "scena/model/single_estimate.hpp"

/// Moments for the estimators that treat zeros as missing.

namespace scena::inline SCENA_ABI {
namespace detail {

/// X: the log values less each gene's mean over its non-zeros, and 0 at the zeros.
struct ObservedValues {
    std::shared_ptr<const Feature> centred;
    /// Each gene's sum of X².
    Vector squares;
    /// X Xᵀ.
    std::shared_ptr<const PairSums> products;
};

SCENA_DECLARED [[nodiscard]] inline std::shared_ptr<const ObservedValues> observed_values(
    Sample& sample) {
    sample.require_no_covariates("an estimate that takes zeros as missing");
    return sample.cache().get([&] {
        const Feature logs = sample.log_values();
        const auto measured = measure(sample.cells(), {logs}, sample.design(1), sample.context());
        const MatrixD& sums = measured.features[0].design_sums;
        const auto mean = [&](Index g) {
            return sums(0, g) / std::max(sample.totals().gene_detected[g], 1.0);
        };
        const Vector centre = tabulate(sample.gene_count(), mean);
        const Vector squares = tabulate(sample.gene_count(), [&](Index g) {
            const double uncentred = measured.sparse_term_products(0, g);
            const double spread = uncentred - mean(g) * sums(0, g);
            return spread > 1e-11 * uncentred ? spread : 0;
        });
        const auto centred = std::make_shared<const Feature>(
            Feature{[logs, centre](const SparseCells& chunk, Range cells) {
                Entries values = logs.sparse_term(chunk, cells);
                for (Index k = 0; k < values.size(); ++k) values[k] -= centre[chunk.genes[k]];
                return values;
            }});
        return ObservedValues{centred, squares, pair_sums(sample, centred, centred)};
    });
}

}  // namespace detail
}  // namespace scena::inline SCENA_ABI
