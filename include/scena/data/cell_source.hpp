#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "scena/core/gene_index.hpp"
#include "scena/core/parallel.hpp"
#include "scena/core/stage.hpp"
#include "scena/data/sparse_cells.hpp"

namespace scena::inline SCENA_ABI {

/// Counts that can be read a range of cells at a time, any number of times and from several threads
/// at once. `read` replaces the contents of `chunk`.
template <class S>
concept CellSource = requires(const S& source, Range cells, SparseCells& chunk) {
    { source.genes() } -> std::same_as<const GeneIndex&>;
    { source.cells() } -> std::same_as<const std::vector<std::string>&>;
    source.read(cells, chunk);
};

/// A type-erased handle on any `CellSource`, so that algorithms are compiled once. It owns an
/// rvalue source, and refers to an lvalue source, which must then outlive it.
class Cells {
public:
    template <class S>
        requires(!std::same_as<std::remove_cvref_t<S>, Cells> && CellSource<std::remove_cvref_t<S>>)
    Cells(S&& source) {  // NOLINT(bugprone-forwarding-reference-overload): Cells is excluded above
        using Source = std::remove_cvref_t<S>;
        std::shared_ptr<const Source> held;
        if constexpr (std::is_lvalue_reference_v<S>) {
            held = {std::shared_ptr<void>{}, &source};
        } else {
            held = std::make_shared<const Source>(std::forward<S>(source));
        }
        genes_ = &held->genes();
        cells_ = &held->cells();
        read_ = [held](Range cells, SparseCells& chunk) { held->read(cells, chunk); };
    }

    [[nodiscard]] const GeneIndex& genes() const { return *genes_; }
    [[nodiscard]] const std::vector<std::string>& cells() const { return *cells_; }
    [[nodiscard]] Index gene_count() const { return genes_->size(); }
    [[nodiscard]] Index cell_count() const { return std::ssize(*cells_); }
    void read(Range cells, SparseCells& chunk) const { read_(cells, chunk); }

private:
    const GeneIndex* genes_;
    const std::vector<std::string>* cells_;
    std::function<void(Range, SparseCells&)> read_;
};

/// The number of cells to read at once, small enough for the cache and for load balancing.
[[nodiscard]] inline Index chunk_size(const Cells& source) {
    constexpr Index entries_per_chunk = Index{1} << 21;
    const Index fitting = entries_per_chunk / std::max<Index>(source.gene_count(), 1);
    return std::clamp<Index>(std::min(fitting, source.cell_count() / 16 + 1), 32, 2048);
}

/// Calls `body(chunk, cells, worker)` for each chunk of cells, in parallel.
inline void for_each_chunk(const Cells& source, const Context& context, std::string_view name,
                           FunctionRef<void(const SparseCells&, Range, int)> body) {
    const Index grain = chunk_size(source);
    ProgressReporter stage(context, name, source.cell_count());
    std::vector<SparseCells> chunks(thread_count(context));
    parallel_ranges(context, source.cell_count(), grain, [&](Range cells, int worker) {
        source.read(cells, chunks[worker]);
        body(chunks[worker], cells, worker);
        stage.advance(cells.size);
    });
}

/// One pass in the order of the cells: chunks are read in parallel, and `body(chunk, cells)` runs
/// on the calling thread.
inline void for_each_chunk_in_order(const Cells& source, const Context& context,
                                    std::string_view name,
                                    FunctionRef<void(const SparseCells&, Range)> body) {
    constexpr Index grain = 256;
    std::vector<SparseCells> chunks(Index{4} * thread_count(context));
    ProgressReporter stage(context, name, source.cell_count());
    for (const Range batch : split_range(source.cell_count(), grain * std::ssize(chunks))) {
        const auto parts = split_range(batch, grain);
        parallel_for(context, std::ssize(parts),
                     [&](Index p, int) { source.read(parts[p], chunks[p]); });
        for (std::size_t p = 0; p < parts.size(); ++p) body(chunks[p], parts[p]);
        stage.advance(batch.size);
    }
}

}  // namespace scena::inline SCENA_ABI
