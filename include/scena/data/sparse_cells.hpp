#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "scena/core/error.hpp"
#include "scena/core/types.hpp"

namespace scena::inline SCENA_ABI {

/// The non-zeros of one cell, in increasing order of gene.
struct CellEntries {
    std::span<const std::int32_t> genes;
    std::span<const float> values;

    [[nodiscard]] Index size() const { return std::ssize(genes); }
};

/// A genes x cells matrix in compressed columns. Offsets are 64-bit, so the non-zeros may pass
/// 2^31; gene positions are 32-bit, which saves a third of the memory. Within a cell, genes
/// increase strictly and no stored value is zero.
struct SparseCells {
    Index gene_count = 0;
    std::vector<std::int64_t> offsets = {0};
    std::vector<std::int32_t> genes = {};
    std::vector<float> values = {};

    [[nodiscard]] Index cell_count() const { return std::ssize(offsets) - 1; }
    [[nodiscard]] Index nonzeros() const { return offsets.back(); }

    [[nodiscard]] CellEntries cell(Index index) const {
        const auto first = offsets[index];
        const auto size = static_cast<std::size_t>(offsets[index + 1] - first);
        return {{genes.data() + first, size}, {values.data() + first, size}};
    }

    /// Empties the matrix and keeps its storage.
    void reset(Index new_gene_count) {
        gene_count = new_gene_count;
        offsets.assign(1, 0);
        genes.clear();
        values.clear();
    }

    /// Adds a value to the cell being built, unless it is zero.
    void push(Index gene, float value) {
        if (value == 0) return;
        genes.push_back(static_cast<std::int32_t>(gene));
        values.push_back(value);
    }

    void finish_cell() { offsets.push_back(std::ssize(genes)); }

