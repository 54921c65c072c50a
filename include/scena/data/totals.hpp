#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "scena/data/cell_sums.hpp"

namespace scena::inline SCENA_ABI {

/// The margins of a count matrix.
struct Totals {
    /// Each cell's sum: its library size.
    VectorD depth;
    /// The number of genes that are not zero in each cell.
    VectorD cell_detected;
    VectorD gene_sum;
    /// The number of cells in which each gene is not zero.
    VectorD gene_detected;
    /// The squared coefficient of variation of each gene's share of its cell, less counting noise.
    VectorD gene_dispersion;
    /// 1 for a gene whose value is not the same in every cell, else 0.
    VectorD gene_varies;
    /// The number of values equal to 1 in each cell, and in each gene.
    VectorD cell_ones;
    VectorD gene_ones;
    /// Each cell's largest value, and its number of values that are not integers.
    Vector cell_max = {};
    Vector cell_fractional = {};
    /// A 52-bit hash of each cell's entries. It is a double so that ranks can sum it.
    VectorD cell_hash = {};
    double largest = 0;
    /// The number of values that are not integers.
    double fractional = 0;
    /// The number of cells with many zeros and many other values, none of which is 1.
    double cells_without_ones = 0;

    [[nodiscard]] Index nonzeros() const { return static_cast<Index>(gene_detected.sum()); }

    /// The margins of some genes and cells, each still a sum over the whole matrix. Those that only
    /// serve to screen the input are left empty.
    [[nodiscard]] Totals subset(const Indices& genes, const Indices& cells) const {
        return {.depth = gather(depth, cells),
                .cell_detected = gather(cell_detected, cells),
                .gene_sum = gather(gene_sum, genes),
                .gene_detected = gather(gene_detected, genes),
                .gene_dispersion = gather(gene_dispersion, genes),
                .gene_varies = gather(gene_varies, genes),
                .cell_ones = gather(cell_ones, cells),
                .gene_ones = gather(gene_ones, genes),
                .largest = largest,
                .fractional = fractional,
                .cells_without_ones = cells_without_ones};
    }

private:
    [[nodiscard]] static VectorD gather(const VectorD& margin, const Indices& indices) {
        VectorD part(std::ssize(indices));
        for (Index i = 0; i < part.size(); ++i) part[i] = margin[indices[i]];
        return part;
    }
};

SCENA_DECLARED [[nodiscard]] Totals count_totals(const Cells& source, const Context& context = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/data/totals.ipp"
#endif
