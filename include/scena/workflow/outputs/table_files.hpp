#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "scena/io/output/escape.hpp"
#include "scena/io/text/line_reader.hpp"
#include "scena/workflow/table.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// Reads one row, undoing `escape_field`. A quoted field may span lines. Empty at the end of the
/// file.
[[nodiscard]] inline std::vector<std::string> read_written_row(LineReader& lines) {
    std::string_view line;
    if (!lines.next(line)) return {};
    std::vector<std::string> fields(1);
    for (bool quoted = false;; fields.back() += '\n') {
        for (std::size_t i = 0; i < line.size(); ++i) {
            if (line[i] == '"' && !(quoted && line.substr(i).starts_with("\"\""))) {
                quoted = !quoted;
            } else if (line[i] == '\t' && !quoted) {
                fields.emplace_back();
            } else {
                fields.back() += line[i];
                if (line[i] == '"') ++i;
            }
        }
        if (!quoted) break;
        if (!lines.next(line)) lines.fail("a quoted field is not closed; make the result again");
    }
    for (std::string& field : fields) {
        if (field.starts_with('\'') && starts_like_formula(field.substr(1))) field.erase(0, 1);
    }
    return fields;
}

/// True for the heading of a column of integers.
[[nodiscard]] inline bool is_counting_heading(const std::string& heading) {
    return heading.ends_with("size") ||
           is_one_of(heading, {"module", "cluster", "community", "rank", "degree", "cells", "found",
                               "overlap", "changed_pairs", "genes", "coarse", "fine", "family",
                               "holds_in", "replicates", "group_count"});
}

/// Infers the type of each column. A column of names is text even where the names are numbers.
[[nodiscard]] inline Table parse_columns(const std::vector<std::string>& headings,
                                         const std::vector<std::vector<std::string>>& columns) {
    Table table;
    for (std::size_t c = 0; c < columns.size(); ++c) {
        bool is_text = is_one_of(headings[c], {"gene",
                                               "gene_a",
                                               "gene_b",
                                               "genes",
                                               "cell",
                                               "name",
                                               "label",
                                               "lead_genes",
                                               "warning",
                                               "set",
                                               "description",
                                               "condition",
                                               "replicate",
                                               "replicate_condition",
                                               "flag",
                                               "regulator",
                                               "target",
                                               "active_in",
                                               "shares_targets_with",
                                               "gene_set",
                                               "group",
                                               "groups"});
        // A comparison counts each module's genes, and lists them in another column.
        if (headings[c] == "genes" && std::ranges::count(headings, "leading_genes") > 0)
            is_text = false;
        std::vector<double> numbers;
        for (std::size_t r = 0; r < columns[c].size() && !is_text; ++r) {
            const auto number = parse_number(columns[c][r]);
            is_text = !number && columns[c][r] != "NA";
            numbers.push_back(number.value_or(NAN));
        }
        const bool are_integers = !is_text && is_counting_heading(headings[c]) &&
                                  std::ranges::all_of(numbers, [](double x) {
                                      return std::abs(x) < 1e15 && x == std::floor(x);
                                  });
        table.columns.push_back({headings[c], numbers});
        if (are_integers) table.columns.back().values = Indices(numbers.begin(), numbers.end());
        if (is_text) table.columns.back().values = encode_labels(columns[c]);
    }
    return table;
}

/// Reads what `write_table` wrote in blocks of `block_size` rows, and passes each to `consume`.
inline void read_table_blocks(const Path& path, std::size_t block_size,
                              const std::function<void(Table)>& consume) {
    LineReader lines(path);
    const auto headings = read_written_row(lines);
    if (headings.empty()) throw_input_error(path, "is empty; make the result again");
    std::vector<std::vector<std::string>> columns(headings.size());
    for (auto fields = read_written_row(lines); !fields.empty(); fields = read_written_row(lines)) {
        if (fields.size() != headings.size())
            lines.fail("the row has ", fields.size(), " fields and the header has ",
                       headings.size(), "; make the result again");
        if (columns[0].size() == block_size) {
            consume(parse_columns(headings, columns));
            for (auto& column : columns) column.clear();
        }
        for (std::size_t c = 0; c < fields.size(); ++c) columns[c].push_back(std::move(fields[c]));
    }
    consume(parse_columns(headings, columns));
}

[[nodiscard]] inline Table read_table(const Path& path) {
    Table table;
    read_table_blocks(path, SIZE_MAX, [&](Table block) { table = std::move(block); });
    return table;
}

}  // namespace scena::inline SCENA_ABI::workflow
