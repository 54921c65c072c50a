#pragma once

#include <string>
#include <utility>
#include <vector>

#include "scena/io/counts/orientation.hpp"
#include "scena/io/text/text_matrix.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// For a table with cells in rows: leaves out totals, and CosMx's cell 0 of each field of view,
/// which holds the molecules outside any cell.
inline void deduplicate_cells(TextMatrix& table, std::vector<Dropped>& dropped) {
    const bool cosmx = table.layout.format == "CosMx";
    Indices cells;
    for (Index row = 0; row < std::ssize(table.row_names); ++row) {
        const std::string& name = table.row_names[row];
        if (is_summary_row(name) || (cosmx && is_summary_row(table.row_groups[row]))) {
            dropped.push_back({"cell", name, "it is a summary row"});
        } else if (cosmx && parse_number(name) == 0) {
            dropped.push_back(
                {"cell", "0_" + table.row_groups[row], "it holds the molecules outside cells"});
        } else {
            cells.push_back(row);
        }
    }
    if (cells.size() < table.row_names.size()) {
        SparseCells kept{.gene_count = table.rows.gene_count};
        for (const Index row : cells) kept.append(table.rows, {row, 1});
        table.rows = std::move(kept);
        table.row_names = gather(table.row_names, cells);
    }
    if (cosmx) add_fields_of_view(table.row_names, gather(table.row_groups, cells));
}

[[nodiscard]] inline bool has_cells_in_rows(const Path& path, const TextMatrix& table) {
    const MatrixLayout& layout = table.layout;
    if (layout.format != "table" || !table.row_symbols.empty()) return layout.format == "CosMx";
    return has_cells_in_rows(
        path, {table.row_names, table.rows.cell_count()}, {table.column_names, layout.values.size},
        layout.name_column == absent ? "" : layout.headings[layout.name_column]);
}

}  // namespace detail

/// Reads counts from a text table in either orientation.
[[nodiscard]] inline StoredCounts read_count_table(LineReader& lines, Orientation orientation,
                                                   const Context& context) {
    TextMatrix table = read_text_matrix(lines, ValueRange::counts, context);
    const MatrixLayout& layout = table.layout;
    const std::string file = lines.path().string();
    std::vector<std::string> unused;
    for (Index c = 0; c < std::ssize(layout.headings); ++c) {
        const bool counts = c >= layout.values.first && c < layout.values.end();
        if (!counts && c != layout.name_column && c != layout.symbol_column)
            unused.push_back(layout.headings[c]);
    }
    if (!unused.empty())
        context.note(file, ": columns that hold no counts: ", format_name_list(unused, 8));
    if (!layout.has_header) context.note(file, ": there is no header, so the columns are numbered");
    if (layout.name_column == absent)
        context.note(file, ": the rows have no names, so they are numbered");
    if (orientation == Orientation::detect && detail::has_cells_in_rows(lines.path(), table)) {
        context.note(file, ": the names show that the rows are cells and the columns genes");
        orientation = Orientation::cells_in_rows;
    }
    StoredCounts stored;
    stored.format = layout.format;
    if (orientation == Orientation::cells_in_rows) detail::deduplicate_cells(table, stored.dropped);
    if (table.rows.cell_count() == 0) throw_input_error(lines.path(), "holds no cells");
    stored.genes = std::move(table.row_names);
    stored.cells = std::move(table.column_names);
    if (orientation == Orientation::cells_in_rows) {
        stored.genes.swap(stored.cells);
        stored.matrix = std::move(table.rows);
        for (const auto& heading : unused)
            stored.dropped.push_back({"gene", heading, "the column holds no counts"});
    } else {
        if (layout.symbol_column != layout.name_column)
            prefer_symbols(stored, std::move(table.row_symbols));
        stored.matrix = transpose(table.rows);
    }
    if (stored.genes.empty()) stored.genes = numbered_names("gene", stored.matrix.gene_count);
    if (stored.cells.empty()) stored.cells = numbered_names("cell", stored.matrix.cell_count());
    if (orientation != Orientation::cells_in_rows) exclude_other_features(stored, table.row_groups);
    return stored;
}

}  // namespace scena::inline SCENA_ABI
