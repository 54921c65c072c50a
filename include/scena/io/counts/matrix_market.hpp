#pragma once

#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "scena/io/counts/stored_counts.hpp"
#include "scena/io/text/fields.hpp"
#include "scena/io/text/line_reader.hpp"

namespace scena::inline SCENA_ABI {

[[nodiscard]] inline bool is_matrix_market(LineReader& lines) {
    return lower_case(trimmed(lines.peek(1).front())).starts_with("%%matrixmarket");
}

struct MatrixMarketHeader {
    Index rows = 0;
    Index columns = 0;
    Index entries = 0;
    /// Entries have no value and count as 1.
    bool pattern = false;
    /// Only the lower triangle is stored.
    bool symmetric = false;
    /// Every value is listed, column by column, without positions.
    bool dense = false;
};

namespace detail {

/// Removes and returns the next space- or tab-delimited token of `line`.
[[nodiscard]] inline std::string_view take_token(std::string_view& line) {
    const auto blank = [](char c) { return c == ' ' || c == '\t'; };
    const auto* const start = std::find_if_not(line.begin(), line.end(), blank);
    const auto* const stop = std::find_if(start, line.end(), blank);
    line = {stop, line.end()};
    return {start, stop};
}

/// R writes a round index as 1e+05.
[[nodiscard]] inline Index parse_integer(std::string_view word) {
    if (const auto plain = parse_number<Index>(word)) return *plain;
    const double number = parse_number(word).value_or(-1);
    return number >= 0 && number < 1e18 && number == std::floor(number) ? static_cast<Index>(number)
                                                                        : -1;
}

struct Triplet {
    std::int32_t row;
    std::int32_t column;
    float value;
};

struct Triplets {
    std::vector<Triplet> entries;

    [[nodiscard]] std::size_t bytes() const { return sizeof(Triplet) * entries.size(); }
};

inline void parse_triplet(std::string_view line, const MatrixMarketHeader& header,
                          Triplets& triplets) {
    const std::string_view full = trimmed(line);
    if (full.empty() || full.front() == '%') return;
    const Index row = header.dense ? 1 : parse_integer(take_token(line));
    const Index column = header.dense ? 1 : parse_integer(take_token(line));
    const std::string_view word = header.pattern ? "1" : take_token(line);
    if (row < 0 || column < 0 || word.empty() || !take_token(line).empty()) {
        throw InputError("expected a row, a column and a value, found ", in_quotes(full));
    }
    if (row < 1 || row > header.rows || column < 1 || column > header.columns) {
        throw InputError("the position (", row, ", ", column, ") is outside the ", header.rows,
                         " x ", header.columns, " matrix; positions start at 1");
    }
    const auto integer = parse_number<std::uint32_t>(word);
    const auto value = integer ? static_cast<float>(*integer) : parse_number<float>(word);
    if (!value) throw InputError(explain_invalid_number(word));
    if (!is_count(*value)) throw InputError(explain_invalid_count(*value));
    triplets.entries.push_back(
        {static_cast<std::int32_t>(row - 1), static_cast<std::int32_t>(column - 1), *value});
}

}  // namespace detail

[[nodiscard]] inline MatrixMarketHeader read_matrix_market_header(LineReader& lines) {
    std::string_view line;
    if (!is_matrix_market(lines) || !lines.next(line)) {
        lines.fail_at(1, "a Matrix Market file must start with %%MatrixMarket");
    }
    const std::string banner = lower_case(line);
    if (contains(banner, "complex") || contains(banner, "skew") || contains(banner, "hermitian") ||
        (contains(banner, "array") && !contains(banner, "general"))) {
        lines.fail("counts cannot be of this kind: ", in_quotes(line));
    }
    MatrixMarketHeader header{.pattern = contains(banner, "pattern"),
                              .symmetric = contains(banner, "symmetric"),
                              .dense = contains(banner, "array")};
    do {
        if (!lines.next(line)) lines.fail("the file ends before the line of sizes; it is cut off");
    } while (trimmed(line).empty() || trimmed(line).front() == '%');
    const std::string shown = in_quotes(line);
    header.rows = detail::parse_integer(detail::take_token(line));
    header.columns = detail::parse_integer(detail::take_token(line));
    header.entries = header.dense ? 0 : detail::parse_integer(detail::take_token(line));
    if (header.rows < 1 || header.columns < 1 || header.entries < 0 ||
        (header.symmetric && header.rows != header.columns)) {
        lines.fail("expected the numbers of rows, columns and entries, found ", shown);
    }
    if (std::min(header.rows, header.columns) > max_genes ||
        std::max(header.rows, header.columns) > max_cells) {
        lines.fail("the sizes ", shown, " exceed the limit of ", max_genes, " genes and ",
                   max_cells, " cells");
    }
    if (header.dense) header.entries = header.rows * header.columns;
    return header;
}

/// The entries below the header, in any order; repeats are summed. `transposed` makes the file's
/// rows the cells.
[[nodiscard]] inline SparseCells read_matrix_market_entries(LineReader& lines,
                                                            const MatrixMarketHeader& header,
                                                            bool transposed,
                                                            const Context& context) {
    const auto pieces = lines.parse_rest<detail::Triplets>(
        context, [&](std::string_view line, detail::Triplets& piece, int) {
            detail::parse_triplet(line, header, piece);
        });
    Index found = 0;
    for (const auto& piece : pieces) found += std::ssize(piece.entries);
    if (found != header.entries) {
        throw_input_error(lines.path(), "announces ", header.entries, " entries and has ", found,
                          found < header.entries ? "; it is cut off, so copy it again"
                                                 : "; correct the line of sizes");
    }
    const auto for_each_entry = [&](const auto& visit) {
        Index position = 0;
        for (const auto& piece : pieces) {
            for (auto [gene, cell, value] : piece.entries) {
                if (header.dense) {
                    gene = static_cast<std::int32_t>(position % header.rows);
                    cell = static_cast<std::int32_t>(position++ / header.rows);
                }
                if (transposed) std::swap(gene, cell);
                visit(gene, cell, value);
                if (header.symmetric && gene != cell) visit(cell, gene, value);
            }
        }
    };
    SparseCells matrix{.gene_count = transposed ? header.columns : header.rows};
    matrix.offsets.assign((transposed ? header.rows : header.columns) + 1, 0);
    for_each_entry([&](std::int32_t, std::int32_t cell, float) { ++matrix.offsets[cell + 1]; });
    std::partial_sum(matrix.offsets.begin(), matrix.offsets.end(), matrix.offsets.begin());
    matrix.genes.resize(matrix.nonzeros());
    matrix.values.resize(matrix.nonzeros());
    auto next = matrix.offsets;
    for_each_entry([&](std::int32_t gene, std::int32_t cell, float value) {
        matrix.genes[next[cell]] = gene;
        matrix.values[next[cell]++] = value;
    });
    sort_and_sum(matrix);
    return matrix;
}

}  // namespace scena::inline SCENA_ABI
