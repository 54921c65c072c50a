#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "scena/io/feature_kinds.hpp"
#include "scena/io/text/table_reader.hpp"

namespace scena::inline SCENA_ABI {

/// The positions of the names and the values in a numeric table.
struct MatrixLayout {
    std::string format = "table";
    /// One for each column, empty where there is none.
    std::vector<std::string> headings;
    /// The columns that hold numbers. Any others name or describe the rows.
    Range values;
    Index name_column = 0;
    Index symbol_column = absent;
    /// The column of feature types, or in CosMx's table of fields of view.
    Index group_column = absent;
    bool has_header = true;
    /// The number of rows that the file declares.
    std::optional<Index> rows;
};

[[nodiscard]] inline Index find_symbol_heading(const std::vector<std::string>& headings) {
    return find_heading(headings, {"symbol", "genesymbol", "genesymbols", "hgncsymbol", "mgisymbol",
                                   "approvedsymbol", "genename", "genenames", "featurename",
                                   "externalgenename", "geneshortname"});
}

namespace detail {

/// True if nearly every sampled row has text in `column`. A single word in a column of counts must
/// remain an error.
[[nodiscard]] inline bool is_text_column(const TableReader& table, Index column) {
    Index texts = 0;
    Index numbers = 0;
    for (std::size_t r = 1; r < table.sample().size(); ++r) {
        const Fields& row = table.sample()[r];
        if (column >= std::ssize(row) || is_missing(row[column])) continue;
        const bool numeric =
            row[column].find_first_not_of("0123456789+-.,eE ") == std::string_view::npos;
        ++(numeric ? numbers : texts);
    }
    return texts > 4 * numbers;
}

/// True for the annotation columns of featureCounts, RSEM, BioMart and spreadsheets, which can look
/// like counts.
[[nodiscard]] inline bool is_annotation_heading(std::string_view heading) {
    const std::string word = normalize_token(heading);
    return starts_with_any(word, {"entrez", "ensembl"}) ||
           is_one_of(word,
                     {"chr", "chrom", "chromosome", "start", "end", "strand", "length", "width",
                      "genelength", "effectivelength", "geneid", "genename", "symbol", "genesymbol",
                      "description", "total", "grandtotal", "fov", "cellid"});
}

/// True if the first row is data. A numeric row is a header if it increases, as pandas's 0, 1, 2
/// do, or if its corner is a heading.
[[nodiscard]] inline bool starts_with_data(const TableReader& table) {
    const Fields& first = table.sample().front();
    if (is_names_heading(first.front())) return false;
    if (std::ssize(first) + 1 == table.width() && all_digits(first.front())) return false;
    double previous = 0;
    bool consecutive = true;
    for (std::size_t c = 1; c < first.size(); ++c) {
        const auto number = field_number(first[c], ';');
        if (!number && !is_missing(first[c])) return false;
        consecutive = consecutive && number && (c == 1 || *number == previous + 1);
        previous = number.value_or(0);
    }
    return !consecutive || (first.size() < 6 && std::ssize(first) == table.width());
}

/// True if the first column is data. Entrez ids are numeric too, but are positive integers and
/// nearly all distinct.
[[nodiscard]] inline bool first_column_is_data(const TableReader& table, bool has_header) {
    const auto& sample = table.sample();
    if (has_header && is_names_heading(sample.front().front())) return false;
    std::vector<double> seen;
    const std::size_t first = has_header ? 1 : 0;
    bool like_ids = true;
    for (std::size_t r = first; r < sample.size(); ++r) {
        const auto number = field_number(sample[r].front(), table.separator());
        if (!number || std::isnan(*number)) return false;
        like_ids = like_ids && *number > 0 && *number == std::floor(*number);
        if (std::find(seen.begin(), seen.end(), *number) == seen.end()) seen.push_back(*number);
    }
    if (!has_header) return true;
    return !like_ids || 10 * seen.size() < 9 * (sample.size() - first);
}

}  // namespace detail

/// Finds the layout of a plain table and moves past its header.
[[nodiscard]] inline MatrixLayout read_matrix_header(TableReader& table) {
    MatrixLayout layout;
    layout.has_header = !detail::starts_with_data(table);
    layout.headings = table.first_row();
    auto& headings = layout.headings;
    // R's write.table leaves out the corner.
    const bool short_header = layout.has_header && std::ssize(headings) + 1 == table.width();
    if (short_header && is_names_heading(headings.front())) {
        table.lines().fail_at(table.lines().line_number() + 1, "the header has ", headings.size(),
                              " fields and the rows have ", table.width(), "; name every column");
    }
    if (short_header) headings.insert(headings.begin(), "");
    if (layout.has_header) {
        table.lines().skip(1);
    } else {
        headings.assign(headings.size(), "");
    }
    const bool cells_last =
        !is_names_heading(headings.front()) && is_cells_heading(headings.back());
    if (!short_header && (detail::first_column_is_data(table, layout.has_header) ||
                          (cells_last && !detail::is_text_column(table, 0)))) {
        layout.name_column = absent;
    }
    const auto describes_rows = [&](Index column) {
        return detail::is_annotation_heading(headings[column]) ||
               detail::is_text_column(table, column);
    };
    Index first = layout.name_column + 1;
    Index end = std::ssize(headings);
    if (first == 0 && (cells_last || (is_names_heading(headings.back()) &&
                                      detail::is_text_column(table, end - 1))))
        layout.name_column = --end;
    while (first < end && describes_rows(first)) ++first;
    while (end > first && describes_rows(end - 1)) --end;
    layout.values = {first, end - first};

    auto others = headings;
    std::fill(others.begin() + first, others.begin() + end, "");
    layout.symbol_column = find_symbol_heading(others);
    // Row numbers from R or pandas, or an empty margin, may stand before the names.
    const std::string_view first_name = table.sample().back().front();
    if (first > 1 && headings.front().empty() && (first_name.empty() || all_digits(first_name)) &&
        detail::is_text_column(table, 1)) {
        layout.name_column = 1;
    }
    if (find_heading(others, {"geneid"}) == 0 && find_heading(others, {"strand"}) != absent) {
        layout.format = "featureCounts";
    }
    const auto types = std::find_if(others.begin(), others.end(), is_feature_type_heading);
    if (types != others.end()) layout.group_column = types - others.begin();
    if (find_heading(others, {"fov"}) != absent && find_heading(others, {"cellid"}) != absent) {
        layout.format = "CosMx";
        layout.name_column = find_heading(others, {"cellid"});
        layout.group_column = find_heading(others, {"fov"});
    }
    return layout;
}

[[nodiscard]] inline bool is_gct(LineReader& lines) {
    const auto first = lines.peek(1);
    return starts_with_any(first.front(), {"#1.2", "#1.3", "\"#1.2", "\"#1.3"});
}

/// Moves past the two lines that open a GCT file and returns their sizes: rows, columns, and
/// the numbers of row and column annotations.
[[nodiscard]] inline Indices read_gct_sizes(LineReader& lines) {
    lines.skip(1);
    std::string_view line;
    while (lines.next(line) && trimmed(line).empty()) {
    }
    std::string spaced(line);
    std::replace_if(
        spaced.begin(), spaced.end(), [](char c) { return contains("\t,;", {&c, 1}); }, ' ');
    Indices sizes;
    for (const auto field : split_trimmed_fields(spaced, ' ')) {
        sizes.push_back(parse_number<std::int32_t>(field).value_or(-1));
    }
    if (sizes.size() == 2) sizes.insert(sizes.end(), {1, 0});
    if (sizes.size() != 4 || *std::min_element(sizes.begin(), sizes.end()) < 0) {
        lines.fail("expected the numbers of rows and columns of a GCT file, found ",
                   in_quotes(line));
    }
    return sizes;
}

/// Finds the layout of a GCT table and moves past its header and column annotations.
[[nodiscard]] inline MatrixLayout read_gct_header(TableReader& table, const Indices& sizes) {
    MatrixLayout layout{.format = "GCT",
                        .headings = table.first_row(),
                        .values = {1 + sizes[2], sizes[1]},
                        .rows = sizes[0]};
    table.lines().skip(1);
    if (std::ssize(layout.headings) != layout.values.end()) {
        table.lines().fail("the header has ", layout.headings.size(),
                           " fields where the sizes above it call for ", layout.values.end());
    }
    table.lines().skip(sizes[3]);
    const std::vector others(layout.headings.begin(),
                             layout.headings.begin() + layout.values.first);
    layout.symbol_column = find_symbol_heading(others);
    // GTEx keeps symbols under "Description".
    const Fields& row = table.sample().back();
    if (layout.symbol_column == absent && is_ensembl_id(row.front()) && row.size() > 1 &&
        !contains(row[1], " ")) {
        layout.symbol_column = find_heading(others, {"description"});
    }
    return layout;
}

}  // namespace scena::inline SCENA_ABI
