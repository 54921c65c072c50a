#pragma once

#include <boost/random/poisson_distribution.hpp>
#include <cmath>
#include <cstdint>

#include "scena/core/random.hpp"

namespace scena::inline SCENA_ABI {

/// A Poisson count. Most means in single cells are small, and then most draws need no exponential.
[[nodiscard]] inline float draw_poisson(double mean, Random& random) {
    if (mean >= 10)
        return static_cast<float>(boost::random::poisson_distribution<std::int64_t>{mean}(random));
    double left = random.uniform();
    if (left < 1 - mean) return 0;
    double mass = std::exp(-mean);
    int count = 0;
    while (left >= mass && mass > 0) {
        left -= mass;
        mass *= mean / ++count;
    }
    return static_cast<float>(count);
}

}  // namespace scena::inline SCENA_ABI
