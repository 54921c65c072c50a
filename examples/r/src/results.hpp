#pragma once

#include <filesystem>
#include <fstream>
#include <list>
#include <string>
#include <utility>

#include "float_matrix.hpp"
#include "scena/io/output/output_file.hpp"
#include "scena/workflow/migration.hpp"
#include "scena/workflow/result.hpp"
#include "tables.hpp"

/// Converts a result to and from plain R lists, to which R/result.R adds classes.

namespace scena::r {

[[nodiscard]] inline cpp11::sexp matrix_to_r(Matrix values) {
    const cpp11::sexp size = column_to_r(Indices{values.rows(), values.cols()});
    cpp11::sexp matrix = FloatVector::make(std::move(values));
    cpp11::safe[Rf_setAttrib](matrix, R_DimSymbol, size);
    return matrix;
}

[[nodiscard]] inline workflow::Table dropped_table(const std::vector<Dropped>& dropped) {
    using workflow::Text;
    workflow::TableBuilder<Text, Text, Text> table({"kind", "name", "reason"});
    for (const Dropped& item : dropped) table.row(item.kind, item.name, item.reason);
    return table.finish();
}

/// A result's other files are callbacks, which R cannot serialise, so they are written to `scratch`
/// and kept as text. Copies of the matrices in other formats are omitted.
[[nodiscard]] inline cpp11::sexp files_to_r(const workflow::Result& result, const Path& scratch) {
    ListBuilder files;
    for (const auto& [name, write] : result.files) {
        if (!name.ends_with(".graphml")) continue;
        write(scratch);
        const std::string text = concat(std::ifstream(scratch).rdbuf());
        std::filesystem::remove(scratch);
        files.add(name, text_to_r(text));
    }
    return files.named();
}

[[nodiscard]] inline cpp11::sexp result_to_r(workflow::Result result, const Path& scratch) {
    ListBuilder matrices;
    ListBuilder slots;
    for (auto& [name, matrix] : result.matrices) {
        matrices.add(name, matrix_to_r(std::move(matrix.values)));
        slots.add(name, text_to_r(matrix.slot));
    }
    ListBuilder tables;
    for (auto& [name, table] : result.tables) tables.add(name, table_to_r(std::move(table)));
    ListBuilder names;
    for (const auto& [name, listed] : result.names) names.add(name, to_r(listed));
    ListBuilder parts;
    for (workflow::Result& part : result.parts)
        parts.add({}, result_to_r(std::move(part), scratch));
    for (Index& position : result.cells_in_file) ++position;
    return ListBuilder()
        .add("matrices", matrices.named())
        .add("slots", slots.named())
        .add("tables", tables.named())
        .add("names", names.named())
        .add("parts", parts.unnamed())
        .add("dropped", table_to_r(dropped_table(result.dropped)))
        .add("summary", json_to_r(result.summary))
        .add("json", text_to_r(workflow::json_text(result.summary)))
        .add("page", text_to_r(result.page))
        .add("files", files_to_r(result, scratch))
        .add("cell_positions", column_to_r(result.cells_in_file))
        .named();
}

/// A `workflow::Result` that borrows the matrices of an R result for one call.
class LentResult {
public:
    explicit LentResult(const cpp11::list& plain) { fill(result_, plain); }

    [[nodiscard]] const workflow::Result& get() const { return result_; }

private:
    void fill(workflow::Result& result, const cpp11::list& plain) {
        result.summary = workflow::Json::parse(one_text(plain["json"]));
        result.page = one_text(plain["page"]);
        const cpp11::list slots(plain["slots"]);
        for_each_named(plain["matrices"], [&](const std::string& name, SEXP values) {
            workflow::ResultMatrix& matrix = result.matrices[name];
            matrix.slot = one_text(slots[name]);
            loans_.emplace_back(values, matrix.values);
        });
        for_each_named(plain["tables"], [&](const std::string& name, SEXP columns) {
            result.tables[name] = table_of(columns);
        });
        for_each_named(plain["names"], [&](const std::string& name, SEXP listed) {
            result.names[name] = texts_of(listed);
        });
        for_each_named(plain["files"], [&](const std::string& name, SEXP text) {
            result.files[name] = [held = one_text(text)](const Path& path) {
                write_text(path, held);
            };
        });
        const workflow::Table dropped = table_of(plain["dropped"]);
        for (Index r = 0; r < dropped.rows(); ++r) {
            result.dropped.push_back(
                {dropped["kind"].text(r), dropped["name"].text(r), dropped["reason"].text(r)});
        }
        workflow::migrate_result(result);
        // Resized first, since `loans_` keeps references to the parts' matrices.
        const cpp11::list parts(plain["parts"]);
        result.parts.resize(parts.size());
        for (R_xlen_t p = 0; p < parts.size(); ++p) fill(result.parts[p], parts[p]);
    }

    workflow::Result result_;
    /// Declared after `result_`, so that the matrices are returned before it is destroyed.
    std::list<LentMatrix> loans_;
};

}  // namespace scena::r
