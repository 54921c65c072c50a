#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "scena/io/counts/stored_counts.hpp"

/// Validates the values of a file or an object as they are read. A run is one cell or one gene.

namespace scena::inline SCENA_ABI {

/// Throws for an entry whose `position` is out of range, or whose `value` fails `is_count`.
using InvalidEntryHandler = FunctionRef<void(Index run, Index position, float value)>;

namespace detail {

/// True if the indices of `run` increase strictly within [0, length) and its values are positive
/// and finite. Vectorised; the sum detects NaN, which a minimum may miss.
[[nodiscard]] inline bool is_canonical(CellEntries run, Index length) {
    const Index size = run.size();
    if (size == 0) return true;
    using Positions = Eigen::Map<const Eigen::ArrayXi>;
    const Positions positions(run.genes.data(), size);
    const Eigen::Map<const Eigen::ArrayXf> values(run.values.data(), size);
    return positions.minCoeff() >= 0 && run.genes.back() < length && values.minCoeff() > 0 &&
           std::isfinite(values.sum()) &&
           (size == 1 ||
            (Positions(&run.genes[1], size - 1) - Positions(run.genes.data(), size - 1))
                    .minCoeff() > 0);
}

}  // namespace detail

/// Validates `runs`, and establishes the invariant of `SparseCells`.
inline void canonicalize_runs(SparseCells& runs, InvalidEntryHandler throw_invalid_entry) {
    bool all_canonical = true;
    for (Index r = 0; r < runs.cell_count(); ++r) {
        const CellEntries run = runs.cell(r);
        if (detail::is_canonical(run, runs.gene_count)) continue;
        for (Index k = 0; k < run.size(); ++k) {
            if (run.genes[k] < 0 || run.genes[k] >= runs.gene_count || !is_count(run.values[k]))
                throw_invalid_entry(r, run.genes[k], run.values[k]);
        }
        all_canonical = false;
    }
    if (!all_canonical) sort_and_sum(runs);
}

/// Adds each column of `block` as a run.
inline void append_dense_runs(const Matrix& block, SparseCells& runs,
                              InvalidEntryHandler throw_invalid_entry) {
    for (Index c = 0; c < block.cols(); ++c) {
        const float* const first = block.data() + c * block.rows();
        const Eigen::Map<const Eigen::ArrayXf> values(first, block.rows());
        if (!(values.minCoeff() >= 0 && std::isfinite(values.sum()))) {
            const float* const bad = std::find_if_not(first, first + block.rows(), is_count);
            if (bad != first + block.rows()) throw_invalid_entry(c, bad - first, *bad);
        }
        // Branch-free, since a branch on each value would often be mispredicted.
        Index size = runs.nonzeros();
        const Index end = size + (block.rows() - std::count(first, first + block.rows(), 0.0F));
        runs.genes.resize(end);
        runs.values.resize(end);
        for (Index g = 0; size < end; ++g) {
            runs.genes[size] = static_cast<std::int32_t>(g);
            runs.values[size] = values[g];
            size += static_cast<Index>(values[g] != 0);
        }
        runs.finish_cell();
    }
}

}  // namespace scena::inline SCENA_ABI
