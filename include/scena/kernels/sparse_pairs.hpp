#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "scena/data/network.hpp"
#include "scena/data/sparse_cells.hpp"

/// Sparse genes x genes matrices, kept as `SparseCells` whose "cell" g is column g.

namespace scena::inline SCENA_ABI {

/// The symmetric matrix with these entries, each given once.
[[nodiscard]] inline SparseCells symmetric_sparse(Index genes, const std::vector<Edge>& entries) {
    const auto for_each_entry = [&](const auto& visit) {
        for (const Edge& entry : entries) {
            visit(entry.a, entry.b, entry.weight);
            if (entry.a != entry.b) visit(entry.b, entry.a, entry.weight);
        }
    };
    SparseCells matrix{.gene_count = genes};
    matrix.offsets.assign(genes + 1, 0);
    for_each_entry([&](std::int32_t column, std::int32_t, float) { ++matrix.offsets[column + 1]; });
    std::partial_sum(matrix.offsets.begin(), matrix.offsets.end(), matrix.offsets.begin());
    matrix.genes.resize(matrix.nonzeros());
    matrix.values.resize(matrix.nonzeros());
    auto next = matrix.offsets;
    for_each_entry([&](std::int32_t column, std::int32_t row, float value) {
        matrix.genes[next[column]] = row;
        matrix.values[next[column]++] = value;
    });
    return transpose(matrix);  // sorts each column
}

/// Adds `factor` times the range `rows` of the sparse `column` to `sum`, where `sum[0]` is row
/// `rows.first`.
inline void add_rows(CellEntries column, Range rows, float factor, float* sum) {
    Index k = std::ranges::lower_bound(column.genes, rows.first) - column.genes.begin();
    for (; k < column.size() && column.genes[k] < rows.end(); ++k)
        sum[column.genes[k] - rows.first] += factor * column.values[k];
}

/// Each column's sum of absolute values.
[[nodiscard]] inline Vector absolute_sums(const SparseCells& matrix) {
    Vector sums = Vector::Zero(matrix.cell_count());
    for (Index g = 0; g < sums.size(); ++g) {
        for (const float value : matrix.cell(g).values) sums[g] += std::abs(value);
    }
    return sums;
}

}  // namespace scena::inline SCENA_ABI
