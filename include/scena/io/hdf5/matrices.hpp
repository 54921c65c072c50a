#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "scena/data/subset.hpp"
#include "scena/io/counts/stored_runs.hpp"
#include "scena/io/hdf5/numbers.hpp"

/// Sparse and dense matrices in HDF5, read as counts.

#if SCENA_HAVE_HDF5

namespace scena::inline SCENA_ABI::hdf5 {

/// The major axis: whether each row of a dense matrix, or each run of a sparse one, is a cell or a
/// gene.
enum class Major { cells, genes };

namespace detail {

[[noreturn]] inline void throw_invalid_value(const Node& node, Index cell, Index gene,
                                             float value) {
    node.fail("at cell ", cell + 1, " and gene ", gene + 1, ", ", explain_invalid_count(value));
}

/// Reads the arrays `indptr`, `indices` and `data` of a CSR or CSC matrix.
class SparseRuns {
public:
    SparseRuns(const Node& group, Index runs, Index length, Major major, const Context& context)
        : indices_(group["indices"], context),
          data_(group["data"], context),
          length_(length),
          major_(major) {
        const Numbers offsets(group["indptr"], context);
        if (offsets.rows() != 1 || offsets.columns() != runs + 1) {
            offsets.node().fail_damaged(
                concat("it has ", offsets.columns(), " offsets for ", runs, " cells or genes"));
        }
        offsets.read({0, runs + 1}, offsets_);
        // A run may have duplicate indices, but more than twice `length` entries indicate
        // corruption.
        const auto implausible = [&](Index first, Index end) {
            return end < first || end - first > 2 * length + 16;
        };
        if (offsets_.front() != 0 ||
            std::adjacent_find(offsets_.begin(), offsets_.end(), implausible) != offsets_.end() ||
            nonzeros() > std::min(indices_.columns(), data_.columns())) {
            offsets.node().fail_damaged("its offsets do not fit the data");
        }
    }

    [[nodiscard]] Index nonzeros() const { return offsets_.back(); }

    void read(Range runs, SparseCells& chunk) const {
        const Range entries{offsets_[runs.first], offsets_[runs.end()] - offsets_[runs.first]};
        chunk.gene_count = length_;
        chunk.offsets.assign(offsets_.begin() + runs.first, offsets_.begin() + runs.end() + 1);
        for (auto& offset : chunk.offsets) offset -= entries.first;
        // Reads in steps, so that a corrupt entry count fails before all of it is allocated.
        constexpr Index step = Index{1} << 24;
        for (const Range part : split_range(std::max<Index>(entries.size, 1), step)) {
            const Index end = std::min(part.end(), entries.size);
            const Range stored{entries.first + part.first, end - part.first};
            chunk.genes.resize(end);
            chunk.values.resize(end);
            indices_.read({0, 1}, stored, chunk.genes.data() + part.first);
            data_.read({0, 1}, stored, chunk.values.data() + part.first);
        }
        canonicalize_runs(chunk, [&](Index run, Index position, float value) {
            const Index number = runs.first + run;
            if (position < 0 || position >= length_) {
                indices_.node().fail_damaged(concat("an index of run ", number + 1,
                                                    " is out of the range 0 to ", length_ - 1));
            }
            const bool by_cell = major_ == Major::cells;
            throw_invalid_value(data_.node(), by_cell ? number : position,
                                by_cell ? position : number, value);
        });
    }

private:
    Numbers indices_;
    Numbers data_;
    std::vector<std::int64_t> offsets_;
    Index length_;
    Major major_;
};

inline void read_dense_cells(const Numbers& numbers, Major major, Range cells, SparseCells& chunk) {
    const bool by_cell = major == Major::cells;
    const Index genes = by_cell ? numbers.columns() : numbers.rows();
    chunk.reset(genes);
    Matrix block;
    for (Range part :
         split_range(cells.size, (Index{1} << (by_cell ? 18 : 22)) / std::max<Index>(genes, 1))) {
        part.first += cells.first;
        block.resize(by_cell ? genes : part.size, by_cell ? part.size : genes);
        numbers.read(by_cell ? part : Range{0, genes}, by_cell ? Range{0, genes} : part,
                     block.data());
        if (!by_cell) block = block.transpose().eval();
        append_dense_runs(block, chunk, [&](Index c, Index gene, float value) {
            throw_invalid_value(numbers.node(), part.first + c, gene, value);
        });
    }
}

}  // namespace detail

/// Makes `stored` stream from the dense `dataset`. Its genes and cells must be set.
inline void attach_dense(StoredCounts& stored, const Node& dataset, Major major,
                         const Context& context) {
    const bool by_cell = major == Major::cells;
    const Numbers numbers(dataset, context, by_cell ? 0 : 1);
    if ((by_cell ? numbers.rows() : numbers.columns()) != std::ssize(stored.cells) ||
        (by_cell ? numbers.columns() : numbers.rows()) != std::ssize(stored.genes)) {
        dataset.fail("the matrix is ", numbers.rows(), " x ", numbers.columns(),
                     " and the file names ", stored.cells.size(), " cells and ",
                     stored.genes.size(), " genes");
    }
    stored.stream = [numbers, major](Range cells, SparseCells& chunk) {
        detail::read_dense_cells(numbers, major, cells, chunk);
    };
}

/// Makes `stored` stream from the sparse `group`. A matrix that is stored by gene is loaded
/// instead.
inline void attach_sparse(StoredCounts& stored, const Node& group, Major major,
                          const Context& context) {
    const Index genes = std::ssize(stored.genes);
    const Index cells = std::ssize(stored.cells);
    if (major == Major::cells) {
        stored.stream = [runs = std::make_shared<const detail::SparseRuns>(group, cells, genes,
                                                                           major, context)](
                            Range range, SparseCells& chunk) { runs->read(range, chunk); };
        return;
    }
    const detail::SparseRuns runs(group, genes, cells, major, context);
    group["indices"].require_stored(static_cast<double>(runs.nonzeros()));
    require_memory(context, 2 * sparse_bytes(runs.nonzeros()),
                   concat(group.file().string(), ", which is stored by gene (CSC),"),
                   "store it by cell, which streams: adata.X = adata.X.tocsr()");
    SparseCells by_gene;
    runs.read({0, genes}, by_gene);
    stored.matrix = transpose(by_gene);
}

}  // namespace scena::inline SCENA_ABI::hdf5

#endif
