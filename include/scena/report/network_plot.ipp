#include "scena/analysis/graph.hpp"
#include "scena/report/network_plot.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// Positions in the unit square, by Fruchterman and Reingold's forces: all genes repel, and edges
/// attract, more strongly within a community. A force towards the centre keeps disconnected
/// components in view.
[[nodiscard]] inline std::vector<Point> spring_layout(const std::vector<Edge>& edges,
                                                      const Indices& community) {
    constexpr int rounds = 150;
    const std::size_t count = community.size();
    const double radius = std::sqrt(static_cast<double>(count));
    const double stiffness =
        std::min(1.0, 2 * static_cast<double>(count) / static_cast<double>(edges.size()));
    Random random(1, "layout");
    std::vector<Point> at(count);
    for (std::size_t g = 0; g < count; ++g) {
        const double golden_angle = 2.39996 * static_cast<double>(community[g]);
        at[g] = {radius * std::cos(golden_angle) + random.normal(),
                 radius * std::sin(golden_angle) + random.normal()};
    }
    for (int round = 0; round < rounds; ++round) {
        std::vector<Point> force(count);
        const auto repel = [&](std::size_t a, std::size_t b, const auto& strength) {
            const Point gap{at[a].x - at[b].x, at[a].y - at[b].y};
            const double factor = strength(gap.x * gap.x + gap.y * gap.y + 1e-4);
            force[a] = {force[a].x + factor * gap.x, force[a].y + factor * gap.y};
            force[b] = {force[b].x - factor * gap.x, force[b].y - factor * gap.y};
        };
        for (std::size_t a = 0; a < count; ++a) {
            for (std::size_t b = 0; b < a; ++b)
                repel(a, b, [](double squared) { return 1 / squared; });
        }
        for (const Edge& edge : edges) {
            const double pull = stiffness * (community[edge.a] == community[edge.b] ? 0.5 : 0.05);
            repel(edge.a, edge.b, [&](double squared) { return -pull * std::sqrt(squared); });
        }
        const double longest_step = 0.1 * radius * (1 - round / double{rounds});
        for (std::size_t g = 0; g < count; ++g) {
            const Point push{force[g].x - at[g].x, force[g].y - at[g].y};
            const double share = std::min(0.1, longest_step / std::hypot(push.x, push.y, 1e-9));
            at[g] = {at[g].x + share * push.x, at[g].y + share * push.y};
        }
    }
    Axis x;
    Axis y;
    for (const Point point : at) {
        x.include(point.x);
        y.include(point.y);
    }
    x.widen(0.04);
    y.widen(0.04);
    for (Point& point : at) point = {x.share_of(point.x), y.share_of(point.y)};
    return at;
}

}  // namespace detail

SCENA_DEFINED NetworkLayout lay_out_network(const Network& network, const Indices& communities) {
    const Indices degree = degrees(network);
    Indices genes = order_decreasing(degree);
    genes.resize(std::min(std::ssize(genes), max_drawn_genes));
    std::erase_if(genes, [&](Index g) { return degree[g] == 0; });
    std::vector<std::int32_t> point_position(network.genes.size(), -1);
    for (std::size_t n = 0; n < genes.size(); ++n)
        point_position[genes[n]] = static_cast<std::int32_t>(n);
    std::vector<Edge> edges;
    for (const Edge& edge : network.edges) {
        if (point_position[edge.a] >= 0 && point_position[edge.b] >= 0)
            edges.push_back({point_position[edge.a], point_position[edge.b], edge.weight});
    }
    if (edges.empty()) return {};
    const std::vector<Point> at = detail::spring_layout(edges, gather(communities, genes));
    sort_by_strength(edges);
    edges.resize(std::min(edges.size(), max_drawn_edges));
    return {genes, edges, at};
}

SCENA_DEFINED Svg network_plot(const Network& network, const Indices& communities,
                               const std::vector<std::string>& legend) {
    constexpr Point size{1000, 720};
    const Indices degree = degrees(network);
    auto [genes, edges, at] = lay_out_network(network, communities);
    const Legend key(legend, size.x - 24);
    Svg svg(size.x, edges.empty() ? 40 : size.y + key.height() + 12);
    if (edges.empty()) return std::move(svg.text({10, 20}, "The network has no edges."));
    const Indices community = gather(communities, genes);
    for (Point& point : at) point = {size.x * point.x, size.y * point.y};

    for (const Edge& edge : edges) {
        svg.line(at[edge.a], at[edge.b],
                 concat("stroke='#667' stroke-opacity='", edges.size() > 1000 ? 0.16 : 0.35, "'",
                        edge.weight < 0 ? " stroke-dasharray='3 3'" : ""));
    }
    for (auto n = genes.size(); n-- > 0;) {
        const double share =
            static_cast<double>(degree[genes[n]]) / static_cast<double>(degree[genes[0]]);
        svg.marker(at[n], 2.2 + 4.5 * std::sqrt(share),
                   community[n] < std::ssize(legend) ? community[n] : absent,
                   concat(network.genes[genes[n]], ": community ", community[n] + 1, ", degree ",
                          degree[genes[n]]));
    }
    std::vector<Point> named;
    for (std::size_t n = 0; n < genes.size() && named.size() < 70; ++n) {
        const auto collides = [&](Point other) {
            return std::abs(other.x - at[n].x) < 64 && std::abs(other.y - at[n].y) < 26;
        };
        if (std::any_of(named.begin(), named.end(), collides)) continue;
        named.push_back(at[n]);
        // The halo is a separate text element, since not every renderer supports `paint-order`.
        for (const char* halo : {" stroke='#fff' stroke-width='3'", ""}) {
            svg.text({at[n].x, at[n].y - 12}, shortened(network.genes[genes[n]], 16),
                     concat("text-anchor='middle' font-size='11' pointer-events='none'", halo));
        }
    }
    key.draw(svg, {16, size.y + 4});
    // The page's gene search finds the network by this class.
    svg.add("g", {}, "class='network'");
    return svg;
}

}  // namespace scena::inline SCENA_ABI
