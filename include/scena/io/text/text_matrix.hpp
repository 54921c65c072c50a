#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "scena/data/counts.hpp"
#include "scena/io/counts/stored_counts.hpp"
#include "scena/io/text/matrix_layout.hpp"

namespace scena::inline SCENA_ABI {

/// Counts are finite and not negative. `any` also allows negative and missing values.
enum class ValueRange { counts, any };

/// A numeric table in the orientation of its text file.
struct TextMatrix {
    MatrixLayout layout;
    std::vector<std::string> column_names;
    std::vector<std::string> row_names;
    /// `row_symbols` and `row_groups` are empty if the file has no such column.
    std::vector<std::string> row_symbols;
    std::vector<std::string> row_groups;
    /// Each row of the file is one "cell" here.
    SparseCells rows;
};

namespace detail {

/// Evidence on the decimal mark: index 0 for the point, and 1 for the comma. A mark is certain once
/// it occurs in an unambiguous number, such as 0,5 but not 1,500.
struct DecimalMarks {
    std::array<bool, 2> certain{};
    /// The error message for the first ambiguous number.
    std::array<std::string, 2> ambiguous;

    void merge(const DecimalMarks& later) {
        for (std::size_t m = 0; m < 2; ++m) {
            certain[m] = certain[m] || later.certain[m];
            if (ambiguous[m].empty()) ambiguous[m] = later.ambiguous[m];
        }
    }

    /// Throws `InputError` if the decimal mark is ambiguous. A point is ambiguous only if the
    /// separator or a decimal comma indicates a locale in which it groups thousands.
    void require_unambiguous(const Path& path, char separator) const {
        if (!certain[1] && !ambiguous[1].empty()) throw_input_error(path, ambiguous[1]);
        if (!certain[0] && !ambiguous[0].empty() && (separator == ';' || certain[1]))
            throw_input_error(path, ambiguous[0]);
    }
};

struct TextRows {
    std::vector<std::string> names;
    std::vector<std::string> symbols;
    std::vector<std::string> groups;
    SparseCells values;
    DecimalMarks marks;

    [[nodiscard]] std::size_t bytes() const {
        return 8 * values.genes.size() + 2 * sizeof(std::string) * names.size();
    }
};

class RowParser {
public:
    RowParser(const TableReader& table, const MatrixLayout& layout, ValueRange range)
        : table_(table), layout_(layout), range_(range), separator_(table.separator()) {
        const std::string zeros{'0', separator_, '0', separator_, '0', separator_, '0', separator_};
        std::memcpy(&four_zeros_, zeros.data(), sizeof four_zeros_);
    }

    void operator()(std::string_view line, TextRows& rows, int /*worker*/) const {
        if (table_.is_blank_or_comment(line)) return;
        FieldCursor cursor(line, separator_);
        const Index width = std::ssize(layout_.headings);
        for (Index column = 0; column < width || !cursor.done(); ++column) {
            const bool in_values = column >= layout_.values.first && column < layout_.values.end();
            if (in_values && !cursor.done())
                column = read_plain_integers(cursor, column, rows.values);
            if (cursor.done() && column < layout_.values.end()) throw_ragged_row(line);
            const std::string_view field = cursor.next();
            if (in_values) {
                rows.values.push(column - layout_.values.first, value_of(field, column, line));
                record_decimal_mark(field, column, line, rows.marks);
            } else if (column >= width && !field.empty()) {
                throw_ragged_row(line);
            }
            if (column == layout_.name_column) rows.names.push_back(field_text(field));
            if (column == layout_.symbol_column) rows.symbols.push_back(field_text(field));
            if (column == layout_.group_column) rows.groups.push_back(field_text(field));
        }
        rows.values.finish_cell();
    }

private:
    /// The fast path: most fields are "0" and the rest a few digits. Returns the first column that
    /// it did not parse, which is at most the last column.
    Index read_plain_integers(FieldCursor& cursor, Index column, SparseCells& values) const {
        if constexpr (std::endian::native != std::endian::little) return column;
        constexpr std::ptrdiff_t look_ahead = 16;
        const char* const start = cursor.rest().data();
        const char* const end = start + cursor.rest().size();
        const Index last = layout_.values.end() - 5;
        const char separator = separator_;
        const char* at = start;
        while (end - at > look_ahead && column < last) {
            std::uint64_t word = 0;
            std::memcpy(&word, at, sizeof word);
            const std::ptrdiff_t zeros = std::countr_zero(word ^ four_zeros_) / 16;
            at += 2 * zeros;
            column += zeros;
            if (zeros == 4) continue;
            int value = 0;
            int digits = 0;
            for (; digits < 7 && is_digit(at[digits]); ++digits)
                value = 10 * value + (at[digits] - '0');
            if (digits > 0 && at[digits] == '.' && at[digits + 1] == '0') digits += 2;
            if (digits == 0 || at[digits] != separator) break;
            values.push(column++ - layout_.values.first, static_cast<float>(value));
            at += digits + 1;
        }
        cursor.advance(at - start);
        return column;
    }

