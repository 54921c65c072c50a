#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "scena/core/gene_index.hpp"
#include "scena/report/svg.hpp"

namespace scena::inline SCENA_ABI {

/// The data of a page's gene search. Each note and each pair is stored once.
class GeneLookup {
public:
    /// `headings` are those of a gene's table: the partner, then a pair's cells.
    explicit GeneLookup(const std::vector<std::string>& headings = {})
        : headings_(line(headings)) {}

    /// `note` continues a sentence that starts with `name`, as in "has no edges." Genes are
    /// numbered in order of addition.
    SCENA_DECLARED void add_gene(const std::string& name, const std::string& note,
                                 std::vector<std::string> aliases = {}) {
        aliases.insert(aliases.begin(), {std::to_string(notes_.add(line({note}))), name});
        genes_ += line(aliases);
    }

    /// Adds a row to the tables of both genes `a` and `b`.
    SCENA_DECLARED void add_pair(Index a, Index b, std::vector<std::string> cells) {
        cells.insert(cells.begin(), {std::to_string(a), std::to_string(b)});
        pairs_ += line(cells);
    }

    [[nodiscard]] std::string attributes() const {
        std::string notes;
        for (const auto& note : notes_.names()) notes += note;
        return Svg::attribute("data-headings", headings_) + Svg::attribute("data-notes", notes) +
               Svg::attribute("data-genes", genes_) + Svg::attribute("data-pairs", pairs_);
    }

private:
    static std::string line(const std::vector<std::string>& fields) {
        std::string text;
        for (std::string field : fields) {
            std::ranges::replace_if(
                field, [](char c) { return c == '\t' || c == '\n' || c == '\r'; }, ' ');
            text.append(field).append("\t");
        }
        if (!text.empty()) text.pop_back();
        return text + '\n';
    }

    std::string headings_;
    GeneIndex notes_;
    std::string genes_;
    std::string pairs_;
};

}  // namespace scena::inline SCENA_ABI
