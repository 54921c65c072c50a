#include "scena/io/read_cell_table.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// True if the first row looks like data rather than a header: it has a barcode, or a label that
/// recurs.
SCENA_DECLARED [[nodiscard]] inline bool starts_with_cell(const TableReader& table) {
    const auto& sample = table.sample();
    const Fields& first = sample.front();
    if (is_names_heading(first.front()) || std::ssize(first) < table.width() || table.width() == 1)
        return false;
    const auto strip_digits = [](std::string_view name) {
        std::string letters(name);
        std::erase_if(letters, is_digit);
        return letters;
    };
    return is_barcode(first.front()) ||
           std::any_of(sample.begin() + 1, sample.end(), [&](const Fields& row) {
               return row.back() == first.back() ||
                      strip_digits(row.front()) == strip_digits(first.front());
           });
}

[[nodiscard]] inline bool is_label_heading(std::string_view heading) {
    return starts_with_any(normalize_token(heading), {"label", "celltype"}) ||
           is_one_of(normalize_token(heading), {"type", "cluster", "group", "var1", "v1"});
}

}  // namespace detail

SCENA_DEFINED CellTable read_cell_table(const Path& path) {
    LineReader lines(path);
    TableReader reader(lines, TableReader::Rows::of_phrases);
    auto headings = reader.first_row();
    if (detail::starts_with_cell(reader)) {
        for (std::size_t c = 0; c < headings.size(); ++c) headings[c] = concat("column", c + 1);
    } else {
        lines.skip(1);
        if (std::ssize(headings) + 1 == reader.width()) headings.insert(headings.begin(), "");
    }
    std::vector<CellColumn> columns;
    columns.reserve(headings.size());
    for (const auto& heading : headings) columns.push_back({heading, {}});
    for (Fields row; reader.next(row);) {
        while (row.size() > columns.size() && row.back().empty()) row.pop_back();
        if (row.size() != columns.size()) reader.throw_ragged_row(columns.size());
        for (std::size_t c = 0; c < row.size(); ++c) {
            std::string& value =
                columns[c].values.emplace_back(is_missing(row[c]) ? "" : field_text(row[c]));
            if (contains(value, ",") && field_number(value, reader.separator()))
                value[value.find(',')] = '.';
        }
    }
    if (columns.front().values.empty()) throw_input_error(path, "has a header and no rows");
    if (columns.size() == 1) return {{}, std::move(columns)};
    Index names = find_heading(headings, {"cell", "cellid", "cellname", "barcode", "cellbarcode",
                                          "barcodes", "cellindex", "entityid"});
    // Row names from R or pandas are the cells, unless they are only row numbers.
    if (names == absent ||
        (headings.front().empty() && !all_digits(columns.front().values.front()) &&
         !columns.front().values.front().empty())) {
        names = 0;
    }
    if (const Index field = find_heading(headings, {"fov"}),
        id = find_heading(headings, {"cellid"});
        field != absent && id != absent && !headings[names].empty() &&
        add_fields_of_view(columns[id].values, columns[field].values)) {
        names = id;
    }
    CellTable table{std::move(columns[names].values), {}};
    for (Index c = 0; c < std::ssize(columns); ++c) {
        if (c != names && !columns[c].name.empty()) table.columns.push_back(std::move(columns[c]));
    }
    if (table.columns.empty())
        throw_input_error(path, "has no named column beside the cells' names");
    return table;
}

SCENA_DEFINED CellTable name_rows(CellTable table, const std::vector<std::string>& cells,
                                  const Path& path) {
    auto& heading = table.columns.front().name;
    auto& values = table.columns.front().values;
    // Only the number of rows distinguishes a single column's heading from its first value.
    if (values.size() + 1 == cells.size() && !detail::is_label_heading(heading))
        values.insert(values.begin(), std::exchange(heading, "label"));
    if (values.size() != cells.size()) {
        throw_input_error(path, "has ", values.size(), " values for ", cells.size(),
                          " cells; give one for each, or put the cells' names in a first column");
    }
    table.cells = cells;
    return table;
}

SCENA_DEFINED CellTable read_cell_table(const Path& path, const std::vector<std::string>& cells) {
    CellTable table = read_cell_table(path);
    if (table.cells.empty()) return name_rows(std::move(table), cells, path);
    return align_cells(std::move(table), cells, path.string());
}

SCENA_DEFINED std::vector<std::string> read_gene_list(const Path& path) {
    LineReader lines(path);
    GeneIndex genes;
    const char separator = list_separator(lines);
    const bool one_line = lines.peek(2).size() == 1;
    for (std::string_view line; lines.next(line);) {
        Fields names = split_trimmed_fields(line, separator);
        if (!one_line) names.resize(1);
        for (const auto name : names) {
            if (name.starts_with('#')) break;
            if (!name.empty() && (genes.size() > 0 || !is_names_heading(name)))
                genes.add(field_text(name));
        }
    }
    if (genes.size() == 0) throw_input_error(path, "lists no genes");
    return genes.names();
}

}  // namespace scena::inline SCENA_ABI
