#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <string>
#include <utility>

#include "scena/core/error.hpp"
#include "scena/io/hdf5/library.hpp"
#include "scena/io/hdf5/lzf.hpp"

/// The compression filters that the HDF5 library lacks.

#if SCENA_HAVE_HDF5
#if SCENA_HAVE_ZSTD
#include <zstd.h>
#endif

namespace scena::inline SCENA_ABI::hdf5 {

inline constexpr H5Z_filter_t lzf_filter = 32000;
inline constexpr H5Z_filter_t zstd_filter = 32015;
/// The maximum size of a decompressed chunk, in bytes.
inline constexpr std::size_t max_chunk_bytes = std::size_t{256} << 20;

[[nodiscard]] inline std::string filter_name(H5Z_filter_t filter) {
    for (const auto& [number, name] : {std::pair{zstd_filter, "zstd"},
                                       {4, "szip"},
                                       {307, "bzip2"},
                                       {32001, "Blosc"},
                                       {32004, "LZ4"},
                                       {32008, "bitshuffle"},
                                       {32013, "ZFP"},
                                       {32026, "Blosc2"}}) {
        if (number == filter) return concat(name, " (HDF5 filter ", filter, ')');
    }
    return concat("HDF5 filter ", filter);
}

[[nodiscard]] inline bool is_builtin_filter(H5Z_filter_t filter) {
#if SCENA_HAVE_ZSTD
    if (filter == zstd_filter) return true;
#endif
    return filter == lzf_filter;
}

/// Decompresses with a filter that scena implements. Returns the output size, or 0 if `in` is
/// corrupt or `out` is too small.
[[nodiscard]] inline std::size_t decompress_with_builtin_filter(
    [[maybe_unused]] H5Z_filter_t filter, std::span<const unsigned char> in,
    std::span<unsigned char> out) {
#if SCENA_HAVE_ZSTD
    if (filter == zstd_filter) {
        const std::size_t made = ZSTD_decompress(out.data(), out.size(), in.data(), in.size());
        return ZSTD_isError(made) != 0 ? 0 : made;
    }
#endif
    return decompress_lzf(in, out);
}

/// The highest compression ratio of any filter: zstd's, on a run of one byte.
inline constexpr std::size_t max_zstd_ratio = 1 << 15;

/// Compresses the `size` bytes in `*buffer` as HDF5's zstd plugin does. Returns the new size, or 0.
[[nodiscard]] inline std::size_t compress_zstd_chunk([[maybe_unused]] int level,
                                                     [[maybe_unused]] std::size_t size,
                                                     [[maybe_unused]] std::size_t* capacity,
                                                     [[maybe_unused]] void** buffer) {
#if SCENA_HAVE_ZSTD
    const std::size_t bound = ZSTD_compressBound(size);
    void* const out = H5allocate_memory(bound, false);
    if (out == nullptr) return 0;
    const std::size_t written = ZSTD_compress(out, bound, *buffer, size, level);
    H5free_memory(ZSTD_isError(written) != 0 ? out : std::exchange(*buffer, out));
    if (ZSTD_isError(written) != 0) return 0;
    *capacity = bound;
    return written;
#else
    return 0;
#endif
}

/// Registers `Filter` if scena implements it and HDF5 lacks it. Needs the lock.
///
/// The HDF5 library may be shared with h5py, whose hdf5plugin does not replace a registered filter.
/// So call this only for a dataset that uses `Filter`, and zstd must compress too. h5py always
/// registers its own LZF.
template <H5Z_filter_t Filter>
void register_filter() {
    const auto apply = [](unsigned flags, std::size_t parameter_count, const unsigned* parameters,
                          std::size_t stored, std::size_t* capacity, void** buffer) -> std::size_t {
        if ((flags & H5Z_FLAG_REVERSE) == 0) {
            const int level = parameter_count > 0 ? static_cast<int>(parameters[0]) : 0;
            return Filter == zstd_filter ? compress_zstd_chunk(level, stored, capacity, buffer) : 0;
        }
        // HDF5 does not pass the decompressed size, so the buffer grows until it suffices.
        for (std::size_t size = std::bit_ceil(std::min(16 * stored + 1, max_chunk_bytes));
             size <= max_chunk_bytes && size / (2 * max_zstd_ratio) <= stored; size *= 2) {
            auto* const out = static_cast<unsigned char*>(H5allocate_memory(size, true));
            if (out == nullptr) return 0;
            const std::size_t made = decompress_with_builtin_filter(
                Filter, {static_cast<unsigned char*>(*buffer), stored}, {out, size});
            H5free_memory(made > 0 ? *buffer : out);
            if (made == 0) continue;
            *buffer = out;
            *capacity = size;
            return made;
        }
        return 0;
    };
    static const H5Z_class2_t filter{
        H5Z_CLASS_T_VERS, Filter, Filter == zstd_filter ? 1 : 0, 1, "scena", nullptr,
        nullptr,          apply};
    if (is_builtin_filter(Filter) && H5Zfilter_avail(Filter) <= 0) H5Zregister(&filter);
}

}  // namespace scena::inline SCENA_ABI::hdf5

#endif
