#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "scena/analysis/gene_network.hpp"
#include "scena/analysis/graph.hpp"
#include "scena/io/write_graphml.hpp"
#include "scena/workflow/run.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// The number of communities of two or more genes.
[[nodiscard]] inline Index count_communities(const GeneNetwork& network) {
    return std::ranges::count_if(members_by_label(network.communities.membership),
                                 [](const Indices& members) { return members.size() > 1; });
}

/// Puts the network's figures into the summary and the notes.
inline void describe_network(Run& run, const GeneNetwork& network) {
    const GlassoFit& fit = network.fit;
    const GeneIndex& genes = network.graph.genes;
    Json hubs = Json::array();
    const Indices degree = degrees(network.graph);
    for (const Index g : order_decreasing(degree)) {
        if (degree[g] == 0 || hubs.size() == 10) break;
        hubs.push_back({{"gene", genes[g]}, {"degree", degree[g]}});
    }
    run.result.summary.update({{"genes", genes.size()},
                               {"edges", fit.edges},
                               {"lambda", fit.penalty},
                               {"converged", fit.converged},
                               {"duality_gap", fit.duality_gap},
                               {"communities", count_communities(network)},
                               {"modularity", network.communities.modularity},
                               {"hubs", hubs}});
    if (!fit.converged)
        run.context().note("the graphical lasso stopped at a duality gap of ", fit.duality_gap,
                           "; a larger penalty converges sooner");
    run.context().note(fit.edges, " edges among ", genes.size(), " genes",
                       fit.penalty > 0 ? concat(" at the penalty ", fit.penalty) : "", ", in ",
                       count_communities(network), " communities");
}

inline void add_graph(Result& result, GeneNetwork network, const Matrix& correlation) {
    const GeneIndex& genes = network.graph.genes;
    result.matrices["precision"] = {std::move(network.fit.precision), "varp/precision"};
    result.names["genes"] = genes.names();
    std::vector<Edge> edges = network.graph.edges;
    sort_by_strength(edges);
    TableBuilder<Text, Text, float, float> links(
        {"gene_a", "gene_b", "partial_correlation", "correlation"});
    for (const Edge& edge : edges)
        links.row(genes[edge.a], genes[edge.b], edge.weight, correlation(edge.a, edge.b));
    result.tables["edges"] = links.finish();

    const Indices degree = degrees(network.graph);
    Indices community = network.communities.membership;
    TableBuilder<Text, Index, Index> nodes({"gene", "community", "degree"});
    for (Index g = 0; g < genes.size(); ++g) nodes.row(genes[g], ++community[g], degree[g]);
    result.tables["nodes"] = nodes.finish();
    result.files["network.graphml"] = [graph = std::move(network.graph), community,
                                       degree](const Path& path) {
        write_graphml(path, graph, "partial_correlation",
                      {{"community", community}, {"degree", degree}});
    };
}

}  // namespace scena::inline SCENA_ABI::workflow
