#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "scena/analysis/graph.hpp"
#include "scena/core/random.hpp"
#include "scena/core/statistics.hpp"
#include "scena/report/axes.hpp"

namespace scena::inline SCENA_ABI {

inline constexpr Index max_drawn_genes = 800;
inline constexpr std::size_t max_drawn_edges = 4000;

/// What is drawn of a network.
struct NetworkLayout {
    /// By decreasing degree.
    Indices genes;
    /// Edges between indices into `genes`, the strongest first.
    std::vector<Edge> edges;
    /// The position of each of `genes`, in the unit square.
    std::vector<Point> coordinates;
};

SCENA_DECLARED [[nodiscard]] NetworkLayout lay_out_network(const Network& network,
                                                           const Indices& communities);

/// The linked genes, coloured by community and sized by degree, with the hubs named. `legend`
/// names the first communities; the others are grey. A large network shows its best-linked genes
/// and its strongest edges.
SCENA_DECLARED [[nodiscard]] Svg network_plot(const Network& network, const Indices& communities,
                                              const std::vector<std::string>& legend);

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/report/network_plot.ipp"
#endif
