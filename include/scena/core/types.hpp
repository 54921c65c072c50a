#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <numeric>
#include <vector>

#include "scena/core/config.hpp"

namespace scena::inline SCENA_ABI {

using Index = Eigen::Index;
using Indices = std::vector<Index>;

/// The index that means "not found".
inline constexpr Index absent = -1;

template <class T>
using Dense = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
template <class T>
using Column = Eigen::Matrix<T, Eigen::Dynamic, 1>;
/// A writable view of a matrix or of a block of one.
template <class T>
using Span = Eigen::Ref<Dense<T>>;

using Matrix = Dense<float>;
using Vector = Column<float>;
using MatrixD = Dense<double>;
using VectorD = Column<double>;
using MatrixSpan = Span<float>;
using MatrixView = Eigen::Ref<const Matrix>;

/// The half-open interval of indices [first, first + size).
struct Range {
    Index first = 0;
    Index size = 0;

    [[nodiscard]] Index end() const { return first + size; }
    friend bool operator==(const Range&, const Range&) = default;
};

/// 0, 1, ..., size - 1.
[[nodiscard]] inline Indices all_indices(Index size) {
    Indices indices(size);
    std::iota(indices.begin(), indices.end(), Index{0});
    return indices;
}

inline void sort_indices(Indices& indices) {
    std::sort(indices.data(), indices.data() + indices.size());
}

/// The elements of `items` at `positions`.
template <class T>
[[nodiscard]] std::vector<T> gather(const std::vector<T>& items, const Indices& positions) {
    std::vector<T> gathered;
    gathered.reserve(positions.size());
    for (const Index position : positions) gathered.push_back(items[position]);
    return gathered;
}

}  // namespace scena::inline SCENA_ABI
