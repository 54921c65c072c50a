#pragma once

#include <array>
#include <cstring>
#include <vector>

#include "scena/core/dispatch.hpp"

/// Storage and register blocks for dispatched kernels. A cache line holds an integer number of
/// registers of any width.

namespace scena::inline SCENA_ABI {
namespace detail {

inline constexpr Index line_floats = 16;

[[nodiscard]] constexpr Index pad_to_cache_lines(Index floats) {
    return (floats + line_floats - 1) / line_floats * line_floats;
}

/// A matrix whose columns start on a cache line and are zero-padded to a multiple of its size.
class AlignedMatrix {
public:
    AlignedMatrix() = default;
    AlignedMatrix(Index rows, Index columns)
        : rows_(pad_to_cache_lines(rows)),
          columns_(columns),
          lines_(rows_ / line_floats * columns) {}

    [[nodiscard]] Eigen::Map<Matrix> operator*() {
        return {reinterpret_cast<float*>(lines_.data()), rows_, columns_};
    }
    [[nodiscard]] Eigen::Map<const Matrix> operator*() const {
        return {reinterpret_cast<const float*>(lines_.data()), rows_, columns_};
    }

    /// The transpose of `matrix`.
    [[nodiscard]] static AlignedMatrix of_rows(const Matrix& matrix) {
        AlignedMatrix aligned(matrix.cols(), matrix.rows());
        auto values = *aligned;
        for (Index i = 0; i < matrix.rows(); ++i) {
            for (Index j = 0; j < matrix.cols(); ++j) values(j, i) = matrix(i, j);
        }
        return aligned;
    }

private:
    struct alignas(line_floats * sizeof(float)) Line {
        std::array<float, line_floats> values;
    };

    Index rows_ = 0;
    Index columns_ = 0;
    std::vector<Line> lines_;
};

/// `Floats` consecutive entries of one column, held in registers.
template <class Vectors, Index Floats>
struct RegisterBlock {
    using Register = typename Vectors::Register;
    static constexpr Index count = Floats / Vectors::floats;
    Register registers[count] = {};

    void load(const float* from) {
#pragma GCC unroll 16
        for (Index r = 0; r < count; ++r)
            std::memcpy(&registers[r], from + r * Vectors::floats, sizeof(Register));
    }

    void add(float factor, const float* from) {
#pragma GCC unroll 16
        for (Index r = 0; r < count; ++r) {
            Register term;
            std::memcpy(&term, from + r * Vectors::floats, sizeof term);
            registers[r] += factor * term;
        }
    }

    void add_squared_differences(float centre, const float* from) {
#pragma GCC unroll 16
        for (Index r = 0; r < count; ++r) {
            Register difference;
            std::memcpy(&difference, from + r * Vectors::floats, sizeof difference);
            difference -= centre;
            registers[r] += difference * difference;
        }
    }

    void add_to(float factor, float* to) const {
#pragma GCC unroll 16
        for (Index r = 0; r < count; ++r) {
            Register sum;
            std::memcpy(&sum, to + r * Vectors::floats, sizeof sum);
            sum += factor * registers[r];
            std::memcpy(to + r * Vectors::floats, &sum, sizeof sum);
        }
    }
};

}  // namespace detail
}  // namespace scena::inline SCENA_ABI
