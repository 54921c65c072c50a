#pragma once

#include <string>
#include <vector>

#include "scena/workflow/outputs/correlation_result.hpp"
#include "scena/workflow/pages/lookups.hpp"
#include "scena/workflow/pages/programmes.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// How the estimate was made, in a sentence or two.
[[nodiscard]] inline std::string describe_method(const EstimateContext& common, Index gene_count) {
    std::string text =
        concat("The correlations of ", format_number(gene_count), " genes in ", common.input,
               " were estimated by the method '", common.method, "'",
               common.normalizes_depth ? ", after scaling the cells to one depth." : ".");
    return common.covariates.empty()
               ? text
               : concat(text, " The effects of ", format_name_list(common.covariates, 20),
                        " were removed.");
}

inline void add_estimate_verdict(Page& page, const std::optional<Verdict>& verdict) {
    if (!verdict) {
        page.verdict("The precision of this estimate was not graded.",
                     "The default method does that, and scena evaluate compares any methods.",
                     Page::Tone::neutral);
        return;
    }
    page.verdict(verdict->finding, verdict->reason,
                 verdict->grade == Grade::good   ? Page::Tone::good
                 : verdict->grade == Grade::poor ? Page::Tone::poor
                                                 : Page::Tone::neutral);
}

/// The weights of the members, what the priors did, and how many genes each has.
inline void add_stack(Page& page, const Fit& fit, const EstimateContext& common) {
    const StackWeights& stack = fit.stack;
    const bool has_fitted_weights = stack.names.size() > 1 && !stack.held_out;
    if (!has_fitted_weights && common.matched.empty()) return;
    page.section(has_fitted_weights ? "The estimate's parts" : "Priors");
    if (stack.prior_share && !common.matched.empty())
        page.paragraph(concat("Priors account for ", percent(*stack.prior_share),
                              " of the estimate. ", describe_prior_effects(stack)));
    if (has_fitted_weights) add_weights(page, stack.names, stack.weights);
    if (common.matched.empty()) return;
    std::vector<Bar> matched;
    matched.reserve(common.matched.size());
    for (const auto& [source, count] : common.matched)
        matched.push_back({source, static_cast<double>(count)});
    const auto genes = static_cast<double>(fit.correlation.genes.size());
    page.figure(
        "Genes that each prior knows",
        bar_chart(matched, {concat("genes matched, of ", format_number(genes)), false, 0, genes}),
        "A gene that a source lacks is kept, and gets no prior from it.");
}

inline void add_edge_lookup(Page& page, const Run& run, const GeneIndex& genes,
                            const EdgeList& list, const std::vector<Indices>& modules) {
    GeneLookup lookup({"partner", "correlation", "95% from", "to", "FDR"});
    const auto rounded = [](double value) { return format_number(std::round(100 * value) / 100); };
    const PartnerCounts partners =
        add_partners(lookup, genes.size(), list.edges, [&](const TestedEdge& edge) {
            return Page::Row{rounded(edge.correlation), rounded(edge.low), rounded(edge.high),
                             format_number(edge.fdr, 1)};
        });
    const auto module_names = programme_of_genes(genes, modules);
    const bool cut = list.significant > std::ssize(list.edges);
    add_genes(lookup, run, genes, [&](Index g) {
        return concat(partners.text(g, cut ? "listed edge" : "edge"),
                      module_names[g].empty() ? "" : " and is in module ", module_names[g], '.');
    });
    page.lookup(lookup);
}

inline void add_pair_histogram(Page& page, const GeneMatrix& correlation) {
    constexpr Index sampled_pairs = 50'000;
    const GeneIndex& genes = correlation.genes;
    Random random(1, "pairs of the report");
    std::vector<double> pairs;
    const bool every_pair = genes.size() * (genes.size() - 1) / 2 <= sampled_pairs;
    for (Index a = 1; every_pair && a < genes.size(); ++a) {
        for (Index b = 0; b < a; ++b) pairs.push_back(correlation.values(b, a));
    }
    while (!every_pair && std::ssize(pairs) < sampled_pairs) {
        const Index a = random.below(genes.size());
        const Index b = random.below(genes.size());
        if (a != b) pairs.push_back(correlation.values(a, b));
    }
    page.figure(
        "Correlations of all pairs", histogram(pairs, {"correlation"}, "pairs of genes"),
        every_pair ? "" : concat("A random ", format_number(sampled_pairs), " of the pairs."));
}

