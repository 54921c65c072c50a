#pragma once

#include <algorithm>
#include <filesystem>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "scena/io/feature_kinds.hpp"
#include "scena/io/text/input_file.hpp"

namespace scena::inline SCENA_ABI {

/// The file of counts in a pipeline's output `directory`, or in its usual subdirectories. Filtered
/// counts take precedence over raw ones, whatever their formats. If `genome` names a subdirectory
/// on the way, that one is searched and `genome` is cleared.
[[nodiscard]] inline Path find_matrix_file(const Path& directory, std::string& genome) {
    std::vector<std::string> matrices;
    std::vector<std::string> subdirectories;
    // Subdirectories, HDF5 files and archives.
    std::vector<std::string> filtered;
    for (const Path& path : std::set<Path>{std::filesystem::directory_iterator(directory), {}}) {
        const std::string name = path.filename().string();
        const std::string shape = compute_name_shape(name);
        if (name.starts_with('.')) continue;
        std::error_code ignored;
        const bool is_subdirectory = std::filesystem::is_directory(path, ignored);
        if (is_subdirectory) {
            subdirectories.push_back(name);
        } else if (matches_any(shape, {"*_mtx", "*_mtx_gz", "*_mtx_txt", "*_mtx_txt_gz"})) {
            matrices.push_back(name);
        }
        if ((contains('_' + shape, "_filtered_") || shape.starts_with("cell_feature_matrix")) &&
            (is_subdirectory ? contains(shape, "matri")
                             : matches_any(shape, {"*_h#", "*_h#ad", "*_tar", "*_tar_gz"})))
            filtered.push_back(name);
    }
    // STARsolo puts variants of its matrix.mtx beside it.
    if (std::ranges::any_of(matrices, [](const auto& name) { return name.starts_with("matrix."); }))
        std::erase_if(matrices, [](const auto& name) { return name.starts_with("UniqueAndMult"); });
    if (!filtered.empty())
        std::erase_if(matrices, [](const auto& name) {
            return contains('_' + compute_name_shape(name), "_raw_");
        });
    const auto select_only = [&](const std::vector<std::string>& names) {
        // The same matrix may be there twice: NAME, and NAME.gz or NAME.h5.
        if (!std::ranges::all_of(
                names, [&](const auto& name) { return (name + '.').starts_with(names[0] + '.'); }))
            throw_input_error(directory, "holds several matrices (", format_name_list(names),
                              "); pass one of these files");
        return directory / names[0];
    };
    if (!matrices.empty()) return select_only(matrices);

    const auto has_subdirectory = [&](const std::string& name) {
        return std::ranges::count(subdirectories, name) > 0;
    };
    if (has_subdirectory(genome)) {
        const Path inner = directory / std::exchange(genome, "");
        return find_matrix_file(inner, genome);
    }
    for (const char* inner :
         {"outs", "filtered_feature_bc_matrix", "sample_filtered_feature_bc_matrix",
          "filtered_gene_bc_matrices", "filtered_gene_bc_matrices_mex", "cell_feature_matrix",
          "Solo.out", "filtered", "DGE_filtered", "counts_filtered", "af_quant", "alevin"}) {
        if (has_subdirectory(inner)) return find_matrix_file(directory / inner, genome);
    }
    if (!filtered.empty()) {
        Path found = select_only(filtered);
        if (std::filesystem::is_directory(found)) return find_matrix_file(found, genome);
        if (contains(filtered[0], ".tar"))
            throw_input_error(found, "is an archive of the filtered counts; unpack it first");
        return found;
    }
    if (subdirectories.size() == 1) return find_matrix_file(directory / subdirectories[0], genome);
    throw_input_error(
        directory, "holds no matrix.mtx or matrix.mtx.gz; pass a 10x directory or a counts file",
        subdirectories.empty()
            ? ""
            : ", or one of its subdirectories: " + format_name_list(subdirectories, 10));
}

}  // namespace scena::inline SCENA_ABI
