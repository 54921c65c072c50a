#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "scena/data/cell_table.hpp"

namespace scena::inline SCENA_ABI::workflow {

struct TableColumn {
    std::string name;
    /// Text is coded, since names repeat.
    std::variant<Labels, Indices, std::vector<float>, std::vector<double>> values;
    /// If not 0, a file gets only this many significant digits of a double.
    int digits = 0;

    [[nodiscard]] Index size() const {
        return std::visit(
            [](const auto& held) {
                if constexpr (requires { held.codes; }) {
                    return std::ssize(held.codes);
                } else {
                    return std::ssize(held);
                }
            },
            values);
    }

    /// Of a column of text.
    [[nodiscard]] const std::string& text(Index row) const {
        const auto& labels = std::get<Labels>(values);
        return labels.levels[labels.codes[row]];
    }

    /// Of a column of numbers.
    [[nodiscard]] double number(Index row) const {
        if (const auto* full = std::get_if<Indices>(&values))
            return static_cast<double>((*full)[row]);
        if (const auto* floats = std::get_if<std::vector<float>>(&values)) return (*floats)[row];
        return std::get<std::vector<double>>(values)[row];
    }
};

/// A data frame: named columns of one length.
struct Table {
    std::vector<TableColumn> columns;

    [[nodiscard]] Index rows() const { return columns.empty() ? 0 : columns.front().size(); }

    [[nodiscard]] bool has(std::string_view name) const {
        return std::ranges::count(columns, name, &TableColumn::name) > 0;
    }

    [[nodiscard]] const TableColumn& operator[](std::string_view name) const {
        for (const TableColumn& column : columns) {
            if (column.name == name) return column;
        }
        throw InputError("the table has no column ", in_quotes(name));
    }
};

using Text = std::string;

/// Makes a table row by row. Each type is `Text`, `Index`, `float` or `double`.
template <class... Types>
class TableBuilder {
public:
    explicit TableBuilder(std::array<std::string, sizeof...(Types)> headings)
        : headings_(std::move(headings)) {}

    void row(const Types&... values) {
        std::apply([&](auto&... column) { (column.push_back(values), ...); }, columns_);
    }

    /// Leaves the builder empty.
    [[nodiscard]] Table finish() {
        Table table;
        const auto add = [&](auto& column) {
            TableColumn& added = table.columns.emplace_back();
            added.name = headings_[table.columns.size() - 1];
            if constexpr (requires { column.codes; }) {
                added.values = Labels{column.levels.names(), std::move(column.codes)};
            } else {
                added.values = std::move(column);
            }
        };
        std::apply([&](auto&... column) { (add(column), ...); }, columns_);
        return table;
    }

private:
    struct Texts {
        GeneIndex levels;
        Indices codes;
        void push_back(const Text& text) { codes.push_back(levels.add(text)); }
    };

    std::array<std::string, sizeof...(Types)> headings_;
    std::tuple<std::conditional_t<std::is_same_v<Types, Text>, Texts, std::vector<Types>>...>
        columns_;
};

/// A matrix as a table whose first column, headed `corner`, names the rows.
[[nodiscard]] inline Table matrix_table(const Matrix& values, std::string corner,
                                        const std::vector<std::string>& rows,
                                        const std::vector<std::string>& columns) {
    Table table;
    table.columns.push_back({std::move(corner), Labels{rows, all_indices(values.rows())}});
    for (Index j = 0; j < values.cols(); ++j) {
        const float* const first = values.data() + j * values.rows();
        table.columns.push_back({columns[j], std::vector<float>(first, first + values.rows())});
    }
    return table;
}

}  // namespace scena::inline SCENA_ABI::workflow
