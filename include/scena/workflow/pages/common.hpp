#pragma once

#include <map>
#include <string>
#include <vector>

#include "scena/core/statistics.hpp"
#include "scena/data/totals.hpp"
#include "scena/report/charts.hpp"
#include "scena/report/page.hpp"
#include "scena/workflow/pages/verdict.hpp"
#include "scena/workflow/run.hpp"

/// The parts that the workflows' pages share.

namespace scena::inline SCENA_ABI::workflow {

/// Keeps a page small and quick, whatever the size of the data.
inline constexpr std::size_t max_table_rows = 2000;

[[nodiscard]] inline std::string format_number(Index number) {
    return scena::format_number(static_cast<double>(number));
}
using scena::format_number;

/// Such as "no edges", "1 edge" and "1,200 edges".
[[nodiscard]] inline std::string counted(Index count, const std::string& noun) {
    return concat(count == 0 ? "no" : format_number(count), ' ', noun, count == 1 ? "" : "s");
}

/// The names of the first `max_count` of `some`, with commas between.
[[nodiscard]] inline std::string comma_separated(const GeneIndex& genes, const Indices& some,
                                                 std::size_t max_count = SIZE_MAX) {
    std::string names;
    for (const Index g : std::span(some).first(std::min(some.size(), max_count)))
        names.append(names.empty() ? "" : ", ").append(genes[g]);
    return names;
}

/// One word for a POSIX shell.
[[nodiscard]] inline std::string shell_word(const std::string& word) {
    const auto plain = [](char c) {
        return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
               contains("_-+.,/:=@%", {&c, 1});
    };
    if (!word.empty() && std::ranges::all_of(word, plain)) return word;
    std::string quoted = "'";
    for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
    return quoted + '\'';
}

/// A number of summary.json, or NaN.
[[nodiscard]] inline double number_in(const Json& summary, const char* key) {
    return summary.contains(key) && summary[key].is_number() ? summary[key].get<double>() : NAN;
}

inline void add_data_quality(Page& page, const Totals& totals) {
    const auto values = [](const VectorD& vector) {
        return std::span(vector.data(), vector.size());
    };
    page.section("The data")
        .figure("Depth of the cells",
                histogram(values(totals.depth), {"counts in a cell (log scale)", true}, "cells"),
                concat("The median is ", format_number(median(totals.depth)), '.'))
        .figure(
            "Detection of the genes",
            histogram(values(totals.gene_detected), {"cells in which a gene is counted"}, "genes"),
            "The fewer cells count a gene, the less the data can say of it.");
}

inline void add_weights(Page& page, const std::vector<std::string>& members,
                        std::span<const double> weights, std::string_view caption = {}) {
    std::vector<Bar> bars;
    bars.reserve(members.size());
    for (std::size_t m = 0; m < members.size(); ++m)
        bars.push_back({members[m], weights[m], weights[m] < 0 ? 1 : 0});
    page.figure("Weights of the stack", bar_chart(bars, {"weight"}), caption);
}

inline void add_scores(Page& page, std::string_view title, const Matrix& scores,
                       const Labels& labels, const Vector& shares = {},
                       const Indices& series = {}) {
    const auto axis = [&](Index component) {
        return Axis{concat("PC ", component + 1,
                           component < shares.size()
                               ? concat(" (", percent(shares[component]), " of the variance)")
                               : "")};
    };
    page.figure(title, scatter_plot(scores, labels, axis(0), axis(1), series),
                scores.rows() > max_scatter_points
                    ? concat("A random ", format_number(max_scatter_points), " of the ",
                             format_number(scores.rows()), " cells.")
                    : "");
}

/// Adds what was left out, the notes and the command line, and gives the HTML. The page of a part
/// has none of the other parts' notes, nor the cells that are in no part.
[[nodiscard]] inline std::string finish_page(Page& page, const Run& run, bool of_part = false) {
    constexpr std::size_t max_notes = 200;
    std::map<std::pair<std::string, std::string>, std::vector<std::string>> names_by_reason;
    for (const Dropped& item : run.result.dropped) {
        if (!of_part || item.kind != "cell")
            names_by_reason[{item.kind, item.reason}].push_back(item.name);
    }
    std::vector<Page::Row> rows;
    for (const auto& [why, names] : names_by_reason) {
        if (rows.size() < max_table_rows)
            rows.push_back({why.first + "s", format_number(std::ssize(names)),
                            run.output().wording(why.second), format_name_list(names)});
    }
    page.section("This run");
    std::string command = "scena";
    for (const auto& word : run.output().arguments) command += " " + shell_word(word);
    if (!run.output().arguments.empty()) page.code(command);
    const auto notes = of_part ? run.notes_of_part() : run.notes();
    page.list(
        {notes.begin(), notes.begin() + static_cast<Index>(std::min(notes.size(), max_notes))});
    page.table("Left out (dropped.tsv names each)", {"what", "how many", "why", "such as"}, rows);
    page.paragraph(
        concat("Made by scena " SCENA_VERSION " with the seed ", run.context().seed, '.'));
    return page.html();
}

}  // namespace scena::inline SCENA_ABI::workflow
