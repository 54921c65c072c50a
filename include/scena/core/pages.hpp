#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <memory>

#include "scena/core/types.hpp"

/// `madvise` hints for the pages of a large matrix. The kernel may ignore them.

namespace scena::inline SCENA_ABI {
namespace detail {

inline void advise_full_pages(float* values, Index size, int advice) {
    static const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    void* first = values;
    std::size_t bytes = size * sizeof(float);
    if (std::align(page, page, first, bytes) != nullptr)
        madvise(first, bytes / page * page, advice);
}

/// Returns the pages of `values` to the system, which discards their contents. The allocation stays
/// valid.
inline void release_pages(float* values, Index size) {
    advise_full_pages(values, size, MADV_DONTNEED);
}

}  // namespace detail

/// An uninitialised matrix. A large one requests huge pages, which avoids most page faults on first
/// access.
[[nodiscard]] inline Matrix large_matrix(Index rows, Index columns) {
    Matrix matrix(rows, columns);
#ifdef MADV_HUGEPAGE
    if (matrix.size() >= Index{1} << 22)
        detail::advise_full_pages(matrix.data(), matrix.size(), MADV_HUGEPAGE);
#endif
    return matrix;
}

}  // namespace scena::inline SCENA_ABI
