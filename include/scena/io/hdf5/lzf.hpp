#pragma once

#include <cstddef>
#include <span>

#include "scena/core/config.hpp"

namespace scena::inline SCENA_ABI::hdf5 {

/// Decompresses LZF, which h5py ships and the HDF5 library does not. Each control byte announces up
/// to 32 literal bytes or a back-reference. Returns the output size, or 0 if `in` is corrupt or
/// `out` is too small.
[[nodiscard]] inline std::size_t decompress_lzf(std::span<const unsigned char> in,
                                                std::span<unsigned char> out) {
    std::size_t made = 0;
    for (std::size_t at = 0; at < in.size();) {
        const std::size_t control = in[at++];
        if (control < 32) {
            if (control >= in.size() - at || control >= out.size() - made) return 0;
            for (std::size_t i = 0; i <= control; ++i) out[made++] = in[at++];
            continue;
        }
        std::size_t length = control >> 5;
        if (in.size() - at < (length == 7 ? 2U : 1U)) return 0;
        if (length == 7) length += in[at++];
        length += 2;
        const std::size_t distance = ((control & 31) << 8) + in[at++] + 1;
        if (distance > made || length > out.size() - made) return 0;
        for (; length > 0; --length, ++made) out[made] = out[made - distance];
    }
    return made;
}

}  // namespace scena::inline SCENA_ABI::hdf5
