#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <optional>
#include <string>
#include <utility>

#include "scena/data/held_matrix.hpp"
#include "scena/data/subset.hpp"
#include "scena/io/counts/layer_choice.hpp"
#include "scena/io/counts/stored_runs.hpp"

namespace scena::inline SCENA_ABI::detail {

/// Reads a `HeldMatrix` as counts. Every read validates its values, as for a file.
class HeldRuns {
public:
    /// `location` prefixes error messages.
    HeldRuns(HeldMatrix matrix, std::string location)
        : matrix_(std::move(matrix)),
          location_(std::move(location)),
          by_cell_(matrix_.by == CompressedBy::cell),
          runs_(by_cell_ ? matrix_.cells : matrix_.genes),
          length_(by_cell_ ? matrix_.genes : matrix_.cells) {
        if (matrix_.genes <= 0 || matrix_.cells <= 0 || matrix_.genes > max_genes ||
            matrix_.cells > max_cells) {
            throw InputError(location_, "there are ", matrix_.genes, " genes and ", matrix_.cells,
                             " cells; give from 1 to ", max_genes, " and to ", max_cells);
        }
        if (!matrix_.fetch) check_sizes(matrix_.arrays, runs_);
    }

    /// Returns unvalidated values from the start, the middle and the end of the matrix.
    [[nodiscard]] Matrix sample() const {
        const Index runs = std::clamp<Index>(4 * sampled_values / length_, 1, runs_);
        std::vector<float> values;
        for (Index part = 0; part < 3; ++part) {
            const HeldArrays fetched =
                matrix_.fetch ? fetch({(runs_ - runs) * part / 2, runs}) : matrix_.arrays;
            const Index stored = size_of(fetched.values);
            const Index size = std::min(stored, sampled_values);
            values.resize(values.size() + size);
            copy_values(fetched.values, {(stored - size) * part / 2, size},
                        values.data() + values.size() - size);
        }
        return Eigen::Map<const Matrix>(values.data(), std::ssize(values), 1);
    }

    /// Must be called before `read`. Transposes a matrix by gene whose runs cannot be searched by
    /// cell.
    void prepare(const Context& context) {
        if (by_cell_ || (!matrix_.fetch && is_dense(matrix_.arrays))) return;
        SparseCells& cells = copy_.emplace(SparseCells{.gene_count = runs_});
        cells.offsets.assign(length_ + 1, 0);
        for_each_entry(context, [&](Index, Index cell, float) { ++cells.offsets[cell + 1]; });
        std::partial_sum(cells.offsets.begin(), cells.offsets.end(), cells.offsets.begin());
        require_memory(context, sparse_bytes(cells.nonzeros()),
                       location_ + "a matrix that is stored by gene",
                       "store it by cell, which is read in place");
        cells.genes.resize(cells.nonzeros());
        cells.values.resize(cells.nonzeros());
        auto next = cells.offsets;
        for_each_entry(context, [&](Index gene, Index cell, float value) {
            const auto slot = next[cell]++;
            if (slot >= cells.offsets[cell + 1])
                throw InputError(location_, "the matrix changed while it was read");
            cells.genes[slot] = static_cast<std::int32_t>(gene);
            cells.values[slot] = value;
        });
    }

    [[nodiscard]] bool in_memory() const { return copy_ || !matrix_.fetch; }

    void read(Range cells, SparseCells& chunk) const {
        if (by_cell_) return read_runs(cells, chunk);
        chunk.reset(runs_);
        if (copy_) return chunk.append(*copy_, cells);
        Matrix across;
        for (Range part : split_range(cells.size, 64)) {
            part.first += cells.first;
            across.resize(part.size, runs_);
            for (Index g = 0; g < runs_; ++g)
                copy_values(matrix_.arrays.values, {g * length_ + part.first, part.size},
                            across.col(g).data());
            append_dense_runs(across.transpose(), chunk, [&](Index c, Index gene, float value) {
                throw_invalid_entry(gene, part.first + c, value);
            });
        }
    }

private:
    [[nodiscard]] static bool is_dense(const HeldArrays& arrays) {
        return size_of(arrays.offsets) == 0;
    }

