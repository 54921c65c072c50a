#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "scena/core/statistics.hpp"
#include "scena/io/counts/stored_counts.hpp"
#include "scena/io/text/matrix_layout.hpp"

/// Extracts symbols, ids and feature types from the gene table of a file or an object.

namespace scena::inline SCENA_ABI::detail {

/// Returns the index in `others` of each of `names`, or `absent`. Names may repeat if the two lists
/// are equal.
[[nodiscard]] inline Indices match_rows(const std::vector<std::string>& names,
                                        const std::vector<std::string>& others) {
    if (names == others) return all_indices(std::ssize(names));
    GeneIndex index;
    Indices row_of;
    for (Index row = 0; row < std::ssize(others); ++row) {
        if (const Index at = index.add(others[row]); at < std::ssize(row_of)) {
            row_of[at] = absent;
        } else {
            row_of.push_back(row);
        }
    }
    Indices rows;
    for (const auto& name : names)
        rows.push_back(index.find(name) == absent ? absent : row_of[index.find(name)]);
    return rows;
}

/// Appends the columns of `more` that `own` lacks. `rows` maps each row of `own` to a row of
/// `more`, or to `absent`.
inline void add_columns(StoredColumns& own, const StoredColumns& more, const Indices& rows) {
    const Indices added = indices_where(std::ssize(more.names), [&](Index c) {
        return std::find(own.names.begin(), own.names.end(), more.names[c]) == own.names.end();
    });
    own.read = [first = own, more, added, rows](Index c) {
        const Index count = std::ssize(first.names);
        return c < count ? first.read(c) : more.read(added.at(c - count)).subset(rows);
    };
    for (const Index c : added) own.names.push_back(more.names[c]);
}

/// True if most `names` end in several digits, as database ids and row numbers do and symbols
/// seldom do.
[[nodiscard]] inline bool are_mostly_ids(const std::vector<std::string>& names) {
    const auto like_id = [](std::string_view name) {
        name = name.substr(0, name.find('.'));
        return all_digits(name.substr(name.size() - std::min<std::size_t>(name.size(), 5)));
    };
    return 2 * std::count_if(names.begin(), names.end(), like_id) > std::ssize(names);
}

/// Sets the symbols, ids and feature types of `stored` from the gene table `columns`.
/// `stored.genes` must be set.
inline void describe_genes(StoredCounts& stored, StoredColumns columns) {
    stored.gene_columns = std::move(columns);
    const std::vector<std::string>& headings = stored.gene_columns.names;
    const auto column = [&](Index c) {
        return c == absent ? std::vector<std::string>{} : stored.gene_columns.read(c).values;
    };
    stored.gene_ids =
        column(find_heading(headings, {"geneids", "geneid", "ensemblid", "ensemblgeneid",
                                       "accession", "featureid", "entrezid"}));
    if (!stored.gene_ids.empty() && are_row_numbers(stored.genes)) stored.genes = stored.gene_ids;
    if (are_mostly_ids(stored.genes) &&
        !prefer_symbols(stored, column(find_symbol_heading(headings)))) {
        for (const auto* word :
             {"gene", "genes", "name", "names", "features", "feature", "varnames", "index"}) {
            if (prefer_symbols(stored, column(find_heading(headings, {word})))) break;
        }
    }
    for (Index c = 0; c < std::ssize(headings); ++c) {
        if (is_feature_type_heading(headings[c])) exclude_other_features(stored, column(c));
    }
}

/// Copies the symbols, feature types and columns that only `var` has to the genes of `raw`. `index`
/// names the rows of `var`.
inline void complete_raw_genes(StoredCounts& stored, const std::vector<std::string>& raw_index,
                               const std::vector<std::string>& index, StoredColumns var) {
    StoredCounts known;
    known.genes = index;
    describe_genes(known, std::move(var));
    const auto shared = [](const Indices& rows) {
        return std::ssize(rows) - std::count(rows.begin(), rows.end(), absent);
    };
    Indices rows = match_rows(raw_index, index);
    for (Indices other :
         {match_rows(stored.genes, known.genes), match_rows(raw_index, known.gene_ids)}) {
        if (shared(other) > shared(rows)) rows = std::move(other);
    }
    if (shared(rows) == 0 && are_row_numbers(stored.genes) && rows.size() == index.size())
        rows = all_indices(std::ssize(rows));
    if (are_mostly_ids(stored.genes))
        prefer_symbols(stored, CellColumn{{}, known.genes}.subset(rows).values);
    for (std::size_t g = 0; g < rows.size() && !known.exclusions.empty(); ++g) {
        if (rows[g] != absent) stored.exclude(g, known.exclusions[rows[g]]);
    }
    if (shared(rows) > 0) add_columns(stored.gene_columns, known.gene_columns, rows);
}

}  // namespace scena::inline SCENA_ABI::detail
