#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "scena/data/gene_matrix.hpp"
#include "scena/io/npy.hpp"
#include "scena/io/text/line_reader.hpp"

namespace scena::inline SCENA_ABI {

/// A dense matrix with the names that its file gives; a list is empty where the file has none.
struct LabelledMatrix {
    std::vector<std::string> rows;
    std::vector<std::string> columns;
    Matrix values;
};

/// Reads a numeric matrix from a .npy file or a text table. A missing value becomes NaN.
SCENA_DECLARED [[nodiscard]] LabelledMatrix read_matrix(const Path& path,
                                                        const Context& context = {});

/// Reads the lines of a file that `write_names` wrote, verbatim.
[[nodiscard]] inline std::vector<std::string> read_names(const Path& path) {
    LineReader lines(path);
    std::vector<std::string> names;
    for (std::string_view line; lines.next(line);) names.emplace_back(line);
    return names;
}

/// Reads a genes x genes matrix from a result directory (correlation.npy and genes.txt), a table
/// with names, or a .npy file. A .npy file takes its names from a genes.txt of matching length in
/// its directory, or else is numbered.
SCENA_DECLARED [[nodiscard]] GeneMatrix read_gene_matrix(const Path& path,
                                                         const Context& context = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/io/read_matrix.ipp"
#endif
