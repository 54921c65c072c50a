#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "scena/analysis/graph.hpp"
#include "scena/report/network_plot.hpp"
#include "scena/workflow/outputs/network_result.hpp"
#include "scena/workflow/pages/enriched_sets.hpp"
#include "scena/workflow/pages/lookups.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// How a network was made.
struct NetworkSources {
    std::string estimate_name;
    /// True if only the estimate's significant pairs could be links.
    bool is_supported;
    bool is_by_ebic;
    bool has_gene_sets;
};

inline void add_network(Page& page, const Run& run, const GeneNetwork& network) {
    constexpr Index max_coloured = 40;
    constexpr std::size_t max_links = 500;
    const GeneIndex& genes = network.graph.genes;
    const Indices degree = degrees(network.graph);
    const Indices& membership = network.communities.membership;
    const auto members = members_by_label(membership);
    const auto sets = naming_sets(network.enriched, members.size());
    std::vector<std::string> legend;
    std::vector<Page::Row> communities;
    for (Index k = 0; k < std::ssize(members) && members[k].size() > 1; ++k) {
        const Indices hubs = gather(members[k], order_decreasing(gather(degree, members[k])));
        communities.push_back(
            {format_number(k + 1), format_number(std::ssize(hubs)), comma_separated(genes, hubs)});
        if (!network.enriched.empty()) communities.back().push_back(sets[k]);
        if (k < max_coloured)
            legend.push_back(concat(k + 1, ": ", comma_separated(genes, hubs, 2),
                                    sets[k].empty() ? "" : " (" + sets[k] + ")"));
    }
    std::vector<Edge> edges = network.graph.edges;
    sort_by_strength(edges);
    GeneLookup lookup({"partner", "partial correlation"});
    const PartnerCounts partners = add_partners(lookup, genes.size(), edges, [](const Edge& edge) {
        return Page::Row{format_number(edge.weight)};
    });
    add_genes(lookup, run, genes, [&](Index g) {
        return concat(partners.text(g, "direct link"),
                      members[membership[g]].size() > 1
                          ? concat(" and is in community ", membership[g] + 1)
                          : "",
                      '.');
    });
    std::vector<Page::Row> strongest;
    for (const Edge& edge : std::span(edges).first(std::min(edges.size(), max_links))) {
        strongest.push_back({genes[edge.a], genes[edge.b], format_number(edge.weight),
                             membership[edge.a] == membership[edge.b]
                                 ? format_number(membership[edge.a] + 1)
                                 : "between two"});
    }
    Page::Row headings{"community", "genes", "members, hubs first"};
    if (!network.enriched.empty()) headings.emplace_back("most specific gene set");
    page.section("The network")
        .lookup(lookup)
        .figure(
            "Genes by community", network_plot(network.graph, membership, legend),
            concat("A larger mark has more links, and a dashed link is negative. The legend "
                   "gives each community's hubs. Genes without links are not drawn; nor more than ",
                   max_drawn_genes, " genes and ", format_number(Index{max_drawn_edges}),
                   " links."),
            Page::Width::full)
        .table("Communities", headings, communities);
    add_enriched_sets(page, "community", genes, network.enriched);
    page.table("The strongest direct links", {"gene", "gene", "partial correlation", "community"},
               strongest);
}

inline void add_network_verdict(Page& page, const Network& graph, bool supported) {
    if (graph.edges.empty()) {
        page.verdict("The network is empty.",
                     supported ? "The counts support no direct link between these genes."
                               : "No link is strong enough for this penalty.",
                     Page::Tone::poor);
        return;
    }
    const Index linked = graph.genes.size() - std::ranges::count(degrees(graph), 0);
    page.verdict(
        concat("The network has ", counted(std::ssize(graph.edges), "direct link"), " among ",
               format_number(linked), " of its ", format_number(graph.genes.size()), " genes."),
        supported ? "Each link is also an edge: the counts reject that its genes are independent."
                  : "The penalty alone chose the links: they were not tested against the counts.",
        supported ? Page::Tone::good : Page::Tone::neutral);
}

/// `estimate` is the summary of the correlations that the network was inferred from.
[[nodiscard]] inline std::string network_page(const Run& run, const NetworkSources& sources,
                                              const Json& estimate, const GeneNetwork& network) {
    const bool is_enriched = std::ranges::any_of(
        network.enriched, [](const Enrichment& set) { return set.fdr < EnrichmentOptions{}.fdr; });
    Page page("Gene network");
    page.paragraph(concat(
        "The graphical lasso found direct links between the genes of the correlation estimate in ",
        sources.estimate_name, sources.is_by_ebic ? ", at the penalty that EBIC chose." : ".",
        !sources.has_gene_sets
            ? " No gene sets were given, so the communities were not tested for pathways."
        : !is_enriched
            ? " No gene set is enriched in any community at a false discovery rate of 5%."
            : ""));
    add_network_verdict(page, network.graph, sources.is_supported);
    add_warnings(page, estimate, run.result.summary);
    std::vector<std::pair<std::string, std::string>> facts{
        {format_number(network.graph.genes.size()), "genes"},
        {format_number(std::ssize(network.graph.edges)), "links"},
        {format_number(count_communities(network)), "communities"},
        {format_number(network.communities.modularity), "modularity"}};
    if (!sources.is_supported) facts.emplace_back(format_number(network.fit.penalty), "penalty");
    add_network(page.facts(facts), run, network);
    if (sources.is_by_ebic) {
        Curve scores{"EBIC"};
        for (const GlassoStep& step : network.fit.search)
            scores.points.push_back({step.penalty, step.score / 1000});
        page.figure("The choice of the penalty",
                    line_chart({scores}, {"penalty"}, {"EBIC, in thousands"}),
                    "The lowest point was taken.");
    }
    return finish_page(page, run);
}

}  // namespace scena::inline SCENA_ABI::workflow
