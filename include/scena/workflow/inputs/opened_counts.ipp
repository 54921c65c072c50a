#include <array>
#include <filesystem>
#include <map>
#include <memory>
#include <unordered_set>
#include <utility>

#include "scena/core/statistics.hpp"
#include "scena/io/read_cell_table.hpp"
#include "scena/io/read_counts.hpp"
#include "scena/workflow/inputs/opened_counts.hpp"

namespace scena::inline SCENA_ABI::workflow {

namespace detail {

/// A `CellSource` that shares its file with the reader of the columns.
struct SharedFile {
    std::shared_ptr<const CountsFile> file;

    [[nodiscard]] const GeneIndex& genes() const { return file->genes(); }
    [[nodiscard]] const std::vector<std::string>& cells() const { return file->cells(); }
    void read(Range range, SparseCells& chunk) const { file->read(range, chunk); }
};

/// The only column, or the one whose heading says that it holds labels.
[[nodiscard]] inline CellColumn label_column(const CellTable& table, const Path& file) {
    const auto headings = column_names(table);
    const Index found =
        headings.size() == 1
            ? 0
            : find_heading(headings, {"label", "labels", "celltype", "type", "cluster", "group"});
    if (found == absent) {
        throw_input_error(file, "has several columns (", format_name_list(headings),
                          "); pass it as ", setting("cells"), ", and the column's name as ",
                          setting("labels"));
    }
    return table.columns[found];
}

/// Adds an empty row to `table` for each of `cells` that it lacks, and clears that cell's entry of
/// `is_listed`. If most names on both sides are unmatched, the table is of other cells, and is left
/// for `align_cells` to reject.
inline void pad_unlisted_cells(CellTable& table, const std::vector<std::string>& cells,
                               std::vector<bool>& is_listed) {
    if (table.cells == cells) return;
    const std::unordered_set<std::string_view> listed(table.cells.begin(), table.cells.end());
    const Indices unlisted =
        indices_where(std::ssize(cells), [&](Index c) { return !listed.contains(cells[c]); });
    if (2 * (cells.size() - unlisted.size()) <= std::min(cells.size(), table.cells.size())) return;
    for (const Index c : unlisted) {
        is_listed[c] = false;
        table.cells.push_back(cells[c]);
    }
    for (CellColumn& column : table.columns) column.values.resize(table.cells.size());
}

/// The columns that the caller gave in memory and as a file, in the order of `cells`.
[[nodiscard]] inline CellTable read_given_columns(const CountsInput& input,
                                                  const std::vector<std::string>& cells,
                                                  std::vector<bool>& is_listed) {
    CellTable joined{cells, {}};
    const auto join = [&](CellTable table, const std::string& name) {
        if (table.columns.empty() && table.cells.empty()) return;
        if (table.cells.empty()) table.cells = cells;
        for (const CellColumn& column : table.columns) {
            if (column.values.size() == table.cells.size()) continue;
            throw InputError("the column ", in_quotes(column.name), " has ", column.values.size(),
                             " values for ", table.cells.size(), " cells; give one for each");
        }
        pad_unlisted_cells(table, cells, is_listed);
        table = align_cells(std::move(table), cells, name);
        for (CellColumn& column : table.columns) joined.columns.push_back(std::move(column));
    };
    join(input.columns, "the table of cells");
    join(input.earlier_columns, "the table of cells");
    if (input.cells.empty()) return joined;
    CellTable table = read_cell_table(input.cells);
    if (table.cells.empty()) {
        // A lone column of the cells' own names, such as a filtered barcodes.tsv, only selects.
        CellColumn names = table.columns.front();
        const auto is_cell = [&](const std::string& name) {
            return std::ranges::count(cells, name) > 0;
        };
        if (is_cell(names.name)) names.values.push_back(names.name);
        if (names.values.size() < cells.size() && !all_digits(names.values.front()) &&
            is_cell(names.values.front()))
            table = {std::move(names.values), {}};
    }
    join(table.cells.empty() ? name_rows(std::move(table), cells, input.cells) : std::move(table),
         input.cells.string());
    return joined;
}

/// A value of a column as a user types it: the same, or else in another letter case.
[[nodiscard]] inline Index find_level(const Labels& labels, const std::string& value,
                                      const std::string& column) {
    auto found = std::ranges::find(labels.levels, value);
    if (found == labels.levels.end())
        found = std::ranges::find(labels.levels, lower_case(value),
                                  [](const std::string& level) { return lower_case(level); });
    if (found != labels.levels.end()) return found - labels.levels.begin();
    throw InputError("the column ", in_quotes(column), " has no value ", in_quotes(value),
                     "; its values are ", format_name_list(labels.levels, 30));
}

/// Those of `cells` that meet `CountsInput::where`.
[[nodiscard]] inline Indices cells_where(const OpenedCounts& opened, Indices cells,
                                         const std::vector<std::string>& conditions) {
    // By column, with a last ! for values to leave out.
    std::map<std::string, std::vector<std::string>> values;
    std::string heading;
    for (const std::string& condition : conditions) {
        const std::size_t sign = condition.find('=');
        if (sign != std::string::npos) heading = condition.substr(0, sign);
        if (heading.empty())
            throw SettingError(setting("where"), " takes COLUMN=VALUE, not ", in_quotes(condition));
        values[heading].push_back(sign == std::string::npos ? condition
                                                            : condition.substr(sign + 1));
    }

    for (const auto& [key, named] : values) {
        const bool negated = key.ends_with('!');
        const CellColumn column = opened.column(key.substr(0, key.size() - (negated ? 1 : 0)));
        const Labels labels = encode_labels(column.values);
        std::vector<bool> kept(labels.levels.size(), negated);
        for (const std::string& value : named)
            kept[find_level(labels, value, column.name)] = !negated;
        std::erase_if(cells, [&](Index c) { return !kept[labels.codes[c]]; });
    }
    return cells;
}

/// Restricts `opened` to the cells that are listed and that meet `conditions`.
inline void keep_cells(OpenedCounts& opened, const std::vector<bool>& is_listed,
                       const std::vector<std::string>& conditions, const Context& context) {
    const Index cell_count = opened.counts.cell_count();
    const Indices listed = indices_where(cell_count, [&](Index c) { return is_listed[c]; });
    if (std::ssize(listed) == cell_count && conditions.empty()) return;
    for (Index c = 0; c < cell_count; ++c) {
        if (!is_listed[c])
            opened.dropped.push_back(
                {"cell", opened.counts.cells()[c], "not listed in " + setting("cells")});
    }
    if (std::ssize(listed) < cell_count)
        context.note("kept the ", listed.size(), " of ", cell_count, " cells that ",
                     setting("cells"), " lists");
    opened.rows = opened.about([&] { return cells_where(opened, listed, conditions); });
    if (opened.rows.size() < 3)
        throw_input_error(opened.name, "has ", opened.rows.size(), " cells that meet ",
                          setting(conditions.empty() ? "cells" : "where"),
                          ", and at least 3 are needed");
    if (!conditions.empty())
        context.note("kept ", opened.rows.size(), " cells by ", setting("where"));
    opened.counts = select_cells(opened.counts, opened.rows);
    opened.read_column = [all = opened.read_column, rows = opened.rows](Index position) {
        return all(position).subset(rows);
    };
}

}  // namespace detail

SCENA_DEFINED bool OpenedCounts::streams() const {
    return file && file->streams();
}

SCENA_DEFINED Labels OpenedCounts::labels(const std::string& file_or_column,
                                          const Indices& cells) const {
    const bool is_file = contains(file_or_column, "/") || column_names.empty() ||
                         std::filesystem::is_regular_file(file_or_column);
    const CellColumn found =
        is_file
            ? detail::label_column(read_cell_table(file_or_column, counts.cells()), file_or_column)
            : column(file_or_column);
    Labels coded = encode_labels(gather(found.values, cells));
    for (Index& code : coded.codes) {
        if (coded.levels[code].empty()) code = absent;
    }
    return coded;
}

SCENA_DEFINED OpenedCounts open_input(const CountsInput& input, const Context& context) {
    if (std::ranges::count(
            std::array{!input.path.empty(), input.source.has_value(), input.held != nullptr},
            true) != 1)
        throw SettingError("give the counts either as a path or as a source");
    std::shared_ptr<const CountsFile> file;
    if (input.held) {
        file = std::make_shared<const CountsFile>(input.held, input.file.options(), context);
    } else if (!input.source) {
        file = std::make_shared<const CountsFile>(input.path, input.file.options(), context);
    }
    OpenedCounts opened{input.name(), file ? Cells(detail::SharedFile{file}) : *input.source};
    const Cells& counts = opened.counts;
    constexpr Index min_cells = 3;
    if (counts.cell_count() < min_cells) {
        throw_input_error(opened.name, "has ", counts.cell_count(), " cells, and at least ",
                          min_cells, " are needed",
                          !input.path.empty() && counts.gene_count() >= min_cells
                              ? "; if its rows are the cells, pass " + setting("cells_in_rows")
                              : "");
    }
    context.note(opened.name, ": ", counts.gene_count(), " genes x ", counts.cell_count(),
                 " cells");
    std::vector<bool> is_listed(counts.cell_count(), true);
    const auto table = std::make_shared<const CellTable>(
        detail::read_given_columns(input, counts.cells(), is_listed));
    opened.column_names = column_names(*table);
    opened.read_column = [table, file](Index position) {
        const Index given = std::ssize(table->columns);
        return position < given ? table->columns[position]
                                : file->read_cell_column(position - given);
    };
    if (file) {
        opened.file = file;
        opened.dropped = file->dropped();
        for (const auto& name : file->cell_columns()) opened.column_names.push_back(name);
    }
    detail::keep_cells(opened, is_listed, input.where, context);
    return opened;
}

}  // namespace scena::inline SCENA_ABI::workflow