    void check_sizes(const HeldArrays& arrays, Index runs) const {
        if (is_dense(arrays) ? size_of(arrays.values) == runs * length_
                             : size_of(arrays.offsets) == runs + 1)
            return;
        throw InputError(location_, "the arrays do not fit a matrix of ", matrix_.genes,
                         " genes and ", matrix_.cells, " cells; make it anew");
    }

    [[nodiscard]] HeldArrays fetch(Range runs) const {
        HeldArrays arrays = matrix_.fetch(runs);
        check_sizes(arrays, runs.size);
        return arrays;
    }

    [[noreturn]] void throw_invalid_entry(Index run, Index position, float value) const {
        if (position < 0 || position >= length_) {
            throw InputError(location_, "the sparse matrix is damaged: an index of run ", run + 1,
                             " is out of the range 0 to ", length_ - 1, "; make it anew");
        }
        throw InputError(location_, "at cell ", (by_cell_ ? run : position) + 1, " and gene ",
                         (by_cell_ ? position : run) + 1, ", ", explain_invalid_count(value));
    }

    void read_runs(Range runs, SparseCells& chunk) const {
        const HeldArrays fetched = matrix_.fetch ? fetch(runs) : HeldArrays{};
        const HeldArrays& arrays = matrix_.fetch ? fetched : matrix_.arrays;
        const Index first = matrix_.fetch ? 0 : runs.first;
        if (!is_dense(arrays)) {
            copy_sparse(arrays, {first, runs.size}, chunk);
            return canonicalize_runs(chunk, [&](Index run, Index position, float value) {
                throw_invalid_entry(runs.first + run, position, value);
            });
        }
        chunk.reset(length_);
        Matrix values(length_, 1);
        for (Index r = 0; r < runs.size; ++r) {
            copy_values(arrays.values, {(first + r) * length_, length_}, values.data());
            append_dense_runs(values, chunk, [&](Index, Index position, float value) {
                throw_invalid_entry(runs.first + r, position, value);
            });
        }
    }

    void copy_sparse(const HeldArrays& arrays, Range runs, SparseCells& chunk) const {
        auto& offsets = chunk.offsets;
        std::visit(
            [&](auto held) {
                offsets.assign(held.begin() + runs.first, held.begin() + runs.end() + 1);
            },
            arrays.offsets);
        if (offsets.front() < 0 || !std::ranges::is_sorted(offsets) ||
            offsets.back() > std::min(size_of(arrays.values), size_of(arrays.positions))) {
            throw InputError(location_,
                             "the sparse matrix is damaged: its offsets do not fit its values; "
                             "make it anew");
        }
        const Range entries{offsets.front(), offsets.back() - offsets.front()};
        for (auto& offset : offsets) offset -= entries.first;
        chunk.gene_count = length_;
        chunk.genes.resize(entries.size);
        chunk.values.resize(entries.size);
        copy_values(arrays.values, entries, chunk.values.data());
        const auto narrow = [](auto position) {
            return std::in_range<std::int32_t>(position) ? static_cast<std::int32_t>(position) : -1;
        };
        std::visit(
            [&](auto held) {
                std::ranges::transform(held.subspan(entries.first, entries.size),
                                       chunk.genes.begin(), narrow);
            },
            arrays.positions);
    }

    template <class Use>
    void for_each_entry(const Context& context, const Use& use) const {
        ProgressReporter stage(context, "sorting by cell", runs_);
        SparseCells chunk;
        for (const Range runs : split_range(runs_, (Index{1} << 22) / length_ + 1)) {
            read_runs(runs, chunk);
            for (Index r = 0; r < runs.size; ++r) {
                for (auto k = chunk.offsets[r]; k < chunk.offsets[r + 1]; ++k)
                    use(runs.first + r, chunk.genes[k], chunk.values[k]);
            }
            stage.advance(runs.size);
        }
    }

    HeldMatrix matrix_;
    std::string location_;
    bool by_cell_;
    Index runs_;
    Index length_;
    std::optional<SparseCells> copy_;
};

}  // namespace scena::inline SCENA_ABI::detail
