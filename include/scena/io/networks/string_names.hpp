#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <unordered_map>
#include <vector>

#include "scena/io/text/table_reader.hpp"

/// The genes behind STRING's protein ids.

namespace scena::inline SCENA_ABI {

/// True for a name such as 9606.ENSP00000000233.
[[nodiscard]] inline bool is_string_protein(std::string_view name) {
    const std::size_t dot = name.find('.');
    return dot != std::string_view::npos && all_digits(name.substr(0, dot)) &&
           !all_digits(name.substr(dot + 1));
}

struct ProteinNames {
    std::string symbol;
    /// The priority of the source of `symbol`; 0 while there is none.
    int rank = 0;
    /// Ensembl and Entrez gene ids.
    std::vector<std::string> ids;
};
using ProteinTable = std::unordered_map<std::string, ProteinNames>;

namespace detail {

/// Aliases are many to many, so only those from a naming authority count as a gene's symbol.
[[nodiscard]] inline int rank_source(const std::string& source) {
    if (source.ends_with("hgncsymbol") ||
        is_one_of(source, {"ensemblhgnc", "ensemblmgi", "sgdprimary", "biomarthugo"}))
        return 2;
    return static_cast<int>(
        is_one_of(source, {"uniprotgnname", "ensemblentrezgene", "ensembluniprotgn", "keggname"}));
}

}  // namespace detail

/// Adds the names in a protein.info or protein.aliases file to `proteins`.
SCENA_DECLARED inline void read_protein_names(const Path& path, ProteinTable& proteins) {
    constexpr int preferred = 3;
    LineReader lines(path);
    TableReader table(lines);
    const auto headings = table.first_row();
    const bool aliases = find_heading(headings, {"alias"}) == 1 || table.width() == 3;
    const std::size_t known = proteins.size();
    bool any = false;
    for (Fields row; table.next(row);) {
        if (!is_string_protein(row[0])) continue;
        if (row.size() < (aliases ? 3U : 2U)) lines.fail("the row is cut off");
        const std::string source = aliases ? normalize_token(row[2]) : "";
        const int rank = aliases ? detail::rank_source(source) : preferred;
        const bool id = source.ends_with("entrezid") || source.ends_with("ensemblgeneid") ||
                        is_one_of(source, {"ensemblgene", "uniprotdrgeneid", "kegggeneid"});
        any = true;
        if (rank == 0 && !id) continue;
        ProteinNames& names = proteins[std::string(row[0])];
        if (id) names.ids.emplace_back(row[1]);
        if (rank > names.rank && !row[1].empty()) {
            names.symbol = row[1];
            names.rank = rank;
        }
    }
    if (!any && proteins.size() == known) {
        throw_input_error(path,
                          "is not STRING's protein.info or protein.aliases file; its first row is ",
                          format_name_list(headings));
    }
}

/// Finds the info and aliases files in the directory of `links`, such as
/// 9606.protein.links.v12.0.txt.gz.
SCENA_DECLARED [[nodiscard]] inline std::vector<Path> find_protein_names(const Path& links) {
    const std::string name = links.filename().string();
    const std::size_t word = name.find("protein.");
    if (word == std::string::npos) return {};
    const std::string prefix = name.substr(0, word + 8);
    std::vector<Path> found;
    for (const auto& entry :
         std::filesystem::directory_iterator(std::filesystem::absolute(links).parent_path())) {
        if (starts_with_any(entry.path().filename().string(),
                            {prefix + "info.", prefix + "aliases."})) {
            found.push_back(entry.path());
        }
    }
    std::sort(found.begin(), found.end());
    return found;
}

}  // namespace scena::inline SCENA_ABI
