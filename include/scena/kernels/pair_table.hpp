#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "scena/core/memory.hpp"
#include "scena/core/pages.hpp"
#include "scena/linalg/products.hpp"
#include "scena/linalg/vectors.hpp"

namespace scena::inline SCENA_ABI {

/// A block of gene pairs on or above the diagonal. One on the diagonal holds both triangles.
struct Tile {
    Range rows;
    Range columns;
};

/// The upper half of a genes x genes matrix, or a panel of its rows, in horizontal strips.
class PairTable {
public:
    static constexpr Index strip_height = 256;

    [[nodiscard]] static double bytes(Index genes, Range rows) {
        return bytes_of(rows.size,
                        genes - rows.first - std::max<Index>(rows.size - strip_height, 0) / 2);
    }

    /// Holds zeros for `rows`, which start at a multiple of the strip height.
    void reset(Index genes, Range rows, const Context& context) {
        allocate(genes, rows);
        parallel_for(context, strip_count(), [&](Index s, int) { strip(s).setZero(); });
    }

    [[nodiscard]] bool holds(Tile tile) const {
        return !rows_.empty() && tile.rows.first >= rows_.front().first &&
               tile.rows.end() <= rows_.back().end();
    }

    /// Entry (a, b) of a whole table.
    [[nodiscard]] float operator()(Index a, Index b) const {
        const Index s = std::min(a, b) / strip_height;
        return values_(std::min(a, b) % strip_height,
                       starts_[s] + std::max(a, b) - s * strip_height);
    }

    [[nodiscard]] Index strip_count() const { return std::ssize(rows_); }
    [[nodiscard]] Range strip_rows(Index s) const { return rows_[s]; }
    /// The strip's rows, padded to the full height, from the diagonal to the last gene.
    [[nodiscard]] MatrixSpan strip(Index s) { return values_.middleCols(starts_[s], width(s)); }

    [[nodiscard]] MatrixView operator[](Tile tile) const {
        return values_.block(0, first_column(tile), tile.rows.size, tile.columns.size);
    }
    [[nodiscard]] MatrixSpan operator[](Tile tile) {
        return values_.block(0, first_column(tile), tile.rows.size, tile.columns.size);
    }

    /// Gives back the memory of one strip, which is never to be read again.
    void release(Range rows) {
        const Index s = strip_of(rows);
        detail::release_pages(values_.col(starts_[s]).data(), strip_height * width(s));
    }

    /// The whole table in which this one's gene p is `order[p]`; `positions` is the inverse.
    [[nodiscard]] PairTable reordered(const Indices& order, const Indices& positions,
                                      const Context& context) const {
        const Index genes = std::ssize(order);
        PairTable table;
        table.allocate(genes, {0, genes});
        constexpr Index width = 32;
        std::vector<Matrix> scratch(thread_count(context), Matrix(genes, width));
        parallel_ranges(context, genes, width, [&](Range columns, int worker) {
            Matrix& full = scratch[worker];
            copy_columns(columns, full.leftCols(columns.size));
            for (Index j = 0; j < columns.size; ++j) {
                const Index gene = order[columns.first + j];
                const float* const from = &full(0, j);
                for (Index s = 0; s <= gene / strip_height; ++s) {
                    const Range rows = rows_[s];
                    float* const to = &table.values_(0, first_column({rows, {gene, 1}}));
                    for (Index i = 0; i < rows.size; ++i) to[i] = from[positions[rows.first + i]];
                }
            }
        });
        return table;
    }

    /// The whole symmetric matrix times `block`.
    [[nodiscard]] Matrix times(const Matrix& block, const Context& context) const {
        const Index lanes = std::min<Index>(thread_count(context), strip_count());
        std::vector<Matrix> sums(lanes, Matrix::Zero(block.rows(), block.cols()));
        parallel_for(context, lanes, [&](Index lane, int) {
            for (Index s = lane; s < strip_count(); s += lanes) {
                const Range rows = rows_[s];
                const MatrixView strip = (*this)[{rows, {rows.first, width(s)}}];
                const Index beyond = strip.cols() - rows.size;
                multiply_into(sums[lane].middleRows(rows.first, rows.size), strip,
                              block.bottomRows(strip.cols()), context, {1, 1});
                if (beyond == 0) continue;
                multiply_into(sums[lane].bottomRows(beyond), strip.rightCols(beyond).transpose(),
                              block.middleRows(rows.first, rows.size), context, {1, 1});
            }
        });
        for (Index lane = 1; lane < lanes; ++lane)
            add_scaled(sums[0].data(), 1, sums[lane].data(), block.size());
        return sums[0];
    }

private:
    void allocate(Index genes, Range rows) {
        rows_ = split_range(rows, strip_height);
        starts_ = {0};
        for (const Range strip : rows_) starts_.push_back(starts_.back() + genes - strip.first);
        values_.resize(0, 0);
        values_ = large_matrix(strip_height, starts_.back());
    }

