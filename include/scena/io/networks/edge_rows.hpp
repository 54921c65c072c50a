#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

#include "scena/data/network.hpp"
#include "scena/io/networks/edge_layout.hpp"

/// The rows of an edge list, parsed but not yet filtered or merged.

namespace scena::inline SCENA_ABI {

namespace detail {

struct EdgeRow {
    /// Indices into the names of the worker that parsed the row.
    std::array<std::int32_t, 2> ends;
    float score;
    /// The NCBI taxon: 0 if the file names none, and -1 if the two endpoints differ.
    std::int32_t organism;
};

struct EdgeRows {
    std::vector<EdgeRow> rows;
    int worker = 0;

    [[nodiscard]] std::size_t bytes() const { return sizeof(EdgeRow) * rows.size(); }
};

/// What follows `prefix` in a MITAB field such as "biogrid:112315|entrez gene/locuslink:MAP2K4".
[[nodiscard]] inline std::string_view mitab_value(std::string_view field, std::string_view prefix) {
    const std::size_t at = field.find(prefix);
    if (at == std::string_view::npos) return {};
    field.remove_prefix(at + prefix.size());
    if (field.starts_with('"')) return field.substr(1, field.find('"', 1) - 1);
    field = field.substr(0, field.find('|'));
    // A remark may follow, as in 9606(human) or Dl(gene name). The brackets of Su(H) are its own.
    if (const auto id = field.substr(0, field.find('(')); all_digits(id)) return id;
    const std::size_t open = field.rfind('(');
    const bool remark =
        field.ends_with(')') && field.find_first_of(" _", open) != std::string_view::npos;
    return remark ? field.substr(0, open) : field;
}

/// STRING's rule for combining channels: the prior is removed from each score, and the channels are
/// treated as independent.
[[nodiscard]] inline double combine_channels(const std::vector<double>& scores) {
    constexpr double prior = 0.041;
    double error_variance = 1;
    for (const double score : scores)
        error_variance *= 1 - std::max(0.0, (score - prior) / (1 - prior));
    return error_variance == 1 ? 0 : 1 - error_variance * (1 - prior);
}

/// One worker's parser. It has its own name index, so that workers share no state.
class alignas(64) EdgeParser {
public:
    EdgeParser(const TableReader& table, const EdgeLayout& layout, bool coexpression)
        : table_(table), layout_(layout), coexpression_(coexpression) {}

    [[nodiscard]] const GeneIndex& names() const { return names_; }

    SCENA_DECLARED void parse(std::string_view line, EdgeRows& piece) {
        if (table_.is_blank_or_comment(line)) return;
        fields_.clear();
        for (FieldCursor cursor(line, table_.separator()); std::ssize(fields_) < layout_.width;) {
            if (cursor.done())
                throw InputError(explain_ragged_row(line, table_.separator(),
                                                    std::max(layout_.width, table_.width())));
            fields_.push_back(cursor.next());
        }
        const EdgeRow row{{position_of(0), position_of(1)}, score(), organism()};
        if (row.ends[0] >= 0 && row.ends[1] >= 0) piece.rows.push_back(row);
    }

private:
    std::int32_t position_of(std::size_t end) {
        constexpr std::string_view entrez = "entrez gene/locuslink:";
        std::string_view name = fields_[layout_.names[end]];
        // Edge lists are usually sorted by their first endpoint, so the last lookup is cached.
        if (end == 0 && last_first_ >= 0 && name == names_[last_first_]) return last_first_;
        std::string_view id = layout_.ids[end] == absent ? "" : fields_[layout_.ids[end]];
        if (mitab_) {
            name = mitab_value(name, entrez);
            id = mitab_value(id, entrez);
        }
        if (id == "-") id = {};
        if (name.empty() && layout_.ids[end] == absent)
            throw InputError("a gene's name is missing; mend or remove the row");
        if (name.empty() || name == "-") name = id;
        if (name.empty()) return -1;
        const bool plain = name.front() != '\'' && !contains(name, "\"");
        const auto gene =
            static_cast<std::int32_t>(plain ? names_.add(name) : names_.add(field_text(name)));
        // One symbol can belong to several organisms, so each id is kept with the first.
        if (!id.empty() && names_.aliases(gene).size() < 16) names_.add_alias(gene, id);
        if (end == 0) last_first_ = gene;
        return gene;
    }

    [[nodiscard]] double number(Index column) const {
        const std::string_view field = fields_[column];
        if (const auto full = parse_number<std::uint16_t>(field); full && *full <= 1000)
            return *full;
        const auto value = field_number(field, table_.separator());
        if (!value) throw InputError("in column ", column + 1, ", ", explain_invalid_number(field));
        if (!(*value >= 0 && *value <= 1000)) {
            throw InputError("the score ", in_quotes(field),
                             " is not from 0 to 1, nor from 0 to 1000 as in STRING");
        }
        return *value;
    }

    float score() {
        if (layout_.score == absent) return 1;
        const double combined = number(layout_.score);
        if (coexpression_) return static_cast<float>(combined);
        const double scale = combined > 1 ? 1000 : 1;
        channels_.clear();
        for (const Index column : layout_.other_channels)
            channels_.push_back(number(column) / scale);
        return static_cast<float>(std::min(combined, scale * combine_channels(channels_)));
    }

    [[nodiscard]] std::int32_t organism() const {
        if (layout_.organisms == EdgeLayout::none) return 0;
        std::array<std::int32_t, 2> taxa{};
        for (std::size_t end = 0; end < 2; ++end) {
            const std::string_view field = fields_[layout_.organisms[end]];
            taxa[end] = parse_number<std::int32_t>(mitab_ ? mitab_value(field, "taxid:") : field)
                            .value_or(-1);
        }
        return taxa[0] == taxa[1] ? taxa[0] : -1;
    }

    const TableReader& table_;
    const EdgeLayout& layout_;
    bool coexpression_;
    bool mitab_ = layout_.is_mitab();
    GeneIndex names_;
    std::int32_t last_first_ = -1;
    Fields fields_;
    std::vector<double> channels_;
};

/// Removes self-loops, and keeps the highest weight of each duplicate pair. Sorts by `a`.
SCENA_DECLARED inline void merge_duplicate_edges(Network& network) {
    std::vector<std::size_t> next(network.genes.size() + 1);
    for (const Edge& edge : network.edges) ++next[edge.a + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    std::vector<Edge> sorted(network.edges.size());
    for (const Edge& edge : network.edges) sorted[next[edge.a]++] = edge;
    network.edges.clear();
    Indices last_with(network.genes.size(), absent);
    for (const Edge& edge : sorted) {
        if (edge.a == edge.b) continue;
        Index& earlier = last_with[edge.b];
        if (earlier != absent && network.edges[earlier].a == edge.a) {
            network.edges[earlier].weight = std::max(network.edges[earlier].weight, edge.weight);
        } else {
            earlier = std::ssize(network.edges);
            network.edges.push_back(edge);
        }
    }
    sorted = {};
    network.edges.shrink_to_fit();
}

}  // namespace detail

}  // namespace scena::inline SCENA_ABI
