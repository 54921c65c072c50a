#pragma once

#include <algorithm>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_int_distribution.hpp>
#include <cstdint>
#include <limits>
#include <string_view>

#include "scena/core/types.hpp"

namespace scena::inline SCENA_ABI {

/// A SplitMix64 stream, cheap enough to open one for each cell or gene, so that threads and chunk
/// sizes cannot change a result. Use it with Boost.Random's distributions, which are portable.
class Random {
public:
    using result_type = std::uint64_t;

    /// `purpose` keeps the streams of different steps apart; `key` is a cell, gene or repeat.
    Random(std::uint64_t seed, std::string_view purpose, Index key = 0) : state_(mix(seed)) {
        for (const char letter : purpose) state_ = mix(state_ + static_cast<unsigned char>(letter));
        state_ = mix(state_ + static_cast<std::uint64_t>(key));
    }

    static constexpr result_type min() { return 0; }
    static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }
    result_type operator()() { return mix(state_ += 0x9e3779b97f4a7c15); }

    /// Returns an independent stream for `key`, without advancing this one.
    [[nodiscard]] Random fork(Index key) const {
        Random forked = *this;
        forked.state_ = mix(mix(state_) + static_cast<std::uint64_t>(key));
        return forked;
    }

    /// A uniform deviate in [0, 1).
    double uniform() { return static_cast<double>((*this)() >> 11) * 0x1p-53; }
    double normal() { return boost::random::normal_distribution<double>{}(*this); }
    /// A uniform integer in [0, size).
    Index below(Index size) {
        return boost::random::uniform_int_distribution<Index>{0, size - 1}(*this);
    }

    /// SplitMix64's finaliser, a bijective hash.
    static constexpr std::uint64_t mix(std::uint64_t x) {
        x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
        x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
        return x ^ (x >> 31);
    }

private:
    std::uint64_t state_;
};

/// 0 ... size - 1 in random order. `std::shuffle` differs between standard libraries.
[[nodiscard]] inline Indices shuffled_indices(Index size, Random random) {
    Indices order = all_indices(size);
    for (Index i = size - 1; i > 0; --i) std::swap(order[i], order[random.below(i + 1)]);
    return order;
}

/// At most `count` of 0 ... size - 1, without repeats, in increasing order.
[[nodiscard]] inline Indices sample_indices(Index size, Index count, Random random) {
    if (count >= size) return all_indices(size);
    Indices chosen = shuffled_indices(size, random);
    chosen.resize(count);
    sort_indices(chosen);
    return chosen;
}

/// Independent standard normal entries.
[[nodiscard]] inline Matrix normal_matrix(Index rows, Index columns, Random random) {
    Matrix values(rows, columns);
    std::generate_n(values.data(), values.size(),
                    [&] { return static_cast<float>(random.normal()); });
    return values;
}

}  // namespace scena::inline SCENA_ABI
