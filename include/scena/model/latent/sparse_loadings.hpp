#pragma once

#include <vector>

#include "scena/kernels/pair_table.hpp"
#include "scena/kernels/sparse_pairs.hpp"

namespace scena::inline SCENA_ABI {

/// S: genes x factors, where each factor has few genes.
class SparseLoadings {
public:
    SparseLoadings() = default;
    /// "Cell" g of `by_gene` lists the factors of gene g, with its loadings.
    explicit SparseLoadings(SparseCells by_gene)
        : by_gene_(std::move(by_gene)), by_factor_(transpose(by_gene_)) {}

    [[nodiscard]] Index factor_count() const { return by_factor_.cell_count(); }
    [[nodiscard]] const SparseCells& by_gene() const { return by_gene_; }

    /// The diagonal of S Sᵀ.
    [[nodiscard]] Vector diagonal() const {
        return tabulate(by_gene_.cell_count(), [&](Index g) {
            const CellEntries gene = by_gene_.cell(g);
            return sum_of(gene.size(), [&](Index k) { return squared(gene.values[k]); });
        });
    }

    /// One entry of S Sᵀ.
    [[nodiscard]] float multiply_genes(Index a, Index b) const {
        const CellEntries x = by_gene_.cell(a);
        const CellEntries y = by_gene_.cell(b);
        float sum = 0;
        for (Index i = 0, j = 0; i < x.size() && j < y.size();) {
            if (x.genes[i] == y.genes[j]) sum += x.values[i] * y.values[j];
            ++(x.genes[i] < y.genes[j] ? i : j);
        }
        return sum;
    }

    /// Adds `factor` times a tile of S Sᵀ to `values`.
    void add_tile(Tile tile, MatrixSpan values, float factor = 1) const {
        for (Index j = 0; j < tile.columns.size; ++j) {
            const CellEntries gene = by_gene_.cell(tile.columns.first + j);
            for (Index k = 0; k < gene.size(); ++k)
                add_rows(by_factor_.cell(gene.genes[k]), tile.rows, factor * gene.values[k],
                         &values(0, j));
        }
    }

    [[nodiscard]] SparseLoadings scale_genes(const Vector& scale) const {
        SparseCells scaled = by_gene_;
        for (Index g = 0; g < scaled.cell_count(); ++g) {
            for (auto k = scaled.offsets[g]; k < scaled.offsets[g + 1]; ++k)
                scaled.values[k] *= scale[g];
        }
        return SparseLoadings(std::move(scaled));
    }

private:
    SparseCells by_gene_;
    SparseCells by_factor_;
};

}  // namespace scena::inline SCENA_ABI
