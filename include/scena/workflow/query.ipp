#include <algorithm>
#include <cmath>
#include <sstream>
#include <vector>

#include "scena/analysis/partners.hpp"
#include "scena/core/statistics.hpp"
#include "scena/workflow/inputs/estimate_counts.hpp"
#include "scena/workflow/inputs/listed_edges.hpp"
#include "scena/workflow/query.hpp"
#include "scena/workflow/result_folder.hpp"

namespace scena::inline SCENA_ABI::workflow {

namespace detail {

using PartnerRows = TableBuilder<Text, float, float, float, double, double, Text, Text, Text>;

/// An argument is split at commas only if it is not itself a gene name.
[[nodiscard]] inline Indices find_requested_genes(const QuerySettings& settings,
                                                  const GeneIndex& genes, const Context& context) {
    Indices indices;
    const auto add = [&](const std::string& name) {
        indices.push_back(find_gene(genes, name, context));
        if (indices.back() != absent) return;
        std::vector<std::string> alike = genes.names();
        const std::string start = lower_case(name.substr(0, 3));
        std::erase_if(alike,
                      [&](const auto& other) { return !lower_case(other).starts_with(start); });
        throw_input_error(settings.estimate.name(), "has no gene ", in_quotes(name), " among its ",
                          genes.size(), ", such as ",
                          format_name_list(alike.empty() ? genes.names() : alike),
                          "; if it is in the counts, correlate with more ", setting("genes"));
    };
    for (const std::string& word : settings.genes) {
        if (!contains(word, ",") || genes.find(word) != absent) {
            add(word);
            continue;
        }
        std::istringstream parts(word);
        for (std::string part; std::getline(parts, part, ',');) add(part);
    }
    return indices;
}

/// The correlations of `gene` with every gene; 0 for a pair that `against_all` did not estimate.
[[nodiscard]] inline Vector get_gene_correlations(Index gene, const EarlierEstimate& estimate) {
    const Matrix& values = estimate.correlation.values;
    const Indices& listed = estimate.listed_genes;
    if (listed.empty()) return values.col(gene);
    const Index column = std::ranges::find(listed, gene) - listed.begin();
    if (column < values.cols()) return values.col(column);
    Vector row = Vector::Zero(values.rows());
    for (Index k = 0; k < values.cols(); ++k) row[listed[k]] = values(gene, k);
    return row;
}

/// The `settings.top` pairs of `gene`, by decreasing |z| with flagged pairs last, or by
/// |correlation| without `edges`.
[[nodiscard]] inline std::vector<TestedEdge> find_partners(Index gene,
                                                           const EarlierEstimate& estimate,
                                                           const std::optional<EdgeList>& edges,
                                                           const QuerySettings& settings) {
    const Vector row = get_gene_correlations(gene, estimate);
    const auto a = static_cast<std::int32_t>(gene);
    std::vector<TestedEdge> partners;
    for (std::int32_t b = 0; !edges && b < row.size(); ++b) {
        if (b != a && row[b] != 0) partners.push_back({a, b, row[b], row[b], NAN, NAN, NAN, NAN});
    }
    for (TestedEdge edge : edges ? std::span(edges->edges) : std::span<const TestedEdge>()) {
        if (edge.b == a) std::swap(edge.a, edge.b);
        if (edge.a == a) partners.push_back(edge);
    }
    std::erase_if(partners, [&](const TestedEdge& edge) {
        return settings.sign == (edge.correlation > 0 ? "negative" : "positive");
    });
    sort_by_key(partners, [](const TestedEdge& edge) { return -std::abs(edge.z); });
    sort_by_key(partners,
                [](const TestedEdge& edge) { return edge.flag == PairFlag::none ? 0 : 1; });
    partners.resize(std::min(std::ssize(partners), settings.top));
    return partners;
}

/// The number of cells that detect both genes of each pair; NaN if the counts are unavailable.
[[nodiscard]] inline VectorD count_shared_cells(const std::vector<TestedEdge>& pairs,
                                                const EarlierEstimate& estimate,
                                                const CountsInput& input, const Context& context) {
    const auto sampler =
        pairs.empty() ? std::nullopt : counts_for(estimate, input, context.without_notes());
    if (!sampler) return VectorD::Constant(std::ssize(pairs), NAN);
    const Indices indices = estimate.correlation.genes.positions_in(sampler->counts().genes());
    const auto add = [&](const SparseCells& chunk, Range cells, MatrixD& sums) {
        for (Index c = 0; c < cells.size; ++c) {
            const auto has = [&](Index g) {
                return std::ranges::binary_search(chunk.cell(c).genes, indices[g]);
            };
            for (Index k = 0; k < sums.size(); ++k)
                sums(k) += has(pairs[k].a) && has(pairs[k].b) ? 1 : 0;
        }
    };
    return sum_over_cells(sampler->counts(), context, "counting", std::ssize(pairs), 1, add);
}

inline void add_partners(PartnerRows& rows, const EstimateInput& input,
                         const QuerySettings& settings, const Context& context) {
    const EarlierEstimate estimate(input, context, true);
    const GeneIndex& genes = estimate.correlation.genes;
    const Indices requested = find_requested_genes(settings, genes, context);
    const auto edges = listed_edges(input, genes, context, requested);
    const SavedEstimate saved = input.read_summary();
    const std::string& group = saved.group;
    std::vector<TestedEdge> pairs;
    for (const Index gene : requested) {
        auto own = find_partners(gene, estimate, edges, settings);
        if (own.empty() && edges) {
            context.note(genes[gene], " has no such edge", group.empty() ? "" : " in " + group,
                         "; the genes listed are only the most correlated, which may be chance");
            own = find_partners(gene, estimate, {}, settings);
        }
        pairs.insert(pairs.end(), own.begin(), own.end());
    }
    if (edges && edges->significant > saved.listed_edge_count)
        context.note("the estimate lists only some of its edges; ", setting("max_edges"),
                     " of correlate allows more");
    Context counting = context;
    counting.memory_held += context.budget_covers_process
                                ? resident_bytes()
                                : estimate.correlation.values.size() * sizeof(float);
    const VectorD together = count_shared_cells(pairs, estimate, settings.counts, counting);
    const std::vector<std::string> flag_names = list_pair_flag_names();
    for (Index k = 0; k < together.size(); ++k) {
        const TestedEdge& pair = pairs[k];
        rows.row(genes[pair.b], pair.correlation, pair.low, pair.high, pair.fdr, together[k],
                 genes[pair.a], group, flag_names[static_cast<std::size_t>(pair.flag)]);
    }
}

}  // namespace detail

SCENA_DEFINED Result query(QuerySettings settings, const Context& context) {
    check(settings);
    if (settings.genes.empty()) throw SettingError("name at least one gene");
    detail::PartnerRows rows(
        {"gene", "correlation", "low", "high", "fdr", "cells", "of", "group", "flag"});
    const EstimateInput& input = settings.estimate;
    std::vector<EstimateInput> parts = input.list_groups();
    if (parts.empty()) parts.push_back(input);
    for (const EstimateInput& part : parts) detail::add_partners(rows, part, settings, context);
    Result result{.summary = new_summary("query")};
    result.tables["partners"] = rows.finish();
    return result;
}

}  // namespace scena::inline SCENA_ABI::workflow
