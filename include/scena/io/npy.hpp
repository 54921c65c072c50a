#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <string>
#include <vector>

#include "scena/core/memory.hpp"
#include "scena/core/pages.hpp"
#include "scena/io/output/output_file.hpp"
#include "scena/io/text/fields.hpp"

/// NumPy's .npy files of one or two dimensions.

namespace scena::inline SCENA_ABI {

static_assert(std::endian::native == std::endian::little, "scena's binary files are little-endian");

inline constexpr std::string_view npy_signature = "\x93NUMPY";

/// How the values are laid out in the file. `numpy.load` gives the same matrix either way.
enum class NpyOrder {
    /// Column-major, as in Eigen; NumPy's Fortran order.
    columns,
    /// Declares the same bytes to be in C order, which every reader supports.
    symmetric
};

namespace detail {

/// Calls `on_written(first, size)` after each run of values.
template <class Callback>
void write_npy_runs(const Path& path, const MatrixView& matrix, NpyOrder order,
                    const Callback& on_written) {
    std::string header =
        concat("{'descr': '<f4', 'fortran_order': ", order == NpyOrder::columns ? "True" : "False",
               ", 'shape': (", matrix.rows(), ", ", matrix.cols(), "), }");
    constexpr std::size_t header_size = 128 - 10;
    header.resize(header_size - 1, ' ');
    OutputFile file(path);
    file << npy_signature << std::string{1, 0, header_size, 0} << header << "\n";
    const bool contiguous = matrix.outerStride() == matrix.rows();
    constexpr Index piece = Index{1} << 22;
    for (Index first = 0; first < matrix.size();) {
        const Index size = contiguous ? std::min(piece, matrix.size() - first) : matrix.rows();
        const float* const values =
            contiguous ? matrix.data() + first : matrix.col(first / size).data();
        file << std::string_view(reinterpret_cast<const char*>(values), sizeof(float) * size);
        on_written(first, size);
        first += size;
    }
    file.close();
}

}  // namespace detail

/// Writes float32 directly from `matrix`, without a copy.
inline void write_npy(const Path& path, const MatrixView& matrix,
                      NpyOrder order = NpyOrder::columns) {
    detail::write_npy_runs(path, matrix, order, [](Index, Index) {});
}

/// As `write_npy`, but frees `matrix` page by page, so that the file's page cache can reuse its
/// memory.
inline void write_npy_and_release(const Path& path, Matrix&& matrix, NpyOrder order) {
    Matrix owned = std::move(matrix);
    detail::write_npy_runs(path, owned, order, [&](Index first, Index size) {
        detail::release_pages(owned.data() + first, size);
    });
}

namespace detail {

struct NpyHeader {
    std::string type;
    bool by_column = false;
    Index rows = 0;
    Index columns = 1;
};

[[nodiscard]] inline NpyHeader read_npy_header(InputFile& file) {
    const auto take = [&](std::size_t size) {
        std::string bytes(size, '\0');
        if (file.read(bytes.data(), size) != size)
            throw_input_error(file.path(), "is cut off, or is not a .npy file");
        return bytes;
    };
    const std::string start = take(8);
    if (!start.starts_with(npy_signature)) throw_input_error(file.path(), "is not a .npy file");
    const std::string text =
        take(std::min<std::size_t>(little_endian(take(start[6] == 1 ? 2 : 4)), 1 << 16));
    const auto entry = [&](std::string_view key, char open, char close) {
        const std::size_t first =
            text.find(open, std::min(text.find(key), text.size()) + key.size());
        const std::size_t last = first == std::string::npos ? first : text.find(close, first + 1);
        if (last == std::string::npos) throw_input_error(file.path(), "has a damaged .npy header");
        return std::string_view(text).substr(first + 1, last - first - 1);
    };
    NpyHeader header{std::string(entry("'descr'", '\'', '\'')), contains(text, "True")};
    const Fields shape = split_trimmed_fields(entry("'shape'", '(', ')'), ',');
    if (shape.empty() || shape.size() > 2)
        throw_input_error(file.path(), "has ", shape.size(), " dimensions; a matrix has 2");
    header.rows = parse_number<std::int32_t>(shape[0]).value_or(-1);
    if (shape.size() == 2) header.columns = parse_number<std::int32_t>(shape[1]).value_or(-1);
    if (header.rows < 1 || header.columns < 1)
        throw_input_error(file.path(), "has the shape (", entry("'shape'", '(', ')'),
                          "), which is empty or exceeds the limit");
    return header;
}

template <class Stored>
[[nodiscard]] Matrix read_npy_values(InputFile& file, const NpyHeader& header,
                                     const Context& context) {
    const auto cut_off = [&] {
        throw_input_error(file.path(), "is too short for its ", header.rows, " x ", header.columns,
                          " values; it is cut off");
    };
    if (bytes_of<Stored>(header.rows, header.columns) > file.max_bytes()) cut_off();
    require_memory(context, bytes_of(header.rows, header.columns), file.path().string(),
                   "raise the budget");
    Matrix matrix(header.rows, header.columns);
    const Index length = header.by_column ? header.rows : header.columns;
    const Index lines = header.by_column ? header.columns : header.rows;
    Dense<Stored> panel(length, std::min<Index>(lines, 32));
    for (Index first = 0; first < lines; first += panel.cols()) {
        const Index count = std::min(panel.cols(), lines - first);
        const std::size_t bytes = sizeof(Stored) * length * count;
        if (file.read(reinterpret_cast<char*>(panel.data()), bytes) != bytes) cut_off();
        if (header.by_column) {
            matrix.middleCols(first, count) = panel.leftCols(count).template cast<float>();
        } else {
            matrix.middleRows(first, count) =
                panel.leftCols(count).transpose().template cast<float>();
        }
        context.throw_if_cancelled();
    }
    return matrix;
}

}  // namespace detail

/// Reads float32, float64, int32 or int64 values in either order. A vector becomes one column.
SCENA_DECLARED [[nodiscard]] Matrix read_npy(const Path& path, const Context& context = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/io/npy.ipp"
#endif
