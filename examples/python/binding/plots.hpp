#pragma once

#include "scena/data/counts.hpp"
#include "scena/report/heatmap.hpp"
#include "scena/report/network_plot.hpp"
#include "scena/workflow/result.hpp"
#include "values.hpp"

/// Exposes the reports' gene selection and layout, so that scena.pl draws the same figures.

namespace scena::python {

/// Returns the genes to draw, their x and y coordinates, and the endpoints and weights of the edges
/// among them.
[[nodiscard]] inline auto network_layout(const std::vector<std::tuple<int, int, float>>& links,
                                         const Indices& communities) {
    Network network{GeneIndex(numbered_names("gene", std::ssize(communities))), {}};
    for (const auto& [a, b, weight] : links) network.edges.push_back({a, b, weight});
    const NetworkLayout layout = lay_out_network(network, communities);
    std::vector<std::pair<double, double>> coordinates;
    coordinates.reserve(layout.coordinates.size());
    for (const Point location : layout.coordinates)
        coordinates.emplace_back(location.x, location.y);
    std::vector<std::tuple<int, int, float>> drawn;
    drawn.reserve(layout.edges.size());
    for (const Edge& edge : layout.edges) drawn.emplace_back(edge.a, edge.b, edge.weight);
    return std::tuple(layout.genes, coordinates, drawn);
}

inline void bind_plots(nb::module_& module) {
    module.def("heatmap_genes", [](const workflow::Result& result, Index max_count) {
        return heatmap_genes(result.matrix("correlation"), max_count);
    });
    module.def("clustered_order",
               [](const MatrixIn& points) { return clustered_order(to_matrix(points)); });
    module.def("network_layout", &network_layout);
    module.attr("colours") = Texts(series_colours.begin(), series_colours.end());
    module.attr("muted_colour") = muted_colour;
}

}  // namespace scena::python
