#pragma once

#include <fstream>
#include <string>

#include "scena/core/context.hpp"
#include "scena/io/counts/stored_counts.hpp"
#include "scena/io/hdf5/formats.hpp"

namespace scena::inline SCENA_ABI {

[[nodiscard]] inline bool is_hdf5(const Path& path) {
    constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";
    if (has_signature(path, signature)) return true;
    if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return false;
    // A user block of 512 bytes, or 1024, 2048 and so on, may come first.
    std::ifstream file(path, std::ios::binary);
    std::string found(signature);
    for (std::streamoff at = 512; file.seekg(at).read(found.data(), std::ssize(found)); at *= 2) {
        if (found == signature) return true;
    }
    return false;
}

/// Opens an .h5ad, .h5mu, loom or 10x .h5 file. An empty `layer` selects the matrix that holds
/// counts.
[[nodiscard]] inline StoredCounts open_hdf5_counts(const Path& path,
                                                   [[maybe_unused]] const std::string& layer,
                                                   [[maybe_unused]] const Context& context) {
    if (InputFile(path).is_packed())
        throw_input_error(path, "is an HDF5 file inside gzip or zip; unpack it first");
#if SCENA_HAVE_HDF5
    const hdf5::Node root(path);
    StoredCounts stored = root.has("mod")                    ? hdf5::open_h5mu(root, layer, context)
                          : root.has("obs") || root.has("X") ? hdf5::open_h5ad(root, layer, context)
                          : root.has("row_attrs")            ? hdf5::open_loom(root, layer, context)
                                                  : hdf5::open_tenx(root, layer, context);
    if (stored.genes.empty() || stored.cells.empty()) root.fail("holds no genes or no cells");
    return stored;
#else
    throw_input_error(path, "is an HDF5 file, and scena was built without the HDF5 library");
#endif
}

}  // namespace scena::inline SCENA_ABI
