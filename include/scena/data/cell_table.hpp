#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "scena/core/gene_index.hpp"

namespace scena::inline SCENA_ABI {

/// How a file stores the values of a column. A text table does not say.
enum class ColumnType { unknown, text, boolean, integer, float32, float64 };

/// How a column holds a number: as the shortest text that reads back as it, and NaN as missing.
template <class Number>
[[nodiscard]] std::string number_text(Number number) {
    if (std::isnan(number)) return {};
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
}

/// One annotation of the cells, such as batch or cell type. A missing value is empty.
struct CellColumn {
    std::string name;
    std::vector<std::string> values;
    ColumnType type = ColumnType::unknown;
    /// Of a column that is stored as categories: all of them, and whether their order is a rank.
    std::vector<std::string> levels = {};
    bool ordered = false;

    /// A row that is `absent` gets a missing value.
    [[nodiscard]] CellColumn subset(const Indices& rows) const {
        CellColumn kept{name, {}, type, levels, ordered};
        kept.values.reserve(rows.size());
        for (const Index row : rows) kept.values.push_back(row == absent ? "" : values[row]);
        return kept;
    }
};

/// Annotations, one row for each cell.
struct CellTable {
    std::vector<std::string> cells;
    std::vector<CellColumn> columns;
};

[[nodiscard]] inline std::vector<std::string> column_names(const CellTable& table) {
    std::vector<std::string> names;
    names.reserve(table.columns.size());
    for (const auto& column : table.columns) names.push_back(column.name);
    return names;
}

/// The position of `name` among the names of columns, in any letter case.
[[nodiscard]] inline Index find_column(const std::vector<std::string>& names,
                                       std::string_view name) {
    auto found = std::find(names.begin(), names.end(), name);
    if (found == names.end()) {
        found = std::find_if(names.begin(), names.end(), [&](const auto& each) {
            return normalize_token(each) == normalize_token(name);
        });
    }
    if (found != names.end()) return found - names.begin();
    throw InputError("the cells have no column ", in_quotes(name), "; their columns are ",
                     format_name_list(names, 30));
}

[[nodiscard]] inline const CellColumn& find_column(const CellTable& table, std::string_view name) {
    return table.columns[find_column(column_names(table), name)];
}

/// The rows of `table` in the order of `cells`, every one of which it must list exactly once.
/// `table_name` starts a message.
[[nodiscard]] inline CellTable align_cells(CellTable table, const std::vector<std::string>& cells,
                                           std::string_view table_name) {
    if (table.cells == cells) return table;
    const auto index_of = [&](const std::vector<std::string>& names, std::string_view where) {
        GeneIndex index;
        for (const auto& name : names) {
            if (const Index next = index.size(); index.add(name) == next) continue;
            throw InputError(table_name, " cannot be matched by name: the cell ", in_quotes(name),
                             " occurs twice in ", where, "; give each cell a name of its own");
        }
        return index;
    };
    const Indices rows = index_of(cells, "the counts").positions_in(index_of(table.cells, "it"));
    std::vector<std::string> missing;
    for (std::size_t c = 0; c < cells.size(); ++c) {
        if (rows[c] == absent) missing.push_back(cells[c]);
    }
    if (!missing.empty()) {
        throw InputError(table_name, " lacks ", missing.size(), " of the ", cells.size(),
                         " cells, such as ", format_name_list(missing),
                         "; its first column, which must ", "name the cells, holds ",
                         format_name_list(table.cells));
    }
    for (auto& column : table.columns) column.values = gather(column.values, rows);
    table.cells = cells;
    return table;
}

/// Categories coded 0, 1, ... in order of first appearance.
struct Labels {
    std::vector<std::string> levels;
    Indices codes;
};

[[nodiscard]] inline Labels encode_labels(const std::vector<std::string>& values) {
    GeneIndex levels;
    Indices codes;
    codes.reserve(values.size());
    for (const auto& value : values) codes.push_back(levels.add(value));
    return {levels.names(), codes};
}

/// CosMx numbers the cells anew in each field of view. If `ids` repeat, they become ID_FIELD, as in
/// Seurat and squidpy. Returns whether they did.
inline bool add_fields_of_view(std::vector<std::string>& ids,
                               const std::vector<std::string>& fields) {
    if (encode_labels(ids).levels.size() == ids.size()) return false;
    for (std::size_t c = 0; c < ids.size(); ++c) ids[c] += '_' + fields[c];
    return true;
}

}  // namespace scena::inline SCENA_ABI
