#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "scena/core/memory.hpp"
#include "scena/data/cell_source.hpp"
#include "scena/data/counts.hpp"

namespace scena::inline SCENA_ABI {

/// Indices of genes and of cells, each strictly increasing.
struct Selection {
    Indices genes;
    Indices cells;
};

/// Some genes and cells of another source, read on demand. A `CellSource`.
class Subset {
public:
    Subset(Cells source, Selection selection)
        : source_(std::move(source)),
          genes_(source_.genes().subset(checked(selection.genes, source_.gene_count()))),
          kept_cells_(std::move(selection.cells)),
          new_position_(source_.gene_count(), -1) {
        for (Index g = 0; g < genes_.size(); ++g) {
            new_position_[selection.genes[g]] = static_cast<std::int32_t>(g);
        }
        if (std::ssize(checked(kept_cells_, source_.cell_count())) < source_.cell_count()) {
            names_ = gather(source_.cells(), kept_cells_);
        }
    }

    [[nodiscard]] const GeneIndex& genes() const { return genes_; }
    [[nodiscard]] const std::vector<std::string>& cells() const {
        return names_ ? *names_ : source_.cells();
    }

    void read(Range cells, SparseCells& chunk) const {
        if (!names_ && genes_.size() == source_.gene_count()) return source_.read(cells, chunk);
        // Nearby cells are read in one call, since a file's cost per call exceeds its cost per
        // cell.
        constexpr Index max_span = 512;
        constexpr Index max_gap = 32;
        chunk.reset(genes_.size());
        SparseCells spanned;
        for (Index begin = cells.first, end = begin; begin < cells.end(); begin = end) {
            const Index first = kept_cells_[begin];
            for (++end; end < cells.end() && kept_cells_[end] - first < max_span; ++end) {
                if (kept_cells_[end] - kept_cells_[end - 1] > max_gap) break;
            }
            source_.read({first, kept_cells_[end - 1] - first + 1}, spanned);
            for (Index c = begin; c < end; ++c) append(spanned.cell(kept_cells_[c] - first), chunk);
        }
    }

private:
    static Indices& checked(Indices& kept, Index size) {
        if (std::adjacent_find(kept.begin(), kept.end(), std::greater_equal<>{}) != kept.end() ||
            (!kept.empty() && (kept.front() < 0 || kept.back() >= size))) {
            throw InputError("a selection must list increasing positions below ", size);
        }
        return kept;
    }

    /// Branch-free, since a branch on each entry would be mispredicted half the time.
    void append(CellEntries cell, SparseCells& chunk) const {
        Index size = chunk.nonzeros();
        chunk.genes.resize(size + cell.size());
        chunk.values.resize(size + cell.size());
        for (Index k = 0; k < cell.size(); ++k) {
            const auto gene = new_position_[cell.genes[k]];
            chunk.genes[size] = gene;
            chunk.values[size] = cell.values[k];
            size += static_cast<Index>(gene >= 0);
        }
        chunk.genes.resize(size);
        chunk.values.resize(size);
        chunk.finish_cell();
    }

    Cells source_;
    GeneIndex genes_;
    Indices kept_cells_;
    std::vector<std::int32_t> new_position_;
    /// Empty when every cell is kept.
    std::optional<std::vector<std::string>> names_;
};

[[nodiscard]] inline Cells select_genes(const Cells& source, Indices genes) {
    return Subset(source, {std::move(genes), all_indices(source.cell_count())});
}

[[nodiscard]] inline Cells select_cells(const Cells& source, Indices cells) {
    return Subset(source, {all_indices(source.gene_count()), std::move(cells)});
}

/// Bytes that sparse counts take in memory.
[[nodiscard]] inline double sparse_bytes(Index nonzeros) {
    return bytes_of<float>(2, nonzeros);
}

/// Reads a source into memory. Pass `nonzeros` if known: growing would double the peak.
[[nodiscard]] inline Counts collect(const Cells& source, const Context& context = {},
                                    Index nonzeros = 0) {
    const auto check = [&](Index count) {
        require_memory(context, sparse_bytes(count), "holding these counts in memory",
                       "use fewer genes or cells");
    };
    check(nonzeros);
    SparseCells matrix{.gene_count = source.gene_count()};
    matrix.genes.reserve(nonzeros);
    matrix.values.reserve(nonzeros);
    for_each_chunk_in_order(source, context, "loading", [&](const SparseCells& chunk, Range cells) {
        matrix.append(chunk, {0, cells.size});
        check(matrix.nonzeros());
    });
    return {source.genes(), source.cells(), std::move(matrix)};
}

}  // namespace scena::inline SCENA_ABI
