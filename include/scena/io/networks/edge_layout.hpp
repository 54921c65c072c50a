#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "scena/core/gene_names.hpp"
#include "scena/io/text/table_reader.hpp"

namespace scena::inline SCENA_ABI {

/// The column indices of an edge list. A `Pair` holds one column for each endpoint.
struct EdgeLayout {
    using Pair = std::array<Index, 2>;
    static constexpr Pair none{absent, absent};

    std::string format = "edge list";
    bool has_header = false;
    /// True if the header names the endpoints in a way that only edge lists do.
    bool evident = false;
    Pair names{0, 1};
    Pair ids = none;
    Pair organisms = none;
    Index score = absent;
    /// STRING's evidence channels other than coexpression; empty if the file lists none.
    Indices other_channels;
    /// The minimum number of fields in a row.
    Index width = 2;

    [[nodiscard]] bool is_mitab() const { return format == "BioGRID MITAB"; }
};

namespace detail {

/// The columns headed `stem` + "a" and "b", or "1" and "2", for the first stem that has both.
[[nodiscard]] inline EdgeLayout::Pair find_ends(const std::vector<std::string>& headings,
                                                std::initializer_list<std::string> stems) {
    for (const auto& stem : stems) {
        const EdgeLayout::Pair ends{find_heading(headings, {stem + 'a', stem + '1'}),
                                    find_heading(headings, {stem + 'b', stem + '2'})};
        if (ends[0] != absent && ends[1] != absent) return ends;
    }
    return EdgeLayout::none;
}

[[nodiscard]] inline Indices other_channels(const std::vector<std::string>& headings) {
    Indices channels;
    if (find_heading(headings, {"coexpression"}) == absent) return channels;
    for (Index c = 0; c < std::ssize(headings); ++c) {
        if (starts_with_any(normalize_token(headings[c]),
                            {"neighborhood", "fusion", "genefusion", "cooccur", "phylogenetic",
                             "experiment", "database", "textmining", "automated"})) {
            channels.push_back(c);
        }
    }
    return channels;
}

/// Reads the header of a plain edge list or of one of STRING's files.
inline void name_columns(const std::vector<std::string>& headings, EdgeLayout& layout) {
    auto ends = find_ends(headings, {"preferredname", "gene", "symbol", "genesymbol", "node",
                                     "protein", "interactor"});
    if (ends == EdgeLayout::none) {
        ends = {find_heading(headings, {"source", "from", "tf", "regulator"}),
                find_heading(headings, {"target", "to"})};
    }
    layout.evident = layout.has_header = ends[0] != absent && ends[1] != absent;
    if (layout.evident) layout.names = ends;
    layout.score = find_heading(headings, {"combinedscore", "score", "weight", "confidence"});
    layout.has_header = layout.has_header || layout.score != absent;
    layout.other_channels = other_channels(headings);
    if (find_heading(headings, {"protein1", "node1stringid"}) != absent &&
        find_heading(headings, {"combinedscore"}) != absent) {
        layout.format = "STRING";
    }
}

[[nodiscard]] inline bool first_row_recurs(const TableReader& table) {
    const auto& rows = table.sample();
    return std::any_of(rows.begin() + 1, rows.end(), [&](const Fields& row) {
        return !rows[0][0].empty() && std::find(row.begin(), row.end(), rows[0][0]) != row.end();
    });
}

}  // namespace detail

/// In a table of two columns, a title can have as many fields as a row. It is recognised by its
/// spaces or empty fields, and by the header below it.
inline void skip_title(TableReader& table) {
    const auto is_prose = [](std::string_view field) {
        return field.empty() || contains(field, " ");
    };
    const auto& rows = table.sample();
    for (Index r = 1; r < std::min<Index>(5, std::ssize(rows)); ++r) {
        if (rows[r - 1].size() > 1 &&
            std::none_of(rows[r - 1].begin(), rows[r - 1].end(), is_prose))
            return;
        EdgeLayout layout;
        detail::name_columns({rows[r].begin(), rows[r].end()}, layout);
        if (layout.evident) return table.start_at(r);
    }
}

/// Distinguishes BioGRID's, STRING's and plain edge lists by their first row.
SCENA_DECLARED [[nodiscard]] inline EdgeLayout find_edge_layout(TableReader& table) {
    skip_title(table);
    auto headings = table.first_row();
    EdgeLayout layout;
    const bool short_header = std::ssize(headings) + 1 == table.width();
    if (short_header) headings.insert(headings.begin(), "");
    const bool mitab_row =
        table.width() >= 11 && std::ssize(headings) >= 11 && headings[9].starts_with("taxid:");
    if (const auto symbols = detail::find_ends(headings, {"officialsymbolinteractor"});
        symbols != EdgeLayout::none) {
        layout.format = "BioGRID TAB";
        layout.has_header = layout.evident = true;
        layout.names = symbols;
        layout.ids = detail::find_ends(headings, {"entrezgeneinteractor"});
        layout.organisms =
            detail::find_ends(headings, {"organismidinteractor", "organisminteractor"});
    } else if (mitab_row || find_heading(headings, {"idinteractora", "idsinteractora"}) == 0) {
        layout.format = "BioGRID MITAB";
        layout.evident = true;
        layout.has_header = !mitab_row;
        layout.ids = {0, 1};
        layout.names = {2, 3};
        layout.organisms = {9, 10};
    } else {
        detail::name_columns(headings, layout);
        // Simulated genes are called gene1 and gene2 too.
        if (layout.evident && layout.score == absent && detail::first_row_recurs(table))
            layout = {};
        if (!layout.evident && headings.front().empty() && table.width() > 2) layout.names = {1, 2};
        const Fields& row = table.sample().back();
        const Index third = layout.names[1] + 1;
        const bool scored = table.width() == third + 1 && std::ssize(row) > third &&
                            field_number(row[third], table.separator());
        // Cytoscape's SIF puts the kind of interaction between the two ends.
        if (contains(lower_case(table.lines().path().filename().string()), ".sif"))
            layout.names = {0, 2};
        if (!layout.evident && layout.score == absent && scored && layout.names[1] != third)
            layout.score = third;
        const bool text_for_score = layout.score != absent && layout.score < std::ssize(headings) &&
                                    !field_number(headings[layout.score], table.separator());
        layout.has_header = layout.has_header || short_header || text_for_score ||
                            is_names_heading(headings.front());
    }
    for (const Index column : {layout.names[0], layout.names[1], layout.ids[0], layout.ids[1],
                               layout.organisms[0], layout.organisms[1], layout.score}) {
        layout.width = std::max(layout.width, column + 1);
    }
    if (!layout.other_channels.empty())
        layout.width = std::max(layout.width, layout.other_channels.back() + 1);
    return layout;
}

}  // namespace scena::inline SCENA_ABI
