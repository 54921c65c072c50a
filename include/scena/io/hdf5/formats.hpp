#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "scena/io/hdf5/annotations.hpp"
#include "scena/io/hdf5/layers.hpp"
#include "scena/io/hdf5/matrices.hpp"
#include "scena/io/output/escape.hpp"

/// Where .h5ad, .h5mu, loom and 10x files keep their matrices and names.

#if SCENA_HAVE_HDF5

namespace scena::inline SCENA_ABI::hdf5 {

namespace detail {

inline void add_layers(const Node& root, std::vector<Layer>& layers) {
    if (!root.has("layers")) return;
    for (const auto& [key, child] : keyed_children(root["layers"], "keys", "item_"))
        layers.push_back({key, root["layers"][child]});
}

}  // namespace detail

[[nodiscard]] inline StoredCounts open_h5ad(const Node& root, const std::string& requested,
                                            const Context& context) {
    std::vector<Layer> layers;
    if (root.has("X") && text_attribute(root["X"], "encoding-type") != "null")
        layers.push_back({"X", root["X"]});
    if (root.has("raw.X")) layers.push_back({"raw", root["raw.X"]});
    if (root.has("raw") && root["raw"].has("X")) layers.push_back({"raw", root["raw"]["X"]});
    detail::add_layers(root, layers);
    const auto [name, matrix] = choose_layer(root, layers, requested, context);
    const DataFrame obs(root, root["obs"], max_cells);
    const bool has_raw = root.has("raw.X") || (root.has("raw") && root["raw"].has("X"));
    const bool is_raw = has_raw && name == "raw" && matrix.name().ends_with('X');
    const DataFrame var(root,
                        !is_raw             ? root["var"]
                        : root.has("raw.X") ? root["raw.var"]
                                            : root["raw"]["var"],
                        max_genes);
    StoredCounts stored;
    stored.format = "h5ad";
    stored.layer = name;
    if (has_raw && !is_raw) stored.raw_layer = "raw";
    stored.cells = detail::row_names(obs, "cell");
    stored.cell_columns = detail::annotations(obs, obs.index(), stored.cells.size());
    const Texts index = detail::row_names(var, "gene");
    stored.genes = index;
    detail::describe_genes(stored, var);
    if (is_raw && root.has("var")) {
        const DataFrame own(root, root["var"], max_genes);
        const Texts names = detail::row_names(own, "gene");
        scena::detail::complete_raw_genes(stored, index, names,
                                          detail::annotations(own, own.index(), names.size()));
    }
    if (are_row_numbers(stored.genes))
        context.note(root.file().string(), ": the genes of ", name, " have numbers, and no names");
    if (!matrix.is_group()) {
        attach_dense(stored, matrix, Major::cells, context);
        return stored;
    }
    const bool old = has_attribute(matrix, "h5sparse_format");
    const std::string encoding = text_attribute(matrix, old ? "h5sparse_format" : "encoding-type");
    if (!starts_with_any(encoding, {"csr", "csc"}))
        matrix.fail("the encoding ", in_quotes(encoding), " is neither csr_matrix nor csc_matrix");
    const Texts shape = attribute(matrix, old ? "h5sparse_shape" : "shape");
    if (shape != Texts{concat(stored.cells.size()), concat(stored.genes.size())}) {
        matrix.fail("the shape is ", format_name_list(shape), " and the file names ",
                    stored.cells.size(), " cells and ", stored.genes.size(), " genes");
    }
    attach_sparse(stored, matrix, encoding.starts_with("csr") ? Major::cells : Major::genes,
                  context);
    return stored;
}

/// Each modality is laid out as an .h5ad. `requested` is a modality, a layer, or "modality/layer".
[[nodiscard]] inline StoredCounts open_h5mu(const Node& root, std::string requested,
                                            const Context& context) {
    const Texts modalities = root["mod"].children();
    std::string chosen = requested.substr(0, requested.find('/'));
    if (root["mod"].has(chosen)) {
        requested.erase(0, chosen.size() + 1);
    } else {
        Texts likely = modalities;
        if (likely.size() > 1) std::erase_if(likely, std::not_fn(is_expression_label));
        if (likely.size() != 1)
            root.fail("holds the modalities ", format_name_list(modalities, 10),
                      "; choose that of the genes with ", setting("layer"));
        chosen = likely[0];
    }
    context.note(root.file().string(), ": using the modality ", chosen, " of ",
                 format_name_list(modalities, 10));
    StoredCounts stored = open_h5ad(root["mod"][chosen], requested, context);
    stored.format = "h5mu";
    stored.layer.insert(0, chosen + '/');
    if (!stored.raw_layer.empty()) stored.raw_layer.insert(0, chosen + '/');
    if (!root.has("obs")) return stored;
    const DataFrame obs(root, root["obs"], max_cells);
    const Texts cells = detail::row_names(obs, "cell");
    scena::detail::add_columns(stored.cell_columns,
                               detail::annotations(obs, obs.index(), cells.size()),
                               scena::detail::match_rows(stored.cells, cells));
    return stored;
}

[[nodiscard]] inline StoredCounts open_loom(const Node& root, const std::string& requested,
                                            const Context& context) {
    std::vector<Layer> layers{{"X", root["matrix"]}};
    detail::add_layers(root, layers);
    const Layer layer =
        choose_layer(root, layers, requested == "matrix" ? "X" : requested, context);
    const Node& matrix = layer.node;
    const Indices shape = matrix.shape();
    if (shape.size() != 2 || shape[0] > max_genes || shape[1] > max_cells) {
        matrix.fail("a matrix of at most ", max_genes, " genes and ", max_cells,
                    " cells was expected");
    }
    const DataFrame genes(root, root["row_attrs"], max_genes);
    const DataFrame cells(root, root["col_attrs"], max_cells);
    const auto names = [&](const DataFrame& frame, Index column, const char* prefix, Index count) {
        if (column == absent) matrix.require_stored(bytes_of<char>(shape[0], shape[1]));
        if (column == absent) return numbered_names(prefix, count);
        Texts found = frame.column(column, count);
        // Before version 3, loom stored non-ASCII characters as XML entities.
        if (!root.has("attrs"))
            std::transform(found.begin(), found.end(), found.begin(), unescape_xml);
        return found;
    };
    if (shape[0] == 0 || shape[1] == 0) matrix.fail("the matrix is empty");
    const Index cell_names = find_heading(cells.names(), {"cellid", "obsnames", "cell", "barcode",
                                                          "cellname", "cellnames", "colnames"});
    StoredCounts stored;
    stored.format = "loom";
    stored.layer = layer.name;
    stored.genes = names(genes,
                         find_heading(genes.names(), {"gene", "varnames", "genename", "genenames",
                                                      "symbol", "accession", "geneid", "rownames"}),
                         "gene", shape[0]);
    stored.cells = names(cells, cell_names, "cell", shape[1]);
    detail::describe_genes(stored, genes);
    stored.cell_columns = detail::annotations(cells, cell_names, stored.cells.size());
    attach_dense(stored, matrix, Major::genes, context);
    return stored;
}

/// Version 3 has one group, "matrix"; version 2 has one for each genome.
[[nodiscard]] inline StoredCounts open_tenx(const Node& root, const std::string& requested,
                                            const Context& context) {
    Texts groups = root.children();
    std::erase_if(groups, [&](const auto& name) {
        return !root[name].has("indptr") || !root[name].has("barcodes");
    });
    if (groups.empty()) {
        root.fail("holds no matrix of .h5ad, loom or 10x; its contents are ",
                  format_name_list(root.children(), 10));
    }
    const auto reject_genome = [&](const Texts& genomes) {
        root.fail("holds the genomes ", format_name_list(genomes, 10), "; choose one with ",
                  setting("layer"));
    };
    const bool names_group = std::find(groups.begin(), groups.end(), requested) != groups.end();
    if (!names_group && (groups.size() > 1 || (!requested.empty() && groups[0] != "matrix")))
        reject_genome(groups);
    const Node group = root[names_group ? requested : groups.front()];
    StoredCounts stored;
    stored.format = "10x HDF5";
    stored.layer = group.name();
    stored.cells = read_texts(group["barcodes"], max_cells);
    const DataFrame features(root, group.has("features") ? group["features"] : group, max_genes);
    // A probe matrix names probes under "id" and their genes under "gene_id".
    const Index ids = find_heading(features.names(), {"geneid", "id", "genes"});
    if (ids == absent) group.fail("the list of genes is missing");
    stored.genes = features.column(ids);
    const auto column = [&](std::initializer_list<std::string_view> words) {
        return features.column(find_heading(features.names(), words), stored.genes.size());
    };
    prefer_symbols(stored, column({"genename", "name", "genenames"}));
    exclude_other_features(stored, column({"featuretype"}));
    if (!names_group && !requested.empty()) {
        const Texts genomes = column({"genome"});
        if (std::find(genomes.begin(), genomes.end(), requested) == genomes.end())
            reject_genome(encode_labels(genomes).levels);
        for (std::size_t g = 0; g < genomes.size(); ++g) {
            if (genomes[g] != requested)
                stored.exclude(g, "its genome is " + in_quotes(genomes[g]));
        }
        stored.layer = requested;
    }
    if (const Texts shape = read_texts(group["shape"], 2);
        shape != Texts{concat(stored.genes.size()), concat(stored.cells.size())}) {
        group.fail("the shape is ", format_name_list(shape), " and the file names ",
                   stored.genes.size(), " genes and ", stored.cells.size(), " cells");
    }
    attach_sparse(stored, group, Major::cells, context);
    return stored;
}

}  // namespace scena::inline SCENA_ABI::hdf5

#endif