inline void add_correlations(Page& page, const Run& run, const GeneMatrix& correlation,
                             const EdgeList& list, const std::vector<Indices>& modules) {
    constexpr std::size_t max_edges = 500;
    const GeneIndex& genes = correlation.genes;
    add_edge_lookup(page, run, genes, list, modules);
    if (modules.empty()) {
        page.section("Correlations")
            .figure("The most correlated genes",
                    correlation_heatmap(correlation, heatmap_genes(correlation.values)),
                    "Those with the strongest partners.", Page::Width::full);
    } else {
        add_programme_map(page.section("Modules"), correlation, modules);
    }
    std::vector<Page::Row> rows;
    rows.reserve(modules.size());
    for (Index m = 0; m < std::ssize(modules); ++m)
        rows.push_back({format_number(m + 1), format_number(std::ssize(modules[m])),
                        comma_separated(genes, modules[m])});
    page.table("Modules (scena modules checks and scores them)",
               {"module", "genes", "members, lead genes first"}, rows);
    rows.clear();
    for (const TestedEdge& edge :
         std::span(list.edges).first(std::min(list.edges.size(), max_edges))) {
        rows.push_back({genes[edge.a], genes[edge.b], format_number(edge.correlation),
                        format_number(edge.low), format_number(edge.high), format_number(edge.z),
                        format_number(edge.p), format_number(edge.fdr)});
    }
    page.section("Edges")
        .table("The most specific edges",
               {"gene", "gene", "correlation", "95% from", "to", "z", "p", "FDR"}, rows)
        .paragraph(rows.empty() ? "No pair is listed as an edge."
                                : concat("An edge is a pair whose observed counts reject "
                                         "independence. Those that the largest factors explain "
                                         "least come first. edges.tsv lists ",
                                         format_number(std::ssize(list.edges)),
                                         " of them, and scena query gives any gene's partners."));
    add_pair_histogram(page, correlation);
}

/// Links to the page of each group. `root` is the relative path to the run's directory.
[[nodiscard]] inline std::vector<std::pair<std::string, std::string>> make_group_links(
    const EstimateContext& common, const std::string& root) {
    std::vector<std::pair<std::string, std::string>> links;
    if (!root.empty()) links.emplace_back("All groups", root + "report.html");
    for (const auto& [name, directory] : common.groups)
        links.emplace_back(name, root + directory + "/report.html");
    return links;
}

[[nodiscard]] inline std::string correlate_page(const Run& run, const EstimateContext& common,
                                                const Sample& sample,
                                                const CorrelationResult& result) {
    const TestedFit& fit = result.fit;
    Page page(result.group ? "Gene correlations in " + *result.group : "Gene correlations");
    page.paragraph(describe_method(common, sample.gene_count()));
    add_estimate_verdict(page, result.verdict);
    if (result.group) page.navigation(make_group_links(common, "../"), *result.group);
    page.facts({{format_number(sample.gene_count()), "genes"},
                {format_number(sample.cell_count()), "cells"},
                {percent(1 - sample.density()), "zeros"},
                {format_number(fit.edges.significant),
                 concat("edges at a false discovery rate of ", percent(common.fdr))}});
    add_correlations(page, run, fit.correlation, fit.edges, result.modules);
    add_stack(page, fit, common);
    add_data_quality(page, sample.totals());
    if (result.measurement) page.paragraph(result.measurement->describe());
    return finish_page(page, run, result.group.has_value());
}

}  // namespace scena::inline SCENA_ABI::workflow
