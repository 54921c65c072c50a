#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "scena/core/gene_index.hpp"
#include "scena/io/feature_kinds.hpp"
#include "scena/io/text/matrix_layout.hpp"

namespace scena::inline SCENA_ABI {

/// Symbols with their Ensembl, Entrez or other ids, from a table such as BioMart, HGNC or a 10x
/// features.tsv gives.
class GeneMap {
public:
    GeneMap() = default;

    explicit GeneMap(const Path& path) {
        LineReader lines(path);
        TableReader table(lines);
        Index symbols = find_symbol_heading(table.first_row());
        const bool has_header = symbols != absent || is_names_heading(table.first_row().front());
        if (has_header) lines.skip(1);
        Indices ids;
        for (Index c = 0; c < table.width(); ++c) {
            if (c == symbols) continue;
            if (holds_ids(table, c)) {
                ids.push_back(c);
            } else if (symbols == absent) {
                symbols = c;
            }
        }
        // Ids of another kind, such as FlyBase's, come first and the symbols second.
        if (ids.empty() && symbols == 0 && find_symbol_heading(table.first_row()) != 0) symbols = 1;
        if (ids.empty()) ids.push_back(symbols == 0 ? 1 : 0);
        if (symbols == absent || table.width() < 2) {
            throw_input_error(
                path, "a gene map needs a column of ids and a column of symbols; its first row is ",
                format_name_list(table.first_row()));
        }
        for (Fields row; table.next(row);) {
            row.resize(std::max(std::ssize(row), table.width()));
            if (symbols >= std::ssize(row) || is_placeholder(row[symbols])) continue;
            const Index gene = genes_.add(field_text(row[symbols]));
            for (const Index c : ids) {
                if (is_missing(row[c])) continue;
                genes_.add_alias(gene, row[c]);
                by_id_.try_emplace(gene_key(row[c]), gene);
            }
        }
        if (by_id_.empty()) throw_input_error(path, "has no row with both an id and a symbol");
    }

    /// The index in `genes()` of the symbol or id `name`, or `absent`.
    [[nodiscard]] Index find(std::string_view name) const {
        if (by_id_.empty()) return absent;
        const auto found = by_id_.find(gene_key(name));
        return found != by_id_.end() ? found->second : genes_.find(name);
    }

    /// The symbols, with the ids as aliases.
    [[nodiscard]] const GeneIndex& genes() const { return genes_; }

private:
    static bool holds_ids(const TableReader& table, Index column) {
        Index balance = 0;
        for (const Fields& row : table.sample()) {
            if (column < std::ssize(row) && !is_missing(row[column]))
                balance += is_gene_id(row[column]) ? 1 : -1;
        }
        const auto heading = table.first_row();
        return balance > 0 ||
               (column < std::ssize(heading) && normalize_token(heading[column]).ends_with("id") &&
                is_names_heading(heading[column]));
    }

    GeneIndex genes_;
    std::unordered_map<std::string, Index> by_id_;
};

}  // namespace scena::inline SCENA_ABI