    [[nodiscard]] float value_of(std::string_view field, Index column,
                                 std::string_view line) const {
        if (const auto plain = parse_number<float>(field); plain && is_count(*plain)) return *plain;
        const auto number = field_number(field, ';');
        if (number && is_count(range_ == ValueRange::any ? std::abs(*number) : *number)) {
            return static_cast<float>(*number);
        }
        if (range_ == ValueRange::any && is_missing(field))
            return std::numeric_limits<float>::quiet_NaN();
        throw InputError(location(line, column),
                         number ? explain_invalid_count(*number) : explain_invalid_number(field));
    }

    void record_decimal_mark(std::string_view field, Index column, std::string_view line,
                             DecimalMarks& marks) const {
        for (const char letter : field) {
            if (letter != '.' && letter != ',') continue;
            const auto m = static_cast<std::size_t>(letter == ',');
            if (marks.certain[m]) return;
            marks.certain[m] = !may_group_thousands(field, letter);
            if (marks.ambiguous[m].empty())
                marks.ambiguous[m] = location(line, column) + explain_invalid_number(field);
        }
    }

    [[nodiscard]] std::string location(std::string_view line, Index column) const {
        return concat(
            "in row ", in_quotes(FieldCursor(line, separator_).next()), ", column ", column + 1,
            layout_.has_header ? concat(" (", in_quotes(layout_.headings[column]), ")") : "", ", ");
    }

    [[noreturn]] void throw_ragged_row(std::string_view line) const {
        throw InputError(explain_ragged_row(line, separator_, layout_.headings.size()));
    }

    const TableReader& table_;
    const MatrixLayout& layout_;
    ValueRange range_;
    char separator_;
    std::uint64_t four_zeros_ = 0;
};

inline void gather_rows(std::vector<TextRows> pieces, TextMatrix& matrix) {
    Index nonzeros = 0;
    for (const auto& piece : pieces) nonzeros += piece.values.nonzeros();
    matrix.rows.gene_count = matrix.layout.values.size;
    matrix.rows.genes.reserve(nonzeros);
    matrix.rows.values.reserve(nonzeros);
    for (auto& piece : pieces) {
        matrix.rows.append(piece.values, {0, piece.values.cell_count()});
        std::move(piece.names.begin(), piece.names.end(), std::back_inserter(matrix.row_names));
        std::move(piece.symbols.begin(), piece.symbols.end(),
                  std::back_inserter(matrix.row_symbols));
        std::move(piece.groups.begin(), piece.groups.end(), std::back_inserter(matrix.row_groups));
        piece = {};
    }
}

}  // namespace detail

/// Reads a CSV, TSV, GCT, featureCounts or GEO table. Names that it lacks are left empty.
[[nodiscard]] inline TextMatrix read_text_matrix(LineReader& lines, ValueRange range,
                                                 const Context& context) {
    const Indices gct_sizes = is_gct(lines) ? read_gct_sizes(lines) : Indices{};
    TableReader table(lines);
    TextMatrix matrix;
    matrix.layout =
        gct_sizes.empty() ? read_matrix_header(table) : read_gct_header(table, gct_sizes);
    const MatrixLayout& layout = matrix.layout;
    if (layout.values.size == 0) {
        throw_input_error(lines.path(), "has no columns of numbers; its first row is ",
                          format_name_list(table.first_row()));
    }
    if (layout.has_header) {
        matrix.column_names.assign(layout.headings.begin() + layout.values.first,
                                   layout.headings.begin() + layout.values.end());
    }
    auto pieces =
        lines.parse_rest<detail::TextRows>(context, detail::RowParser(table, layout, range));
    detail::DecimalMarks marks;
    for (const auto& piece : pieces) marks.merge(piece.marks);
    marks.require_unambiguous(lines.path(), table.separator());
    detail::gather_rows(std::move(pieces), matrix);
    const Index rows = matrix.rows.cell_count();
    if (rows == 0) throw_input_error(lines.path(), "has a header and no rows");
    if (layout.rows.value_or(rows) != rows) {
        throw_input_error(lines.path(), "announces ", *layout.rows, " rows and has ", rows,
                          "; it may be cut off");
    }
    return matrix;
}

}  // namespace scena::inline SCENA_ABI
