#pragma once

#include <functional>

#include "scena/estimators/latent.hpp"
#include "scena/pipeline/held_out.hpp"

namespace scena::inline SCENA_ABI {

struct SplitRidgeOptions {
    /// More genes and cells are sampled, evenly over their means and their depths.
    Index max_genes = 1000;
    /// The pull of each fitted weight towards 0, relative to the pull of the data.
    double penalty = 0.02;
    Index max_cells = 12000;
};

/// A stacker for the default model and members of your own. Members with a model weight keep it;
/// their sum is the model M. The others are weighed on `HeldOutSplits`, by the regression
///
///     T ≈ c + α M + Σ β P,    β ≥ 0.
///
/// c and α are fitted only so that a prior earns nothing by shifting or shrinking. A prior makes up
/// for error that falls as 1 / cells, so the odds of β are scaled from the half to the whole
/// sample. A member from an independent sample takes its weight from M, for the genes that it has.
class SplitRidge {
public:
    explicit SplitRidge(const SplitRidgeOptions& options = {}) : options_(options) {}

    template <Estimator E>
    [[nodiscard]] Stack stack(const E& estimator, Sample& sample) const {
        sample.require_counts("the method scena");
        return fit_stack([&](Sample& cells) { return estimator.fit(cells); }, sample);
    }

    template <Estimator E>
    [[nodiscard]] double peak_bytes(const E& estimator, Index genes, Index cells,
                                    const Context& context) const {
        genes = std::min(genes, options_.max_genes);
        cells = std::min(cells, options_.max_cells);
        return estimator_bytes(estimator, genes, cells, context) +
               HeldOutSplits::peak_bytes(genes, cells, context);
    }

private:
    SCENA_DECLARED [[nodiscard]] Stack fit_stack(const std::function<Estimates(Sample&)>& fit,
                                                 Sample& sample) const;

    SplitRidgeOptions options_;
};

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/pipeline/split_ridge.ipp"
#endif
