#include "scena/analysis/betweenness.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

struct Link {
    std::int32_t node;
    std::int32_t edge;
};

using Links = std::vector<std::vector<Link>>;

[[nodiscard]] inline Links links_of(const Network& network) {
    Links links(network.genes.size());
    for (std::int32_t e = 0; e < std::ssize(network.edges); ++e) {
        links[network.edges[e].a].push_back({network.edges[e].b, e});
        links[network.edges[e].b].push_back({network.edges[e].a, e});
    }
    return links;
}

/// Brandes's count of shortest paths through each edge, from 16 sources at once, one in each SIMD
/// lane. A node is visited once for each distance at which some source finds it.
template <class Real>
class PathCounter {
public:
    static constexpr Index width = 16;
    using Wide = Eigen::Array<Real, width, 1>;

    PathCounter(Index nodes, Index edges)
        : unseen_(nodes),
          inflow_(nodes, Wide::Zero()),
          touched_(nodes + 1),
          marks_(nodes, 0),
          flow_(edges, Wide::Zero()) {}

    /// Adds the paths from some of the nodes of one connected component.
    void add(const Links& links, const Indices& component, Range sources) {
        for (const Index node : component) unseen_[node].setOnes();
        visits_.clear();
        for (Index lane = 0; lane < sources.size; ++lane) {
            visits_.push_back({Wide::Zero(), component[sources.first + lane]});
            visits_.back().paths[lane] = 1;
            unseen_[visits_.back().node][lane] = 0;
        }
        levels_.assign(1, 0);
        while (levels_.back() < visits_.size()) spread(links);
        for (std::size_t level = levels_.size() - 1; level-- > 0;) gather(links, level);
        for (Index lane = 0; lane < sources.size; ++lane) inflow_[visits_[lane].node].setZero();
    }

    /// What has been added for an edge since the last call.
    double take(Index edge) { return std::exchange(flow_[edge], Wide::Zero()).sum(); }

private:
    struct Visit {
        /// From each source at this distance, and 0 for the others.
        Wide paths;
        Index node;
    };

    void spread(const Links& links) {
        const std::size_t first = levels_.back();
        levels_.push_back(visits_.size());
        std::size_t count = 0;
        for (std::size_t v = first; v < levels_.back(); ++v) {
            const Wide paths = visits_[v].paths;
            for (const Link link : links[visits_[v].node]) {
                inflow_[link.node] += paths;
                touched_[count] = link.node;
                count += 1 - std::exchange(marks_[link.node], 1);
            }
        }
        for (std::size_t k = 0; k < count; ++k) {
            const Index node = touched_[k];
            const Wide paths = inflow_[node] * unseen_[node];
            inflow_[node].setZero();
            marks_[node] = 0;
            if (paths.sum() == 0) continue;
            unseen_[node] -= paths.min(1);
            visits_.push_back({paths, node});
        }
    }

    /// On entry `inflow_` holds (1 + dependency) / paths for the next level; on exit, for this one.
    void gather(const Links& links, std::size_t level) {
        for (std::size_t v = levels_[level]; v < levels_[level + 1]; ++v) {
            const Wide paths = visits_[v].paths;
            Wide through = Wide::Ones();
            for (const Link link : links[visits_[v].node]) {
                const Wide share = paths * inflow_[link.node];
                flow_[link.edge] += share;
                through += share;
            }
            visits_[v].paths = paths.min(1) * through / paths.max(1);
        }
        const std::size_t end = levels_[std::min(level + 2, levels_.size() - 1)];
        for (std::size_t v = levels_[level + 1]; v < end; ++v) inflow_[visits_[v].node].setZero();
        for (std::size_t v = levels_[level]; v < levels_[level + 1]; ++v) {
            inflow_[visits_[v].node] = visits_[v].paths;
        }
    }