    /// Appends the range `cells` of `other`.
    void append(const SparseCells& other, Range cells) {
        const auto first = other.offsets[cells.first];
        const auto last = other.offsets[cells.end()];
        const auto shift = nonzeros() - first;
        genes.insert(genes.end(), other.genes.begin() + first, other.genes.begin() + last);
        values.insert(values.end(), other.values.begin() + first, other.values.begin() + last);
        for (Index c = cells.first; c < cells.end(); ++c) {
            offsets.push_back(other.offsets[c + 1] + shift);
        }
    }
};

/// Establishes the invariant of `SparseCells` in place: within each cell, genes are sorted,
/// duplicates are summed, and zeros and negative gene indices are removed.
inline void sort_and_sum(SparseCells& matrix) {
    std::vector<std::pair<std::int32_t, float>> unordered;
    auto* const genes = matrix.genes.data();
    auto* const values = matrix.values.data();
    Index kept = 0;
    for (Index c = 0, begin = 0; c < matrix.cell_count(); ++c) {
        // Only out-of-order entries are sorted and merged back, so a few merged genes cost little.
        const Index first = kept;
        const Index end = matrix.offsets[c + 1];
        // Cell Ranger 3 lists each cell's genes from last to first.
        if (begin < end && genes[end - 1] >= 0 && genes[begin] > genes[end - 1]) {
            std::reverse(genes + begin, genes + end);
            std::reverse(values + begin, values + end);
        }
        std::int32_t previous = -1;
        unordered.clear();
        for (Index k = begin; k < end; ++k) {
            if (genes[k] < 0 || values[k] == 0) continue;
            if (genes[k] > previous) {
                previous = genes[kept] = genes[k];
                values[kept++] = values[k];
            } else {
                unordered.emplace_back(genes[k], values[k]);
            }
        }
        if (!unordered.empty()) {
            std::sort(unordered.begin(), unordered.end());
            Index ordered = kept;
            const Index merged_end = kept + std::ssize(unordered);
            for (Index to = merged_end; !unordered.empty();) {
                --to;
                if (ordered > first && genes[ordered - 1] > unordered.back().first) {
                    genes[to] = genes[--ordered];
                    values[to] = values[ordered];
                } else {
                    std::tie(genes[to], values[to]) = unordered.back();
                    unordered.pop_back();
                }
            }
            kept = first + 1;
            for (Index k = first + 1; k < merged_end; ++k) {
                if (genes[k] == genes[kept - 1]) {
                    values[kept - 1] += values[k];
                } else {
                    genes[kept] = genes[k];
                    values[kept++] = values[k];
                }
            }
        }
        begin = end;
        matrix.offsets[c + 1] = kept;
    }
    matrix.genes.resize(kept);
    matrix.values.resize(kept);
}

[[nodiscard]] inline SparseCells to_sparse(const MatrixView& dense) {
    SparseCells sparse{.gene_count = dense.rows()};
    for (Index c = 0; c < dense.cols(); ++c) {
        for (Index g = 0; g < dense.rows(); ++g) sparse.push(g, dense(g, c));
        sparse.finish_cell();
    }
    return sparse;
}

/// An `Eigen::SparseMatrix` or a map of one, whose header the caller has included.
template <class M>
concept EigenSparse = requires(const M& matrix) {
    matrix.outerIndexPtr();
    matrix.innerNonZeroPtr();
};

[[nodiscard]] inline Matrix to_dense(const SparseCells& sparse) {
    Matrix dense = Matrix::Zero(sparse.gene_count, sparse.cell_count());
    for (Index c = 0; c < sparse.cell_count(); ++c) {
        const auto [genes, values] = sparse.cell(c);
        for (std::size_t k = 0; k < genes.size(); ++k) dense(genes[k], c) = values[k];
    }
    return dense;
}

/// Transposes `sparse`, taking the entries from `values` instead of `sparse.values`. Calls
/// `on_move(from, to)` with each entry's old and new index.
template <class OnMove>
[[nodiscard]] SparseCells transpose(const SparseCells& sparse, const float* values,
                                    const OnMove& on_move) {
    SparseCells transposed{.gene_count = sparse.cell_count()};
    transposed.offsets.assign(sparse.gene_count + 1, 0);
    for (const auto gene : sparse.genes) ++transposed.offsets[gene + 1];
    std::partial_sum(transposed.offsets.begin(), transposed.offsets.end(),
                     transposed.offsets.begin());
    transposed.genes.resize(sparse.nonzeros());
    transposed.values.resize(sparse.nonzeros());
    auto next = transposed.offsets;
    for (Index c = 0; c < sparse.cell_count(); ++c) {
        for (auto k = sparse.offsets[c]; k < sparse.offsets[c + 1]; ++k) {
            const auto slot = next[sparse.genes[k]]++;
            transposed.genes[slot] = static_cast<std::int32_t>(c);
            transposed.values[slot] = values[k];
            on_move(k, slot);
        }
    }
    return transposed;
}

[[nodiscard]] inline SparseCells transpose(const SparseCells& sparse, const float* values) {
    return transpose(sparse, values, [](Index, Index) {});
}

[[nodiscard]] inline SparseCells transpose(const SparseCells& sparse) {
    return transpose(sparse, sparse.values.data());
}

template <EigenSparse M>
[[nodiscard]] SparseCells to_sparse(const M& matrix) {
    SparseCells sparse{.gene_count = matrix.innerSize()};
    sparse.genes.reserve(matrix.nonZeros());
    sparse.values.reserve(matrix.nonZeros());
    for (Index run = 0; run < matrix.outerSize(); ++run) {
        for (typename M::InnerIterator entry(matrix, run); entry; ++entry) {
            if (entry.index() < 0 || entry.index() >= sparse.gene_count)
                throw InputError("the sparse matrix has a value at position ", entry.index(),
                                 " of ", sparse.gene_count, "; positions count from 0");
            sparse.push(entry.index(), static_cast<float>(entry.value()));
        }
        sparse.finish_cell();
    }
    if constexpr (M::IsRowMajor) return transpose(sparse);
    return sparse;
}

}  // namespace scena::inline SCENA_ABI
