#pragma once

#include <algorithm>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "scena/core/context.hpp"
#include "scena/data/gene_sets.hpp"
#include "scena/io/text/table_reader.hpp"

namespace scena::inline SCENA_ABI {

/// The name tables that accompany KEGG's `link/pathway/hsa`. A GMT file needs neither.
struct GeneSetOptions {
    /// KEGG's `list/hsa`, which gives the symbols. Without it, genes are named by Entrez id.
    Path kegg_genes = {};
    /// KEGG's `list/pathway/hsa`, which gives the pathways' names.
    Path kegg_pathways = {};
};

namespace detail {

/// Removes the database prefix: "hsa:10327" becomes "10327".
[[nodiscard]] inline std::string_view strip_database_prefix(std::string_view id) {
    return id.substr(id.find(':') + 1);
}

/// Returns "00010" for "path:hsa00010" or "map00010"; empty if `id` is not a pathway.
[[nodiscard]] inline std::string_view pathway_number(std::string_view id) {
    if (lower_case(id).starts_with("path:")) id.remove_prefix(5);
    if (id.size() < 7 || id.size() > 9 || contains(id, ":") || is_digit(id[id.size() - 6]))
        return {};
    id.remove_prefix(id.size() - 5);
    return all_digits(id) ? id : std::string_view{};
}

[[nodiscard]] inline bool is_kegg_link(const Fields& row) {
    return row.size() >= 2 && row.size() <= 3 &&
           ((!pathway_number(row[0]).empty() && contains(row[1], ":")) ||
            (!pathway_number(row[1]).empty() && contains(row[0], ":")));
}

/// Reads a KEGG list. `entry` converts the first and last field of each row to a key and a value.
template <class Entry>
[[nodiscard]] std::unordered_map<std::string, std::string> read_kegg_list(const Path& path,
                                                                          const Entry& entry) {
    std::unordered_map<std::string, std::string> values;
    if (path.empty()) return values;
    LineReader lines(path);
    for (std::string_view line; lines.next(line);) {
        const Fields row = split_trimmed_fields(line, '\t');
        if (row.size() < 2) continue;
        const auto [key, value] = entry(row.front(), row.back());
        if (!key.empty() && !value.empty()) values.emplace(key, value);
    }
    if (values.empty())
        throw_input_error(
            path, "is not the KEGG list that was expected, of ids and names divided by tabs");
    return values;
}

SCENA_DECLARED inline void remove_repeats(GeneSets& sets) {
    std::vector<const GeneSet*> last_seen(sets.genes.size());
    for (auto& set : sets.sets) {
        std::erase_if(set.members,
                      [&](Index gene) { return std::exchange(last_seen[gene], &set) == &set; });
    }
}

SCENA_DECLARED [[nodiscard]] inline GeneSets read_kegg_links(TableReader& table,
                                                             const GeneSetOptions& options) {
    // "SYMBOL, alias; description", or a description alone.
    const auto symbols = read_kegg_list(options.kegg_genes, [](auto id, std::string_view text) {
        return std::pair(
            strip_database_prefix(id),
            text.substr(0, contains(text, "; ") ? std::min(text.find(", "), text.find("; ")) : 0));
    });
    // "Glycolysis / Gluconeogenesis - Homo sapiens (human)"
    const auto names = read_kegg_list(options.kegg_pathways, [](auto id, std::string_view text) {
        return std::pair(pathway_number(id),
                         text.substr(0, text.ends_with(')') ? text.rfind(" - ") : text.size()));
    });
    GeneSets sets;
    GeneIndex pathways;
    for (Fields row; table.next(row);) {
        while (!row.empty() && row.back().empty()) row.pop_back();
        if (!is_kegg_link(row)) {
            if (sets.sets.empty()) continue;
            table.lines().fail(
                "expected a KEGG gene and a pathway, such as hsa:10327 and path:hsa00010");
        }
        if (pathway_number(row[0]).empty()) std::swap(row[0], row[1]);
        const Index set = pathways.add(strip_database_prefix(row[0]));
        if (set == std::ssize(sets.sets)) {
            const auto name = names.find(std::string(pathway_number(row[0])));
            sets.sets.push_back({pathways[set], name == names.end() ? "" : name->second, {}});
        }
        const std::string id(strip_database_prefix(row[1]));
        const auto symbol = symbols.find(id);
        const Index gene = sets.genes.add(symbol == symbols.end() ? id : symbol->second);
        sets.genes.add_alias(gene, id);
        sets.sets[set].members.push_back(gene);
    }
    return sets;
}

SCENA_DECLARED [[nodiscard]] inline GeneSets read_gmt(LineReader& lines, char separator) {
    GeneSets sets;
    Index short_line = 0;
    for (std::string_view line; lines.next(line);) {
        const Fields row = split_trimmed_fields(line, separator);
        if (row.empty() || row.front().starts_with('#')) continue;
        if (row.size() < 3) {
            // A title has one field; a set without genes has two.
            if (row.size() == 1 && !sets.sets.empty() && !contains(line, {&separator, 1}))
                short_line = lines.line_number();
            continue;
        }
        if (sets.sets.empty() && normalize_token(row[1]) == "description" &&
            is_names_heading(row[2]))
            continue;
        GeneSet set{field_text(row[0]), field_text(row[1]), {}};
        // Enrichr gives some genes a weight after a comma, but ADE5,7 is a gene.
        const bool all_marked =
            row.size() > 3 && std::all_of(row.begin() + 2, row.end(),
                                          [](auto field) { return contains(field, ","); });
        for (std::size_t f = 2; f < row.size(); ++f) {
            const std::size_t comma = row[f].rfind(',');
            const auto tail = row[f].substr(comma + 1);
            const bool weighted = comma != std::string_view::npos && parse_number(tail) &&
                                  (all_marked || !all_digits(tail));
            const auto name = weighted ? row[f].substr(0, comma) : row[f];
            if (!name.empty()) set.members.push_back(sets.genes.add(field_text(name)));
        }
        sets.sets.push_back(std::move(set));
    }
    if (short_line > 0) {
        lines.fail_at(
            short_line,
            "expected a set's name, its description and its genes, divided as in the other lines");
    }
    return sets;
}

}  // namespace detail

[[nodiscard]] inline bool is_kegg_links(const TableReader& table) {
    const auto& sample = table.sample();
    return 2 * std::count_if(sample.begin(), sample.end(), detail::is_kegg_link) >=
           std::ssize(sample);
}

/// Gene sets from a GMT file or from KEGG's list of links.
SCENA_DECLARED [[nodiscard]] GeneSets read_gene_sets(const Path& path,
                                                     const GeneSetOptions& options = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/io/read_gene_sets.ipp"
#endif
