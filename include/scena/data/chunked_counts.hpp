#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "scena/data/cell_source.hpp"

namespace scena::inline SCENA_ABI {

/// Another source, held in memory as the chunks in which it was read. Unlike `collect`, all threads
/// can fill it at once. A `CellSource`.
class ChunkedCounts {
public:
    ChunkedCounts(const Cells& source, const Context& context)
        : genes_(source.genes()),
          cells_(source.cells()),
          chunk_cells_(chunk_size(source)),
          chunks_(source.cell_count() / chunk_cells_ + 1) {
        for_each_chunk(source, context, "loading", [&](const SparseCells& chunk, Range cells, int) {
            chunks_[cells.first / chunk_cells_] = chunk;
        });
    }

    [[nodiscard]] const GeneIndex& genes() const { return genes_; }
    [[nodiscard]] const std::vector<std::string>& cells() const { return cells_; }

    void read(Range cells, SparseCells& chunk) const {
        chunk.reset(genes_.size());
        for (Index cell = cells.first; cell < cells.end();) {
            const Index within = cell % chunk_cells_;
            const Index size = std::min(chunk_cells_ - within, cells.end() - cell);
            chunk.append(chunks_[cell / chunk_cells_], {within, size});
            cell += size;
        }
    }

private:
    GeneIndex genes_;
    std::vector<std::string> cells_;
    Index chunk_cells_;
    std::vector<SparseCells> chunks_;
};

}  // namespace scena::inline SCENA_ABI
