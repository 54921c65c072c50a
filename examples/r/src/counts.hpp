#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "float_matrix.hpp"
#include "scena/io/counts/held_counts.hpp"
#include "tables.hpp"

/// Converts the description of an object from R/counts.R to `HeldCounts`. The counts point into R's
/// vectors, which the call's arguments keep alive. Reading them never calls R.

namespace scena::r {

[[nodiscard]] inline std::span<const int> integers_of(SEXP vector) {
    if (Rf_isNull(vector) != 0) return {};
    return {cpp11::safe[INTEGER_RO](vector), static_cast<std::size_t>(XLENGTH(vector))};
}

[[nodiscard]] inline std::span<const double> doubles_of(SEXP vector) {
    return {cpp11::safe[REAL_RO](vector), static_cast<std::size_t>(XLENGTH(vector))};
}

[[nodiscard]] inline HeldArrays arrays_of(SEXP values) {
    if (auto floats = FloatVector::floats_of(values))
        return {.values = std::span(floats->data, floats->size), .owner = floats};
    if (TYPEOF(values) == INTSXP) return {.values = integers_of(values)};
    return {.values = doubles_of(values)};
}

/// Converts R's 1-based indices to 0-based ones.
[[nodiscard]] inline Indices positions_of(SEXP vector) {
    Indices positions;
    for (const int position : integers_of(vector))
        positions.push_back(position == NA_INTEGER ? absent : position - 1);
    return positions;
}

template <class Values, class Spell>
[[nodiscard]] std::function<CellColumn()> spelled(const CellColumn& empty, Values values,
                                                  Spell spell) {
    return [empty, values = std::move(values), spell = std::move(spell)] {
        CellColumn column = empty;
        column.values.reserve(values.size());
        for (const auto value : values) column.values.push_back(spell(value));
        return column;
    };
}

/// Returns a function that converts the column to text on demand, since a job reads few of an
/// object's columns.
[[nodiscard]] inline std::function<CellColumn()> column_reader(const std::string& name,
                                                               SEXP values) {
    if (TYPEOF(values) == REALSXP)
        return spelled({name, {}, ColumnType::float64}, doubles_of(values), number_text<double>);
    if (TYPEOF(values) == STRSXP) {
        Labels labels = labels_of(values);
        return spelled({name, {}, ColumnType::text}, std::move(labels.codes),
                       [levels = std::move(labels.levels)](Index code) { return levels[code]; });
    }
    if (TYPEOF(values) == LGLSXP) {
        return spelled({name, {}, ColumnType::boolean}, integers_of(values), [](int truth) {
            return truth == NA_INTEGER ? "" : truth != 0 ? "True" : "False";
        });
    }
    if (Rf_isFactor(values) == 0) {
        return spelled({name, {}, ColumnType::integer}, integers_of(values), [](int number) {
            return number == NA_INTEGER ? "" : std::to_string(number);
        });
    }
    const auto levels = texts_of(Rf_getAttrib(values, R_LevelsSymbol));
    return spelled({name, {}, ColumnType::text, levels, Rf_inherits(values, "ordered") != 0},
                   integers_of(values),
                   [levels](int code) { return code == NA_INTEGER ? "" : levels.at(code - 1); });
}

/// `axis` has `names` and `columns`.
[[nodiscard]] inline HeldAxis axis_of(const cpp11::list& axis) {
    HeldAxis held{texts_of(axis["names"])};
    const auto readers = std::make_shared<std::vector<std::function<CellColumn()>>>();
    for_each_named(axis["columns"], [&](const std::string& name, SEXP values) {
        held.columns.names.push_back(name);
        readers->push_back(column_reader(name, values));
    });
    held.columns.read = [readers](Index position) { return readers->at(position)(); };
    return held;
}

/// Converts an `axis` as `axis_of` does, but to a table. `axis` may be NULL.
[[nodiscard]] inline CellTable cell_table_of(SEXP axis) {
    if (Rf_isNull(axis) != 0) return {};
    const HeldAxis held = axis_of(axis);
    CellTable table{held.names, {}};
    for (Index c = 0; c < std::ssize(held.columns.names); ++c)
        table.columns.push_back(held.columns.read(c));
    return table;
}

[[nodiscard]] inline HeldBlock block_of(const cpp11::list& block) {
    HeldArrays arrays = arrays_of(block["values"]);
    arrays.offsets = integers_of(block["offsets"]);
    arrays.positions = integers_of(block["positions"]);
    const cpp11::integers size(block["size"]);
    return {{size[0], size[1], CompressedBy::cell, std::move(arrays)},
            positions_of(block["genes"]),
            positions_of(block["cells"])};
}

/// Returns null if `described` is NULL.
[[nodiscard]] inline std::shared_ptr<const HeldCounts> counts_of(SEXP described) {
    if (Rf_isNull(described) != 0) return nullptr;
    const cpp11::list counts(described);
    HeldCounts held{one_text(counts["name"]), axis_of(counts["genes"]), axis_of(counts["cells"])};
    if (cpp11::as_cpp<bool>(counts["bare"])) held.taken_as = Orientation::genes_in_rows;
    for_each_named(counts["layers"], [&](const std::string& name, SEXP blocks) {
        HeldLayer& layer = held.layers.emplace_back(HeldLayer{name, {}});
        for (SEXP block : cpp11::list(blocks)) layer.blocks.push_back(block_of(block));
    });
    return std::make_shared<const HeldCounts>(std::move(held));
}

}  // namespace scena::r