    std::vector<Visit> visits_;
    /// Where each distance starts in `visits_`.
    std::vector<std::size_t> levels_;
    std::vector<Wide> unseen_;
    std::vector<Wide> inflow_;
    std::vector<std::int32_t> touched_;
    std::vector<std::int32_t> marks_;
    std::vector<Wide> flow_;
};

/// A graph that loses edges, with the betweenness of those that are left.
SCENA_DECLARED class ShrinkingGraph {
public:
    /// -1 for a removed edge.
    VectorD betweenness;
    /// For each node, one node of its connected component.
    Indices components;

    ShrinkingGraph(const Network& network, const Context& context)
        : betweenness(std::ssize(network.edges)),
          components(network.genes.size(), absent),
          network_(network),
          context_(context),
          links_(links_of(network)),
          counters_(thread_count(context), {network.genes.size(), betweenness.size()}) {
        for (Index node = 0; node < network.genes.size(); ++node) {
            if (components[node] == absent) recount(node);
        }
    }

    /// True if that split a component.
    bool remove(Index edge) {
        const Edge ends = network_.edges[edge];
        for (const auto node : {ends.a, ends.b}) {
            std::erase_if(links_[node], [&](Link link) { return link.edge == edge; });
        }
        betweenness[edge] = -1;
        const Indices side = recount(ends.a);
        if (std::find(side.begin(), side.end(), ends.b) != side.end()) return false;
        recount(ends.b);
        return true;
    }

private:
    /// Returns the component of `start`. In breadth-first order, sources that share a register
    /// are near each other, and so at few different distances from any node.
    Indices recount(Index start) {
        Indices nodes{start};
        std::vector<bool> found(links_.size());
        found[start] = true;
        Index link_count = 0;
        for (std::size_t k = 0; k < nodes.size(); ++k) {
            components[nodes[k]] = start;
            link_count += std::ssize(links_[nodes[k]]);
            for (const Link link : links_[nodes[k]]) {
                if (!found[link.node]) nodes.push_back(link.node);
                found[link.node] = true;
            }
        }
        constexpr Index work_per_thread = 200'000;
        const Context team{
            .threads = static_cast<int>(std::clamp<Index>(
                link_count * std::ssize(nodes) / work_per_thread, 1, std::ssize(counters_))),
            .stop = context_.stop};
        parallel_ranges(
            team, std::ssize(nodes), PathCounter<double>::width,
            [&](Range sources, int worker) { counters_[worker].add(links_, nodes, sources); });
        for (const Index node : nodes) {
            for (const Link link : links_[node]) {
                if (link.node < node) continue;
                double both_ways = 0;
                for (int worker = 0; worker < team.threads; ++worker)
                    both_ways += counters_[worker].take(link.edge);
                betweenness[link.edge] = both_ways / 2;
            }
        }
        return nodes;
    }

    const Network& network_;
    const Context& context_;
    Links links_;
    std::vector<PathCounter<double>> counters_;
};

}  // namespace detail

SCENA_DEFINED VectorD edge_betweenness(const Network& network, const Context& context) {
    return detail::ShrinkingGraph(network, context).betweenness;
}

SCENA_DEFINED Communities EdgeBetweenness::find(const Network& network, const Context& context) {
    detail::ShrinkingGraph graph(network, context);
    Communities best{graph.components, modularity(network, graph.components)};
    ProgressReporter stage(context, "edge betweenness", std::ssize(network.edges));
    for (std::size_t removed = 0; removed < network.edges.size(); ++removed, stage.advance()) {
        // Of edges that tie but for rounding, the first.
        const double highest = (1 - 1e-10) * graph.betweenness.maxCoeff();
        Index edge = 0;
        while (graph.betweenness[edge] < highest) ++edge;
        if (!graph.remove(edge)) continue;
        const double reached = modularity(network, graph.components);
        if (reached >= best.modularity - 1e-12) best = {graph.components, reached};
    }
    best.membership = number_by_size(best.membership);
    return best;
}

}  // namespace scena::inline SCENA_ABI
