#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <variant>

#include "scena/data/compressed.hpp"

/// Matrices that another language owns, whose element types are known only at run time. They are
/// never written, and must not change while a job reads them.

namespace scena::inline SCENA_ABI {

using HeldIndices = std::variant<std::span<const std::int32_t>, std::span<const std::int64_t>>;

using HeldNumbers = std::variant<std::span<const float>, std::span<const double>,
                                 std::span<const std::int8_t>, std::span<const std::int16_t>,
                                 std::span<const std::int32_t>, std::span<const std::int64_t>,
                                 std::span<const std::uint8_t>, std::span<const std::uint16_t>,
                                 std::span<const std::uint32_t>, std::span<const std::uint64_t>>;

template <class... Spans>
[[nodiscard]] Index size_of(const std::variant<Spans...>& array) {
    return std::visit([](auto held) { return std::ssize(held); }, array);
}

/// Converts the range `part` of `values` to floats in `to`.
template <class... Spans>
void copy_values(const std::variant<Spans...>& values, Range part, float* to) {
    std::visit(
        [&](auto held) {
            std::transform(held.begin() + part.first, held.begin() + part.end(), to,
                           [](auto value) { return static_cast<float>(value); });
        },
        values);
}

/// The arrays of a CSR or CSC matrix, or of a dense matrix if `offsets` and `positions` are empty.
struct HeldArrays {
    HeldNumbers values = {};
    /// scipy's indptr, R's p.
    HeldIndices offsets = {};
    /// scipy's indices, R's i.
    HeldIndices positions = {};
    /// Keeps the arrays alive, if the caller does not. Any thread may release it.
    std::shared_ptr<const void> owner = {};
};

struct HeldMatrix {
    Index genes = 0;
    Index cells = 0;
    /// The major axis. Arrays by cell, and dense ones, are read in place. Sparse arrays by gene may
    /// be transposed into a copy.
    CompressedBy by = CompressedBy::cell;
    HeldArrays arrays = {};
    /// Replaces `arrays` for a matrix on disk, and returns the arrays of `runs`. Must be
    /// thread-safe.
    std::function<HeldArrays(Range runs)> fetch = {};
};

}  // namespace scena::inline SCENA_ABI
