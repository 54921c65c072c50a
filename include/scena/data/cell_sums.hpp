#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "scena/data/cell_source.hpp"

namespace scena::inline SCENA_ABI {

/// A `rows` x `columns` table of sums over the cells, to which `add(chunk, cells, sums)` adds one
/// chunk. Chunks are assigned to threads round-robin, so the result is bitwise reproducible. Each
/// rank of `context.team` reads its own range of cells.
[[nodiscard]] inline MatrixD sum_over_cells(
    const Cells& source, const Context& context, std::string_view name, Index rows, Index columns,
    FunctionRef<void(const SparseCells&, Range, MatrixD&)> add) {
    const Range share = context.team.share(source.cell_count());
    const auto chunks = split_range(share, chunk_size(source));
    const Index worker_count = std::clamp<Index>(std::ssize(chunks), 1, thread_count(context));
    std::vector<MatrixD> sums(worker_count);
    ProgressReporter stage(context, name, share.size);
    parallel_for(context, worker_count, [&](Index worker, int) {
        sums[worker].setZero(rows, columns);
        SparseCells chunk;
        for (Index next = worker; next < std::ssize(chunks); next += worker_count) {
            source.read(chunks[next], chunk);
            add(chunk, chunks[next], sums[worker]);
            stage.advance(chunks[next].size);
        }
    });
    for (Index worker = 1; worker < worker_count; ++worker) sums[0] += sums[worker];
    context.team.all_reduce_sum(sums[0].data(), sums[0].size());
    return std::move(sums[0]);
}

}  // namespace scena::inline SCENA_ABI
