#include "scena/io/read_network.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

SCENA_DECLARED [[nodiscard]] inline Index choose_organism(const std::vector<EdgeRows>& pieces,
                                                          const NetworkOptions& options,
                                                          const Path& path,
                                                          const Context& context) {
    std::map<Index, Index> rows_of;
    Index rows = 0;
    for (const auto& piece : pieces) {
        rows += std::ssize(piece.rows);
        for (const EdgeRow& row : piece.rows) {
            if (row.organism > 0) ++rows_of[row.organism];
        }
    }
    if (rows_of.empty()) throw_input_error(path, "has no interaction within one organism");
    const Index most_frequent =
        std::max_element(rows_of.begin(), rows_of.end(), [](auto a, auto b) {
            return a.second < b.second;
        })->first;
    const Index chosen = options.organism > 0 ? options.organism : most_frequent;
    if (!rows_of.contains(chosen)) {
        throw_input_error(path, "has no interaction within the organism ", chosen,
                          "; its commonest is ", most_frequent);
    }
    context.note(path.string(), ": ", rows_of[chosen], " of ", rows,
                 " rows are within the organism ", chosen,
                 options.organism == 0 && rows_of.size() > 1
                     ? concat(", the commonest; ", setting("organism"), " picks another")
                     : "");
    return chosen;
}

SCENA_DECLARED [[nodiscard]] inline ProteinTable protein_table(const Path& links,
                                                               const NetworkOptions& options,
                                                               const Context& context) {
    const auto files =
        options.protein_names.empty() ? find_protein_names(links) : options.protein_names;
    if (files.empty()) {
        throw_input_error(
            links,
            "names proteins by STRING's ids; put its protein.info file beside it, or pass that as ",
            setting("string_info"));
    }
    ProteinTable proteins;
    for (const auto& file : files) {
        read_protein_names(file, proteins);
        context.note(links.string(), ": proteins are named by ", file.string());
    }
    return proteins;
}

/// Adds a parser's name to the network's genes, under its symbol if it is a protein that has one.
[[nodiscard]] inline std::int32_t add_gene(const GeneIndex& names, Index position,
                                           const ProteinTable& proteins, GeneIndex& genes) {
    const auto protein = proteins.find(names[position]);
    const bool known = protein != proteins.end();
    const Index gene =
        genes.add(known && protein->second.rank > 0 ? protein->second.symbol : names[position]);
    for (const auto& id : known ? std::span(protein->second.ids) : names.aliases(position))
        genes.add_alias(gene, id);
    // Yeast and plant proteins carry their gene's systematic name.
    if (is_string_protein(names[position]))
        genes.add_alias(gene, names[position].substr(names[position].find('.') + 1));
    return static_cast<std::int32_t>(gene);
}

}  // namespace detail

SCENA_DEFINED Network read_network(const Path& path, const NetworkOptions& options,
                                   const Context& context) {
    LineReader lines(path);
    TableReader table(lines);
    const EdgeLayout layout = find_edge_layout(table);
    if (!options.coexpression && (layout.other_channels.empty() || layout.score == absent)) {
        throw_input_error(
            path,
            "has no coexpression channel to leave out; use STRING's protein.links.detailed file");
    }
    const Fields& example = table.sample().back();
    if (layout.format == "edge list" && table.numeric_share(layout.names[1]) > 0.9 &&
        table.numeric_share(layout.names[0]) < 0.1) {
        throw_input_error(path, "is not a list of gene pairs: column ", layout.names[1] + 1,
                          " holds numbers where a second gene should be");
    }
    const bool has_proteins =
        layout.names[0] < std::ssize(example) && is_string_protein(example[layout.names[0]]);
    const ProteinTable proteins = has_proteins && !options.as_stored
                                      ? detail::protein_table(path, options, context)
                                      : ProteinTable{};
    if (layout.has_header) lines.skip(1);

    std::vector parsers(thread_count(context),
                        detail::EdgeParser(table, layout, options.coexpression));
    auto pieces = lines.parse_rest<detail::EdgeRows>(
        context, [&](std::string_view line, auto& piece, int worker) {
            piece.worker = worker;
            parsers[worker].parse(line, piece);
        });
    const bool one_organism = layout.organisms != EdgeLayout::none && !options.as_stored;
    const Index organism =
        one_organism ? detail::choose_organism(pieces, options, path, context) : 0;
    float highest = 0;
    std::size_t rows = 0;
    for (const auto& piece : pieces) {
        rows += piece.rows.size();
        for (const auto& row : piece.rows) highest = std::max(highest, row.score);
    }
    const float scale = highest > 1 ? 1000 : 1;
    const auto weakest =
        static_cast<float>(options.min_score > 1 ? options.min_score / 1000 : options.min_score);

    Network network;
    network.edges.reserve(rows);
    std::vector<std::vector<std::int32_t>> genes_of;
    genes_of.reserve(parsers.size());
    for (const auto& parser : parsers) genes_of.emplace_back(parser.names().size(), -1);
    for (auto& piece : pieces) {
        for (auto [ends, score, taxon] : piece.rows) {
            const float weight = score / scale;
            if ((one_organism && taxon != organism) || weight < weakest ||
                (weight == 0 && !options.as_stored))
                continue;
            for (auto& end : ends) {
                auto& gene = genes_of[piece.worker][end];
                if (gene < 0)
                    gene = detail::add_gene(parsers[piece.worker].names(), end, proteins,
                                            network.genes);
                end = gene;
            }
            network.edges.push_back(
                {std::min(ends[0], ends[1]), std::max(ends[0], ends[1]), weight});
        }
        piece = {};
    }
    detail::merge_duplicate_edges(network);
    if (network.edges.empty()) {
        throw_input_error(path, "holds no edge between two genes",
                          options.min_score > 0 ? " at the minimum score or above" : "");
    }
    return network;
}

}  // namespace scena::inline SCENA_ABI
