#pragma once

#include <cstdint>
#include <vector>

#include "scena/core/gene_index.hpp"

namespace scena::inline SCENA_ABI {

/// A link between two genes, with `a < b`.
struct Edge {
    std::int32_t a = 0;
    std::int32_t b = 0;
    /// A confidence from 0 to 1 in a prior; a partial correlation in an inferred network.
    float weight = 1;
};

/// An undirected graph on genes, without loops or repeated pairs.
struct Network {
    GeneIndex genes;
    std::vector<Edge> edges;
};

}  // namespace scena::inline SCENA_ABI
