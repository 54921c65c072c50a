#pragma once

#include <functional>
#include <string>

#include "scena/data/counts.hpp"
#include "scena/io/output/h5ad_writer.hpp"
#include "scena/io/output/table_writer.hpp"
#include "scena/io/read_counts.hpp"
#include "scena/workflow/result.hpp"

/// Copies of a result's matrices for scanpy, Seurat or a spreadsheet.

namespace scena::inline SCENA_ABI::workflow {

inline void write_csv(const Path& path, const Cells& counts, const ResultMatrix& matrix) {
    const auto& genes = counts.genes().names();
    const Matrix& values = matrix.values;
    const auto write = [&](const char* corner, const auto& rows, const auto& columns) {
        scena::write_table(path, values, corner, rows, columns);
    };
    const auto components = [](Index count) { return numbered_names("component", count); };
    if (matrix.slot == "X") return write("gene", genes, counts.cells());
    if (matrix.slot.starts_with("varp/")) return write("gene", genes, genes);
    if (matrix.slot.starts_with("varm/")) return write("gene", genes, components(values.cols()));
    if (matrix.cells_in_columns)
        return write("component", components(values.rows()), counts.cells());
    write("cell", counts.cells(), components(values.cols()));
}

#if SCENA_HAVE_HDF5
inline void write_h5ad(const Path& path, const Result& result, const Context& context) {
    const Cells& counts = *result.counts;
    H5adWriter file(path, counts.genes().names(), counts.cells());
    bool has_x = false;
    for (const auto& [name, matrix] : result.matrices) {
        if (matrix.slot.empty()) continue;
        has_x = has_x || matrix.slot == "X";
        if (matrix.slot == "X" || matrix.slot.starts_with("varp/") || matrix.cells_in_columns) {
            file.add_transposed(matrix.slot, matrix.values);
        } else {
            file.add_matrix(matrix.slot, matrix.values);
        }
    }
    file.add_counts(has_x ? "layers/counts" : "X", counts, context);
    for (const CellColumn& column : result.cell_columns) file.add_column("obs", column);
    if (result.counts_file) file.add_annotations(*result.counts_file, result.cells_in_file);
    file.close();
}
#endif

/// `file` gives the path for a file's name.
inline void write_copies(const Result& result, const std::string& format,
                         const std::function<Path(const std::string&)>& file,
                         [[maybe_unused]] const Context& context) {
    if (format == "npy" || result.matrices.empty()) return;
    if (!result.counts) {
        throw SettingError(setting("format", format),
                           " needs the counts behind the result, which a loaded one lacks");
    }
    for (const auto& [name, matrix] : result.matrices) {
        if (format == "csv" && !matrix.slot.empty())
            write_csv(file(name + ".csv"), *result.counts, matrix);
    }
#if SCENA_HAVE_HDF5
    if (format == "h5ad") write_h5ad(file("result.h5ad"), result, context);
#endif
}

}  // namespace scena::inline SCENA_ABI::workflow
