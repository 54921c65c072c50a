#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "scena/core/context.hpp"
#include "scena/core/types.hpp"
#include "scena/io/output/escape.hpp"
#include "scena/io/output/output_file.hpp"

namespace scena::inline SCENA_ABI {

/// A comma if `path` ends in .csv, and otherwise a tab.
[[nodiscard]] inline std::string_view separator_for(const Path& path) {
    return lower_case(path.extension().string()) == ".csv" ? "," : "\t";
}

/// Writes a table, with text escaped for spreadsheets. Numbers get the shortest digits that
/// round-trip, so pass floats where doubles would be needlessly long. `close` creates the file
/// atomically.
class TableWriter {
public:
    TableWriter(const Path& path, const std::vector<std::string>& header)
        : file_(path), separator_(separator_for(path)) {
        for (const auto& heading : header) field(heading);
        if (!header.empty()) end_row();
    }

    template <class Value>
    TableWriter& field(const Value& value) {
        if (std::exchange(row_started_, true)) file_ << separator_;
        if constexpr (std::is_arithmetic_v<Value>) {
            file_ << value;
        } else {
            file_ << escape_field(value);
        }
        return *this;
    }

    void end_row() {
        file_ << "\n";
        row_started_ = false;
    }

    template <class... Values>
    void row(const Values&... values) {
        (field(values), ...);
        end_row();
    }

    SCENA_DECLARED void close() { file_.close(); }

private:
    OutputFile file_;
    std::string_view separator_;
    bool row_started_ = false;
};

/// A matrix with names on both axes, as `read.csv(row.names = 1)` and pandas read it.
SCENA_DECLARED inline void write_table(const Path& path, const MatrixView& values,
                                       const std::string& corner,
                                       const std::vector<std::string>& rows,
                                       std::vector<std::string> columns,
                                       const Context& context = {}) {
    columns.insert(columns.begin(), corner);
    TableWriter table(path, columns);
    constexpr Index panel_rows = 16;
    Matrix panel;
    for (Index r = 0; r < values.rows(); ++r) {
        if (r % panel_rows == 0)
            panel = values.middleRows(r, std::min(panel_rows, values.rows() - r)).transpose();
        context.throw_if_cancelled();
        table.field(rows[r]);
        for (const float value : panel.col(r % panel_rows)) table.field(value);
        table.end_row();
    }
    table.close();
}

}  // namespace scena::inline SCENA_ABI
