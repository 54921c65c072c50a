#include <cmath>
#include <filesystem>

#include "scena/workflow/inputs/listed_edges.hpp"
#include "scena/workflow/migration.hpp"
#include "scena/workflow/outputs/table_files.hpp"
#include "scena/workflow/result_folder.hpp"

namespace scena::inline SCENA_ABI::workflow {

namespace detail {

/// Appends the rows of `table` that `listed_edges` selects.
inline void append_edges(const Table& table, const GeneIndex& genes,
                         const std::vector<bool>& is_endpoint, std::vector<TestedEdge>& edges) {
    if (table.rows() == 0) return;
    const auto find_genes = [&](const char* heading) {
        const auto* names = std::get_if<Labels>(&table[heading].values);
        if (names == nullptr)
            throw InputError("column '", heading, "' of the estimate's edges must hold gene names");
        Indices found;
        found.reserve(names->levels.size());
        for (const auto& name : names->levels) found.push_back(genes.find(name));
        return gather(found, names->codes);
    };
    const Indices a = find_genes("gene_a");
    const Indices b = find_genes("gene_b");
    const std::array columns{&table["correlation"], &table["z"], &table["low"], &table["high"],
                             &table["score"]};
    const TableColumn& p = table["p"];
    const TableColumn& fdr = table["fdr"];
    const auto* flags = std::get_if<Labels>(&table["flag"].values);
    if (flags == nullptr) throw InputError("column 'flag' of the estimate's edges must hold text");
    const std::vector<std::string> flag_names = list_pair_flag_names();
    std::vector<PairFlag> flag_of_level;
    for (const std::string& level : flags->levels) {
        const auto found = std::ranges::find(flag_names, level);
        if (found == flag_names.end())
            throw InputError("column 'flag' of the estimate's edges holds ", in_quotes(level),
                             "; it must be empty or one of ",
                             format_name_list({flag_names.begin() + 1, flag_names.end()}));
        flag_of_level.push_back(static_cast<PairFlag>(found - flag_names.begin()));
    }
    for (Index row = 0; row < table.rows(); ++row) {
        if (a[row] == absent || b[row] == absent || a[row] == b[row] || fdr.number(row) > 0.05 ||
            !(is_endpoint[a[row]] || is_endpoint[b[row]]))
            continue;
        const auto get_float = [&](std::size_t k) {
            return static_cast<float>(columns[k]->number(row));
        };
        edges.push_back(
            {static_cast<std::int32_t>(std::min(a[row], b[row])),
             static_cast<std::int32_t>(std::max(a[row], b[row])), get_float(0), get_float(1),
             p.number(row), fdr.number(row), get_float(2), get_float(3), get_float(4),
             flags->codes[row] == absent ? PairFlag::none : flag_of_level[flags->codes[row]]});
    }
}

}  // namespace detail

SCENA_DEFINED std::optional<EdgeList> listed_edges(const EstimateInput& input,
                                                   const GeneIndex& genes, const Context& context,
                                                   const Indices& endpoints) {
    const Path directory = input.directory();
    if (input.result != nullptr
            ? !input.result->tables.contains("edges")
            : directory.empty() || !std::filesystem::exists(directory / "edges.tsv"))
        return std::nullopt;
    const SavedEstimate saved = input.read_summary();
    if (!saved.has_tests || (saved.listed_edge_count == 0 && saved.significant_count > 0))
        return std::nullopt;
    EdgeList list{{}, saved.significant_count, saved.tested_count};

    std::vector<bool> is_endpoint(genes.size(), endpoints.empty());
    for (const Index gene : endpoints) is_endpoint[gene] = true;
    const Index max_count =
        endpoints.empty() ? saved.listed_edge_count
                          : std::min(saved.listed_edge_count, std::ssize(endpoints) * genes.size());
    // The links and the adjacency lists that callers build take about as much as the edges.
    const double process_bytes = context.budget_covers_process ? 2.0 * process_overhead : 0;
    require_memory(
        context,
        process_bytes + (saved.is_against_all ? 0 : bytes_of(genes.size(), genes.size())) +
            bytes_of<TestedEdge>(2, max_count),
        concat("reading ", input.name(), " with ", max_count, " edges"),
        concat("raise ", setting("memory"), ", or correlate with a lower ", setting("max_edges")));
    list.edges.reserve(max_count);
    if (input.result != nullptr) {
        detail::append_edges(input.result->tables.at("edges"), genes, is_endpoint, list.edges);
        return list;
    }
    constexpr std::size_t block_size = 4096;
    read_table_blocks(directory / "edges.tsv", block_size, [&](Table block) {
        context.throw_if_cancelled();
        migrate_table("edges", block);
        detail::append_edges(block, genes, is_endpoint, list.edges);
    });
    return list;
}

}  // namespace scena::inline SCENA_ABI::workflow
