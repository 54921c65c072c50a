#pragma once

#include <concepts>
#include <functional>
#include <span>

#include "scena/core/types.hpp"

namespace scena::inline SCENA_ABI {

/// Several processes that run the same job on the same input, each reading a share of the cells.
/// `sum` replaces the values by their sum over all processes, the same on each.
template <class R>
concept Reduction =
    requires(const R& reduction, std::span<float> floats, std::span<double> doubles) {
        { reduction.rank() } -> std::convertible_to<int>;
        { reduction.ranks() } -> std::convertible_to<int>;
        reduction.sum(floats);
        reduction.sum(doubles);
    };

/// A type-erased `Reduction`. The default is a single process.
class Communicator {
public:
    Communicator() = default;

    template <Reduction R>
    Communicator(const R& reduction)
        : rank_(reduction.rank()),
          ranks_(reduction.ranks()),
          sum_floats_([reduction](std::span<float> values) { reduction.sum(values); }),
          sum_doubles_([reduction](std::span<double> values) { reduction.sum(values); }) {}

    [[nodiscard]] int rank() const { return rank_; }
    [[nodiscard]] int ranks() const { return ranks_; }

    /// The range of the `cells` that this rank reads.
    [[nodiscard]] Range share(Index cells) const {
        const Index first = cells * rank_ / ranks_;
        return {first, cells * (rank_ + 1) / ranks_ - first};
    }

    void all_reduce_sum(float* values, Index size) const {
        if (ranks_ > 1) sum_floats_({values, static_cast<std::size_t>(size)});
    }
    void all_reduce_sum(double* values, Index size) const {
        if (ranks_ > 1) sum_doubles_({values, static_cast<std::size_t>(size)});
    }

private:
    int rank_ = 0;
    int ranks_ = 1;
    std::function<void(std::span<float>)> sum_floats_;
    std::function<void(std::span<double>)> sum_doubles_;
};

}  // namespace scena::inline SCENA_ABI
