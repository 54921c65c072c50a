#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "scena/kernels/feature.hpp"
#include "scena/kernels/pair_table.hpp"

/// Sums over the cells of products of two genes' features: the step that costs genes² x cells.
/// Features are centred before they are multiplied, so float sums do not cancel.

namespace scena::inline SCENA_ABI {

/// Requests that entry (g, h) of `table` be the sum over the cells of `left` for gene g times
/// `right` for gene h.
struct PairProduct {
    std::shared_ptr<const Feature> left;
    std::shared_ptr<const Feature> right;
    std::shared_ptr<PairTable> table = std::make_shared<PairTable>();
};

/// The choice of kernel for each pair. Pairs among the first `dense` genes use BLAS. Any other pair
/// uses the sparse kernel, at a cost proportional to its later gene's non-zeros.
struct KernelPlan {
    /// The gene at each position of the tables.
    Indices order;
    Index dense = 0;

    /// Per entry, the sparse kernel is about a third as fast as BLAS.
    static constexpr double dense_share = 0.3;

    /// Keeps the order of the genes. `density` is the fraction of non-zeros.
    [[nodiscard]] static KernelPlan plain(Index genes, double density) {
        return {all_indices(genes), density < dense_share ? 0 : genes};
    }

    /// Orders the genes by decreasing `density`, so that a pair's cost is that of its sparser gene.
    /// That halves the work on most counts.
    SCENA_DECLARED [[nodiscard]] static KernelPlan sorted(const VectorD& density);

    /// The inverse of `order`.
    [[nodiscard]] Indices positions() const {
        Indices inverse(order.size());
        for (Index p = 0; p < std::ssize(order); ++p) inverse[order[p]] = p;
        return inverse;
    }
};

namespace detail {

inline constexpr Index product_chunk = 1024;

}  // namespace detail

/// Scratch memory of `sum_pair_products`, for each distinct feature.
[[nodiscard]] inline double pair_product_scratch(Index genes, Index cells, const Context& context) {
    return 2.0 * thread_count(context) * bytes_of(genes, std::min(cells, detail::product_chunk));
}

/// Fills the rows `panel` of every product's table in one pass over the cells.
SCENA_DECLARED void sum_pair_products(const Cells& source, const std::vector<PairProduct>& products,
                                      Range panel, KernelPlan plan, const Context& context);

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/kernels/pair_products.ipp"
#endif
