#pragma once

#include <boost/random/gamma_distribution.hpp>
#include <cstdint>

#include "scena/simulate/poisson.hpp"
#include "scena/simulate/redrawn.hpp"

namespace scena::inline SCENA_ABI {

/// Settings for `downsample`. The defaults are those of the paper's calibration.
struct DownsampleOptions {
    double shape = 10;
    /// A share `shape / rate` of the counts is left.
    double rate = 100;
    /// Selects an independent random stream.
    Index repeat = 0;
};

/// The SCENA paper's Algorithm 2: cell c gets an efficiency Z ~ Gamma(shape, rate), and each of its
/// counts x becomes Poisson(x Z).
SCENA_DECLARED [[nodiscard]] inline Cells downsample(const Cells& counts,
                                                     const DownsampleOptions& options = {},
                                                     const Context& context = {}) {
    if (!(options.shape > 0 && options.rate > 0)) {
        throw InputError("downsampling needs a positive shape and rate, not ", options.shape,
                         " and ", options.rate);
    }
    const auto draw = [options](Random random) {
        const double efficiency =
            boost::random::gamma_distribution<double>{options.shape, 1 / options.rate}(random);
        return [random, efficiency](float count) mutable {
            return draw_poisson(count * efficiency, random);
        };
    };
    return Redrawn(counts, draw, Random(context.seed, "downsample", options.repeat));
}

}  // namespace scena::inline SCENA_ABI
