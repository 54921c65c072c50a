#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "scena/analysis/cluster_cells.hpp"
#include "scena/analysis/markers.hpp"
#include "scena/data/counts.hpp"
#include "scena/workflow/pages/common.hpp"

namespace scena::inline SCENA_ABI::workflow {

struct ClusterResult {
    std::string counts_name;
    bool is_paper_recipe;
    CellClusters found;
    std::vector<Marker> markers;
    /// The known cell types, or empty.
    Labels labels;
    /// The adjusted Rand index against `labels`, if there are any.
    std::optional<double> rand_index = {};
};

/// A cluster takes a label's colour only if each is most of the other. The rest get new colours.
[[nodiscard]] inline Indices cluster_colours(const std::vector<Indices>& members,
                                             const Labels& labels) {
    if (labels.codes.empty()) return all_indices(std::ssize(members));
    const auto labelled = members_by_label(labels.codes);
    Indices colours;
    Index unused = std::ssize(labels.levels);
    for (const Indices& cells : members) {
        const auto parts = members_by_label(gather(labels.codes, cells));
        const Indices same = indices_where(std::ssize(parts), [&](Index code) {
            return 2 * parts[code].size() > std::max(cells.size(), labelled[code].size());
        });
        colours.push_back(same.empty() ? unused++ : same.front());
    }
    return colours;
}

/// The names of the first `max_count` markers of each cluster.
[[nodiscard]] inline std::vector<std::string> format_markers(const std::vector<Marker>& markers,
                                                             const GeneIndex& genes,
                                                             std::size_t cluster_count,
                                                             std::size_t max_count) {
    std::vector<Indices> lists(cluster_count);
    for (const Marker& marker : markers) lists[marker.cluster].push_back(marker.gene);
    std::vector<std::string> names(cluster_count);
    for (std::size_t k = 0; k < cluster_count; ++k)
        names[k] = comma_separated(genes, lists[k], max_count);
    return names;
}

inline void add_markers(Page& page, const std::vector<Marker>& markers, const GeneIndex& genes) {
    std::vector<Page::Row> rows;
    for (const Marker& marker :
         std::span(markers).first(std::min(markers.size(), max_table_rows))) {
        rows.push_back({format_number(marker.cluster + 1), genes[marker.gene],
                        format_number(marker.effect), percent(marker.detected_inside),
                        percent(marker.detected_outside)});
    }
    page.table("Marker genes", {"cluster", "gene", "effect", "detected inside", "outside"}, rows);
}

inline void add_clusters(Page& page, const ClusterResult& result, const GeneIndex& genes) {
    const CellClusters& found = result.found;
    const Labels& labels = result.labels;
    const PrincipalComponents& components = found.components;
    const auto members = members_by_label(found.clusters);
    auto names = format_markers(result.markers, genes, members.size(), 2);
    for (std::size_t k = 0; k < names.size(); ++k)
        names[k] = concat("cluster ", k + 1, names[k].empty() ? "" : ": ", names[k]);
    add_scores(page.section("The cells"), "By cluster", components.scores, {names, found.clusters},
               components.shares, cluster_colours(members, labels));
    if (!labels.codes.empty())
        add_scores(page, "By known label", components.scores, labels, components.shares);
    Curve shares{"share"};
    for (Index k = 0; k < components.shares.size(); ++k)
        shares.points.push_back({static_cast<double>(k + 1), 100 * components.shares[k]});
    page.figure("The components",
                line_chart({shares}, {"principal component"}, {"% of the variance", false, 0, 0}),
                "The clusters were found on all of these, not only on the two drawn.");
    const auto markers = format_markers(result.markers, genes, members.size(), 8);
    std::vector<Page::Row> rows;
    for (std::size_t k = 0; k < std::min(members.size(), max_table_rows); ++k) {
        rows.push_back({concat(k + 1), format_number(std::ssize(members[k])), markers[k]});
        if (labels.codes.empty()) continue;
        Indices tally(labels.levels.size());
        for (const Index code : gather(labels.codes, members[k])) {
            if (code != absent) ++tally[code];
        }
        std::string composition;
        for (const Index code : order_decreasing(tally)) {
            if (tally[code] > 0)
                composition += concat(composition.empty() ? "" : ", ", labels.levels[code], " (",
                                      tally[code], ')');
        }
        rows.back().push_back(composition);
    }
    Page::Row headings{"cluster", "cells", "markers"};
    if (!labels.codes.empty()) headings.emplace_back("known labels");
    page.table("Clusters", headings, rows);
    add_markers(page, result.markers, genes);
}

inline void add_cluster_verdict(Page& page, Index cluster_count, std::optional<double> rand_index) {
    const std::string found = "The cells were put in " + counted(cluster_count, "cluster");
    if (!rand_index) {
        page.verdict(found + '.',
                     "No labels were given to check them against: judge them by their markers.",
                     Page::Tone::neutral);
        return;
    }
    const double ari = *rand_index;
    const Page::Tone tone = ari >= 0.8  ? Page::Tone::good
                            : ari < 0.4 ? Page::Tone::poor
                                        : Page::Tone::neutral;
    page.verdict(concat(found, ", in ",
                        tone == Page::Tone::good   ? "close"
                        : tone == Page::Tone::poor ? "poor"
                                                   : "partial",
                        " agreement with the known labels."),
                 concat("The adjusted Rand index is ", format_number(ari),
                        ", where 1 is the same grouping and 0 is chance."),
                 tone);
}

/// `estimate` is the summary of the correlations that the cells were scored on.
[[nodiscard]] inline std::string cluster_page(const Run& run, const Json& estimate,
                                              const Sample& sample, const ClusterResult& result) {
    const Index cluster_count = std::ranges::max(result.found.clusters) + 1;
    Page page("Cell clusters");
    page.paragraph(concat("The cells of ", result.counts_name,
                          " were scored on the principal components of an estimate of the genes' "
                          "correlations, and clustered by the ",
                          result.is_paper_recipe ? "SCENA paper's" : "default", " recipe."));
    add_cluster_verdict(page, cluster_count, result.rand_index);
    add_warnings(page, estimate, run.result.summary);
    std::vector<std::pair<std::string, std::string>> facts{
        {format_number(sample.cell_count()), "cells"},
        {format_number(sample.gene_count()), "genes"},
        {format_number(result.found.components.shares.size()), "components"},
        {format_number(cluster_count), "clusters"}};
    if (result.rand_index)
        facts.emplace_back(format_number(*result.rand_index),
                           "adjusted Rand index against the labels");
    page.facts(facts);
    add_clusters(page, result, sample.genes());
    add_data_quality(page, sample.totals());
    return finish_page(page, run);
}

}  // namespace scena::inline SCENA_ABI::workflow
