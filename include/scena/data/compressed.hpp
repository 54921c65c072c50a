#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "scena/core/gene_index.hpp"
#include "scena/data/sparse_cells.hpp"

namespace scena::inline SCENA_ABI {

/// The major axis of a compressed matrix; a "run" is one slice along it. With genes in rows, as in
/// R and Eigen, CSC is by cell; with cells in rows, as in AnnData, CSR is.
enum class CompressedBy { cell, gene };

/// The three arrays of a CSR or CSC matrix, in the caller's types, with positions from 0.
template <class Offset, class Position, class Value>
struct Compressed {
    /// scipy's indptr, R's p.
    std::span<const Offset> offsets;
    /// scipy's indices, R's i.
    std::span<const Position> positions;
    std::span<const Value> values;
    CompressedBy by = CompressedBy::cell;

    /// Throws `InputError` unless the arrays are valid counts of `genes` and `cells`. Returns true
    /// if they are canonical: each run's positions increase strictly, and no stored value is zero.
    [[nodiscard]] bool check(const GeneIndex& genes, const std::vector<std::string>& cells) const {
        const bool by_cell = by == CompressedBy::cell;
        const auto& runs = by_cell ? cells : genes.names();
        const auto& across = by_cell ? genes.names() : cells;
        const char* const run_kind = by_cell ? "cell" : "gene";
        const char* const kind = by_cell ? "gene" : "cell";
        if (offsets.size() != runs.size() + 1) {
            throw InputError("the counts have ", offsets.size(), " offsets for ", runs.size(), ' ',
                             run_kind, "s, and need one more than ", run_kind,
                             "s; check which way they are compressed");
        }
        if (offsets.front() != 0 || !std::is_sorted(offsets.begin(), offsets.end()) ||
            std::cmp_not_equal(offsets.back(), positions.size()) ||
            positions.size() != values.size()) {
            throw InputError(
                "the offsets of the counts must rise from 0 to the number of positions (",
                positions.size(), ") and of values (", values.size(), "), and go from ",
                offsets.front(), " to ", offsets.back());
        }
        bool is_canonical = true;
        for (std::size_t run = 0; run < runs.size(); ++run) {
            std::int64_t previous = -1;
            for (auto k = offsets[run]; k < offsets[run + 1]; ++k) {
                const auto position = static_cast<std::int64_t>(positions[k]);
                if (position < 0 || position >= std::ssize(across)) {
                    throw InputError("the ", run_kind, ' ', in_quotes(runs[run]),
                                     " has a value at position ", position, " of ", across.size(),
                                     ' ', kind, "s; positions count from 0");
                }
                const auto value = static_cast<double>(values[k]);
                if (!(value >= 0 && value <= std::numeric_limits<float>::max())) {
                    throw InputError("gene ", in_quotes(by_cell ? across[position] : runs[run]),
                                     " is ", value, " in cell ",
                                     in_quotes(by_cell ? runs[run] : across[position]),
                                     "; give raw counts, which are finite and not negative");
                }
                is_canonical &= position > previous && static_cast<float>(value) != 0;
                previous = position;
            }
        }
        return is_canonical;
    }
};

/// Wraps three contiguous arrays, which must outlive the result.
template <class Offsets, class Positions, class Values>
[[nodiscard]] auto compressed(const Offsets& offsets, const Positions& positions,
                              const Values& values, CompressedBy by = CompressedBy::cell) {
    return Compressed<typename Offsets::value_type, typename Positions::value_type,
                      typename Values::value_type>{offsets, positions, values, by};
}

/// The arrays of a genes x cells matrix.
template <EigenSparse M>
[[nodiscard]] auto compressed(const M& matrix) {
    if (!matrix.isCompressed())
        throw InputError("the sparse matrix has gaps; call makeCompressed()");
    const auto size = static_cast<std::size_t>(matrix.nonZeros());
    return compressed(std::span(matrix.outerIndexPtr(), matrix.outerSize() + 1),
                      std::span(matrix.innerIndexPtr(), size), std::span(matrix.valuePtr(), size),
                      M::IsRowMajor ? CompressedBy::gene : CompressedBy::cell);
}

}  // namespace scena::inline SCENA_ABI
