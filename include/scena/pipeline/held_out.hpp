#pragma once

#include <array>
#include <functional>

#include "scena/stackers/stack.hpp"

namespace scena::inline SCENA_ABI {

/// Judges estimates by cells that they have not seen. An estimate R is fitted to one half of the
/// cells, and the other half gives T, a noisy but nearly unbiased estimate (`UnshrunkLatent`). Then
/// |0 - truth|² - |R - truth|² is 2 <R, T> - |R|², and the product of both halves' T is |truth|².
class HeldOutSplits {
public:
    static constexpr Index min_cells = 8;

    /// More genes and cells are sampled, evenly over their means and their depths.
    SCENA_DECLARED explicit HeldOutSplits(const Sample& sample, Index gene_limit = 1000,
                                          Index cell_limit = 12000);

    /// The genes and cells that are split.
    [[nodiscard]] const Sample& sample() const { return sample_; }

    /// Mean products over the pairs, which are weighted by their reliabilities, among: the
    /// estimates that `fit` gives for the training half, Pearson's correlation, that half's T, and
    /// the other half's T. They are averaged over `split_count` splits.
    SCENA_DECLARED [[nodiscard]] MatrixD compute_products(
        const std::function<Estimates(Sample&)>& fit, Index split_count) const;

    /// A number of splits that is enough to compare similar estimates: more with few cells.
    [[nodiscard]] Index choose_split_count() const {
        return 2 * std::clamp<Index>(1000 / sample_.cell_count(), 1, 3);
    }

    /// The errors of the sum of the estimates with `weights`, from their products.
    SCENA_DECLARED [[nodiscard]] HeldOutError compute_errors(const MatrixD& products,
                                                             const VectorD& weights) const;

    SCENA_DECLARED [[nodiscard]] static double peak_bytes(Index genes, Index cells,
                                                          const Context& context);

private:
    Sample sample_;
};

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/pipeline/held_out.ipp"
#endif
