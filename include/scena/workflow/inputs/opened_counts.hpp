#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "scena/data/subset.hpp"
#include "scena/workflow/settings/counts_input.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// Counts and the columns of their cells, alike from a file and from memory.
struct OpenedCounts {
    /// The file, or "the counts", for messages.
    std::string name;
    Cells counts;
    /// What the reader left out.
    std::vector<Dropped> dropped = {};
    /// Those of the caller's tables, then those of the counts' own file.
    std::vector<std::string> column_names = {};
    std::function<CellColumn(Index)> read_column = {};
    /// Null for a bare cell source.
    std::shared_ptr<const CountsFile> file = {};
    /// The cells' positions in the file or source, if `where` or a cell table left some out.
    Indices rows = {};

    /// Whether each pass reads a file again.
    SCENA_DECLARED [[nodiscard]] bool streams() const;

    /// Gives a result the counts of these genes and cells.
    void attach(Result& result, const Indices& genes, const Indices& cells) const {
        result.counts = Cells(Subset(counts, {genes, cells}));
        result.counts_file = file;
        result.cells_in_file = positions_in_file(cells);
    }

    [[nodiscard]] Indices positions_in_file(const Indices& cells) const {
        return rows.empty() ? cells : gather(rows, cells);
    }

    /// In the order of the cells. Several headings with commas between give their combinations.
    [[nodiscard]] CellColumn column(const std::string& heading) const {
        if (column_names.empty()) {
            throw_input_error(name, "has no annotations of its cells, so there is no column ",
                              in_quotes(heading), "; pass a table as ", setting("cells"));
        }
        const std::size_t comma = heading.find(',');
        if (comma == std::string::npos || std::ranges::count(column_names, heading) > 0)
            return read_column(find_column(column_names, heading));
        const CellColumn first = column(heading.substr(0, comma));
        const CellColumn rest = column(heading.substr(comma + 1));
        CellColumn both{first.name + ',' + rest.name, first.values, ColumnType::text};
        for (std::size_t c = 0; c < both.values.size(); ++c)
            both.values[c] = first.values[c].empty() || rest.values[c].empty()
                                 ? ""
                                 : first.values[c] + ", " + rest.values[c];
        return both;
    }

    /// From a table of cells, or from the `column` of this name. A missing label is `absent`.
    SCENA_DECLARED [[nodiscard]] Labels labels(const std::string& file_or_column,
                                               const Indices& cells) const;

    /// Runs `step`, and puts the name of the counts, and of any group, before an error about them.
    template <class Step>
    [[nodiscard]] auto about(const Step& step, const std::string& group = {}) const {
        try {
            return step();
        } catch (const SettingError&) {
            throw;
        } catch (const InputError& error) {
            throw InputError(name, group.empty() ? "" : ", group " + in_quotes(group), ": ",
                             error.what());
        }
    }
};

SCENA_DECLARED [[nodiscard]] OpenedCounts open_input(const CountsInput& input,
                                                     const Context& context);

/// Codes as a column of text. A negative one is missing.
[[nodiscard]] inline CellColumn decode_labels(const std::string& name, const Labels& labels) {
    CellColumn column;
    column.name = name;
    column.values.reserve(labels.codes.size());
    for (const Index code : labels.codes)
        column.values.push_back(code < 0 ? "" : labels.levels[code]);
    return column;
}

}  // namespace scena::inline SCENA_ABI::workflow

#if !SCENA_COMPILED
#include "scena/workflow/inputs/opened_counts.ipp"
#endif
