#include "scena/io/read_matrix.hpp"
#include "scena/io/text/text_matrix.hpp"

namespace scena::inline SCENA_ABI {

SCENA_DEFINED LabelledMatrix read_matrix(const Path& path, const Context& context) {
    if (has_signature(path, npy_signature)) return {{}, {}, read_npy(path, context)};
    LineReader lines(path);
    TextMatrix table = read_text_matrix(lines, ValueRange::any, context);
    require_memory(context, bytes_of(table.rows.cell_count(), table.rows.gene_count), path.string(),
                   "raise the budget");
    return {std::move(table.row_names), std::move(table.column_names),
            to_dense(transpose(table.rows))};
}

SCENA_DEFINED GeneMatrix read_gene_matrix(const Path& path, const Context& context) {
    const bool directory = std::filesystem::is_directory(path);
    const Path file = directory ? path / "correlation.npy" : path;
    if (directory && !std::filesystem::exists(file)) {
        throw_input_error(
            path, "holds no correlation.npy; pass an output directory of `scena correlate`");
    }
    LabelledMatrix matrix = read_matrix(file, context);
    const Index size = matrix.values.rows();
    if (size != matrix.values.cols())
        throw_input_error(file, "is ", size, " x ", matrix.values.cols(), ", not square");
    if (matrix.rows.empty()) matrix.rows = matrix.columns;
    for (std::size_t g = 0; g < matrix.columns.size(); ++g) {
        // R may have rewritten the header's names, so only an evident reordering counts.
        if (matrix.rows[g] != matrix.columns[g] &&
            std::is_permutation(matrix.rows.begin(), matrix.rows.end(), matrix.columns.begin())) {
            throw_input_error(file, "has its rows and columns in different orders: ",
                              in_quotes(matrix.rows[g]), " and ", in_quotes(matrix.columns[g]));
        }
        if (matrix.rows[g] != matrix.columns[g]) break;
    }
    const Path list = file.parent_path() / "genes.txt";
    if (directory ||
        (matrix.rows.empty() && std::filesystem::exists(file.parent_path() / "summary.json") &&
         std::filesystem::exists(list))) {
        matrix.rows = read_names(list);
        if (directory && std::ssize(matrix.rows) != size)
            throw_input_error(list, "lists ", matrix.rows.size(), " genes and the matrix has ",
                              size);
    }
    if (std::ssize(matrix.rows) != size) matrix.rows = numbered_names("gene", size);
    return {GeneIndex(matrix.rows), std::move(matrix.values)};
}

}  // namespace scena::inline SCENA_ABI