    /// Columns of the whole symmetric matrix, from within one strip.
    void copy_columns(Range columns, MatrixSpan full) const {
        const Index own = columns.first / strip_height;
        for (Index s = 0; s <= own; ++s)
            full.middleRows(rows_[s].first, rows_[s].size) = (*this)[{rows_[s], columns}];
        const Range below{rows_[own].end(), full.rows() - rows_[own].end()};
        if (below.size == 0) return;
        copy_transposed(
            (*this)[{rows_[own], below}].middleRows(columns.first % strip_height, columns.size),
            full.bottomRows(below.size));
    }

    [[nodiscard]] Index strip_of(Range rows) const {
        return (rows.first - rows_.front().first) / strip_height;
    }
    [[nodiscard]] Index width(Index s) const { return starts_[s + 1] - starts_[s]; }
    [[nodiscard]] Index first_column(Tile tile) const {
        return starts_[strip_of(tile.rows)] + tile.columns.first - tile.rows.first;
    }

    std::vector<Range> rows_;
    /// The strips stand side by side in `values_`, from these columns.
    Indices starts_;
    Matrix values_;
};

/// The tiles that cover some rows of the upper half.
[[nodiscard]] inline std::vector<Tile> upper_tiles(Index genes, Range panel) {
    std::vector<Tile> tiles;
    for (const Range rows : split_range(panel, PairTable::strip_height)) {
        for (const Range columns :
             split_range({rows.first, genes - rows.first}, PairTable::strip_height)) {
            tiles.push_back({rows, columns});
        }
    }
    return tiles;
}

/// How many leading rows of the tile's column `j` lie strictly above the diagonal.
[[nodiscard]] inline Index rows_above_diagonal(Tile tile, Index j) {
    return std::min(tile.rows.size, tile.columns.first + j - tile.rows.first);
}

/// Calls `visit(row, column)` for the entries of a tile strictly above the diagonal whose `values`
/// exceed `floor` in magnitude.
template <class Visit>
void for_each_pair_above(Tile tile, const Matrix& values, float floor, const Visit& visit) {
    for (Index j = 0; j < tile.columns.size; ++j) {
        const float* column = &values(0, j);
        for (Index i = 0, rows = rows_above_diagonal(tile, j); i < rows; ++i) {
            if (std::abs(column[i]) > floor) [[unlikely]]
                visit(i, j);
        }
    }
}

/// Replaces each entry of a tile by `value(row, column, entry)`.
template <class Value>
void update_tile(MatrixSpan values, const Value& value) {
    for (Index j = 0; j < values.cols(); ++j) {
        float* column = &values(0, j);
        for (Index i = 0; i < values.rows(); ++i) column[i] = value(i, j, column[i]);
    }
}

/// Multiplies entry (g, h) of a tile by `scale[g] * scale[h]`.
inline void scale_tile(Tile tile, const Vector& scale, MatrixSpan values) {
    for (Index j = 0; j < tile.columns.size; ++j) {
        multiply_entries(&values(0, j), scale[tile.columns.first + j], &scale[tile.rows.first],
                         tile.rows.size);
    }
}

/// One tile of F Gᵀ, for factors with a row for each gene.
inline void factor_tile(Tile tile, const MatrixView& left, const MatrixView& right,
                        MatrixSpan values, Scaling scaling = {}) {
    // A matrix without columns has no storage to point into.
    const auto rows_of = [](const MatrixView& factor, Range rows) {
        return factor.middleRows(factor.cols() == 0 ? 0 : rows.first, rows.size);
    };
    multiply_into(values, rows_of(left, tile.rows), rows_of(right, tile.columns).transpose(),
                  {.threads = 1}, scaling);
}

/// One tile of F Fᵀ.
inline void factor_tile(Tile tile, const MatrixView& factor, MatrixSpan values,
                        Scaling scaling = {}) {
    factor_tile(tile, factor, factor, values, scaling);
}

}  // namespace scena::inline SCENA_ABI
