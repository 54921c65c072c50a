#pragma once

#include <tuple>
#include <utility>

#include "scena/io/output/output_file.hpp"
#include "scena/workflow/migration.hpp"
#include "scena/workflow/result_folder.hpp"
#include "values.hpp"

/// Converts a result to arrays that refer to its memory, and builds a result from such arrays.

namespace scena::python {

using workflow::Result;

/// Returns (heading, values) pairs. The values of a text column are a (levels, codes) pair.
[[nodiscard]] inline nb::list to_columns(const workflow::Table& table, nb::handle owner) {
    nb::list columns;
    for (const auto& column : table.columns) {
        const auto convert = [&](const auto& values) -> nb::object {
            if constexpr (requires { values.codes; }) {
                return nb::make_tuple(to_texts(values.levels), to_array(values.codes, owner));
            } else {
                return to_array(values, owner);
            }
        };
        columns.append(nb::make_tuple(to_text(column.name), std::visit(convert, column.values)));
    }
    return columns;
}

[[nodiscard]] inline workflow::TableColumn table_column(const std::string& name,
                                                        const nb::object& values) {
    if (VectorIn<Index> full; nb::try_cast(values, full, false)) return {name, to_vector(full)};
    if (VectorIn<float> floats; nb::try_cast(values, floats, false))
        return {name, to_vector(floats)};
    if (!nb::isinstance<nb::tuple>(values))
        return {name, to_vector(nb::cast<VectorIn<double>>(values))};
    Labels labels{nb::cast<Texts>(values[0]), to_vector(nb::cast<VectorIn<Index>>(values[1]))};
    for (const Index code : labels.codes) {
        if (code < 0 || code >= std::ssize(labels.levels))
            throw InputError("the column ", in_quotes(name), " of the result has a missing value");
    }
    return {name, std::move(labels)};
}

using ColumnsIn = std::vector<std::pair<std::string, nb::object>>;
using DroppedRow = std::tuple<std::string, std::string, std::string>;

[[nodiscard]] inline Result make_result(const std::string& summary,
                                        const std::map<std::string, MatrixIn>& matrices,
                                        const std::map<std::string, ColumnsIn>& tables,
                                        const std::map<std::string, Texts>& names,
                                        const std::vector<DroppedRow>& dropped,
                                        const std::string& page, const std::vector<Result>& parts,
                                        const VectorIn<Index>& cells) {
    Result result{.summary = workflow::Json::parse(summary),
                  .names = names,
                  .page = page,
                  .parts = parts,
                  .cells_in_file = to_vector(cells)};
    for (const auto& [name, values] : matrices) result.matrices[name] = {to_matrix(values)};
    for (const auto& [name, columns] : tables) {
        for (const auto& [heading, values] : columns)
            result.tables[name].columns.push_back(table_column(heading, values));
    }
    for (const auto& [kind, name, reason] : dropped) result.dropped.push_back({kind, name, reason});
    workflow::migrate_result(result);
    return result;
}

template <class Value>
[[nodiscard]] Texts keys_of(const std::map<std::string, Value>& map) {
    Texts keys;
    keys.reserve(map.size());
    for (const auto& entry : map) keys.push_back(entry.first);
    return keys;
}

inline void bind_results(nb::module_& module) {
    using Self = nb::pointer_and_handle<Result>;
    const auto without_gil = nb::call_guard<nb::gil_scoped_release>();
    nb::class_<Result>(module, "Result")
        .def(nb::new_(&make_result))
        .def("summary", [](const Result& self) { return workflow::json_text(self.summary); })
        .def("page", [](const Result& self) { return to_text(self.page); })
        .def("cells", [](Self self) { return to_array(self.p->cells_in_file, self.h); })
        .def("matrix_keys", [](const Result& self) { return keys_of(self.matrices); })
        .def("table_keys", [](const Result& self) { return keys_of(self.tables); })
        .def("name_keys", [](const Result& self) { return keys_of(self.names); })
        .def("matrix",
             [](Self self, const std::string& key) {
                 Matrix& values = self.p->matrices.at(key).values;
                 const auto rows = static_cast<std::size_t>(values.rows());
                 const auto columns = static_cast<std::size_t>(values.cols());
                 return nb::ndarray<nb::numpy, float>(values.data(), {rows, columns}, self.h,
                                                      {1, values.rows()})
                     .cast(nb::rv_policy::reference);
             })
        .def("table",
             [](Self self, const std::string& key) {
                 return to_columns(self.p->tables.at(key), self.h);
             })
        .def("names", [](const Result& self,
                         const std::string& key) { return to_texts(self.names.at(key)); })
        .def("dropped",
             [](const Result& self) {
                 nb::list rows;
                 for (const auto& [kind, name, reason] : self.dropped)
                     rows.append(nb::make_tuple(kind, to_text(name), to_text(reason)));
                 return rows;
             })
        .def("parts",
             [](Self self) {
                 nb::list parts;
                 for (Result& part : self.p->parts)
                     parts.append(nb::cast(&part, nb::rv_policy::reference_internal, self.h));
                 return parts;
             })
        .def(
            "save",
            [](const Result& self, const std::string& directory) {
                save(self, {.out = directory});
            },
            without_gil)
        .def(
            "save_page",
            [](const Result& self, const std::string& file) { write_text(file, self.page); },
            without_gil);
    module.def(
        "load", [](const std::string& directory) { return workflow::load(directory); },
        without_gil);
}

}  // namespace scena::python
