#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "scena/analysis/graph.hpp"
#include "scena/core/parallel.hpp"
#include "scena/core/stage.hpp"

namespace scena::inline SCENA_ABI {

/// For each edge, the number of shortest paths through it; equal paths share. Weights are ignored.
SCENA_DECLARED [[nodiscard]] VectorD edge_betweenness(const Network& network,
                                                      const Context& context = {});

/// Girvan and Newman's communities: removes the edge of highest betweenness again and again, and
/// keeps the split of highest modularity. Time grows as genes x edges²; weights are ignored.
struct EdgeBetweenness {
    SCENA_DECLARED [[nodiscard]] static Communities find(const Network& network,
                                                         const Context& context = {});
};

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/analysis/betweenness.ipp"
#endif
