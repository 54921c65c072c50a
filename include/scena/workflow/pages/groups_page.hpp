#pragma once

#include <algorithm>
#include <iterator>
#include <string>
#include <vector>

#include "scena/workflow/pages/correlate_page.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// What the page of all groups needs of one, whose matrix is not kept.
struct GroupOutline {
    static constexpr std::size_t compared_edges = 500;

    GroupOutline(const Sample& sample, const EdgeList& list, const std::vector<Indices>& ranked)
        : cell_count(sample.cell_count()), edge_count(list.significant) {
        const GeneIndex& genes = sample.genes();
        for (const Indices& members : ranked)
            modules.push_back(
                {format_number(std::ssize(members)), comma_separated(genes, members, 12)});
        for (const TestedEdge& edge :
             std::span(list.edges).first(std::min(list.edges.size(), compared_edges)))
            edges.emplace_back(std::minmax(edge.a, edge.b));
        std::ranges::sort(edges);
    }

    std::string name;
    Index cell_count;
    Index edge_count;
    std::string noise;
    std::optional<Verdict> verdict;
    /// Sizes and lead genes.
    std::vector<Page::Row> modules;
    /// The most specific, sorted by their genes.
    std::vector<std::pair<Index, Index>> edges;
};

inline void add_group_comparison(Page& page, const std::vector<GroupOutline>& groups) {
    std::vector<std::string> names;
    std::vector<Page::Row> rows;
    for (const GroupOutline& group : groups) {
        names.push_back(group.name);
        const std::size_t max_count =
            std::min(group.modules.size(), max_table_rows / groups.size());
        for (std::size_t m = 0; m < max_count; ++m)
            rows.push_back({names.back(), concat(m + 1), group.modules[m][0], group.modules[m][1]});
    }
    page.section("The groups side by side");
    if (const Index count = std::ssize(groups); count > 1 && count <= max_heatmap_names) {
        const Matrix shared = tabulate(count, count, [&](Index a, Index b) {
            decltype(GroupOutline::edges) both;
            std::ranges::set_intersection(groups[a].edges, groups[b].edges,
                                          std::back_inserter(both));
            return 100 * static_cast<float>(both.size()) /
                   static_cast<float>(std::max<std::size_t>(groups[a].edges.size(), 1));
        });
        page.figure(
            "Edges that the groups share",
            heatmap(shared, {names, names, "", "", {"% of the row's edges", false, 0, 100}}),
            concat("Of each group's ", GroupOutline::compared_edges,
                   " most specific edges. A small group misses edges for want of cells: "
                   "scena compare tests whether two groups differ."));
    }
    page.table("Modules of each group", {"group", "module", "genes", "lead genes"}, rows);
}

/// The page of a result by groups, which leads to theirs.
[[nodiscard]] inline std::string groups_page(const Run& run, const EstimateContext& common,
                                             Index gene_count, bool is_against_all,
                                             const std::vector<GroupOutline>& groups) {
    Page page("Gene correlations by " + common.group_by);
    page.paragraph(describe_method(common, gene_count) +
                   " Each group has its own estimate, on the same genes.");
    std::vector<Page::Row> rows;
    Index graded_count = 0;
    Index good_count = 0;
    Index linked_count = 0;
    for (const GroupOutline& group : groups) {
        graded_count += static_cast<Index>(group.verdict.has_value());
        good_count += static_cast<Index>(group.verdict && group.verdict->grade == Grade::good);
        linked_count += static_cast<Index>(group.edge_count > 0);
        rows.push_back({group.name, format_number(group.cell_count),
                        format_number(group.edge_count), group.noise,
                        group.verdict ? group.verdict->finding : ""});
    }
    if (is_against_all) {
        page.verdict(concat("The listed genes have partners in ", linked_count, " of ",
                            counted(std::ssize(groups), "group"), '.'),
                     "", linked_count > 0 ? Page::Tone::neutral : Page::Tone::poor);
    } else if (graded_count < std::ssize(groups)) {
        add_estimate_verdict(page, std::nullopt);
    } else {
        page.verdict(concat("The strongest correlations are measured precisely in ", good_count,
                            " of ", counted(graded_count, "group"), '.'),
                     good_count < graded_count ? "The table has the verdict on each." : "",
                     good_count == graded_count ? Page::Tone::good
                     : good_count == 0          ? Page::Tone::poor
                                                : Page::Tone::neutral);
    }
    page.navigation(make_group_links(common, ""))
        .table("Groups", {"group", "cells", "edges", "noise", "verdict"}, rows);
    add_group_comparison(page, groups);
    return finish_page(page, run);
}

}  // namespace scena::inline SCENA_ABI::workflow
