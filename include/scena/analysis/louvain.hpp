#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "scena/analysis/graph.hpp"
#include "scena/core/context.hpp"
#include "scena/core/random.hpp"

namespace scena::inline SCENA_ABI {

struct LouvainOptions {
    /// Above 1 gives smaller communities, below 1 larger ones.
    double resolution = 1;
};

/// Communities of high modularity by the Louvain method (Blondel et al. 2008), on the sizes of the
/// weights, in time about proportional to the edges. Each community is connected.
struct Louvain {
    LouvainOptions options = {};

    SCENA_DECLARED [[nodiscard]] Communities find(const Network& network,
                                                  const Context& context = {}) const;
};

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/analysis/louvain.ipp"
#endif
