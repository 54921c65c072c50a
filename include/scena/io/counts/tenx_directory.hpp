#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "scena/data/counts.hpp"
#include "scena/io/counts/matrix_market.hpp"
#include "scena/io/counts/name_lists.hpp"

/// A Matrix Market file with its lists of genes and cells, as 10x Genomics, STARsolo, Parse,
/// kallisto and alevin-fry lay them out.

namespace scena::inline SCENA_ABI {

namespace detail {

struct MatrixLists {
    std::optional<NameList> genes;
    std::optional<NameList> cells;
    /// Symbols in a list of their own, as kallisto has them.
    std::optional<NameList> symbols = {};
    bool cells_in_rows = false;
};

[[nodiscard]] inline MatrixLists find_lists(const Path& matrix, const MatrixMarketHeader& header,
                                            Orientation orientation) {
    using Role = SiblingFiles::Role;
    SiblingFiles files(matrix, header.rows, header.columns);
    MatrixLists lists{files.take(Role::genes), files.take(Role::cells)};
    auto& [genes, cells, symbols, transposed] = lists;
    const bool detect = orientation == Orientation::detect;
    // The lists' lengths do not identify the axes of a square matrix, but the vendors' file names
    // do.
    const std::string file_names =
        matrix.filename().string() + (genes ? genes->path.filename().string() : "");
    const bool named_by_cell = contains_any(file_names, {"quants_mat", "cells_x_", "all_genes"});
    transposed = detect ? named_by_cell : orientation == Orientation::cells_in_rows;
    if (genes) {
        if (contains(file_names, "cells_x_")) symbols = files.take(Role::genes);
    } else if (auto rows = files.take(Role::rows), columns = files.take(Role::columns);
               rows && columns) {
        if (detect && !named_by_cell) {
            transposed = has_cells_in_rows(matrix, {rows->names(), header.rows},
                                           {columns->names(), header.columns});
        }
        return {std::move(transposed ? columns : rows),
                std::move(transposed ? rows : columns),
                {},
                transposed};
    } else {
        const bool of_rows = rows.has_value();
        genes = std::move(of_rows ? rows : columns);
        if (genes &&
            (detect && !named_by_cell ? classify_names(genes->names()) < 0 : transposed == of_rows))
            cells = std::exchange(genes, std::nullopt);
    }
    if (!genes) {
        Indices sizes;
        if (detect ? !cells || cells->fits(header.columns) : !transposed)
            sizes.push_back(header.rows);
        if (detect ? !cells || cells->fits(header.rows) : transposed)
            sizes.push_back(header.columns);
        genes = files.find_any_gene_list(sizes);
    }
    if (!genes && cells)
        throw_input_error(matrix, "has its barcodes beside it, but no features.tsv or genes.tsv");
    if (detect && genes && genes->fits(header.rows) != genes->fits(header.columns))
        transposed = genes->fits(header.columns);
    return lists;
}

/// Sets the genes from `list`, whose columns are ids, symbols and feature types unless it has a
/// header.
inline void name_genes(StoredCounts& stored, NameList list) {
    const auto headings = column_names({{}, list.columns});
    stored.genes = std::move(list.columns[0].values);
    const Index symbols = find_symbol_heading(headings);
    if (symbols != 0) prefer_symbols(stored, list.columns[std::max<Index>(symbols, 1)].values);
    for (std::size_t c = 1; c < headings.size(); ++c) {
        // A second column without a heading holds types or symbols, and AB is a gene.
        const auto& labels = list.columns[c].values;
        if (headings[c].empty() ? c == 2 || (c == 1 && stored.gene_ids.empty())
                                : is_feature_type_heading(headings[c]))
            exclude_other_features(stored, labels);
    }
    if (are_labels(stored.genes)) {
        throw_input_error(list.path,
                          "does not name genes: its first column repeats a few values, such as ",
                          format_name_list(stored.genes, 1),
                          "; pass a matrix of genes, not of splice junctions or peaks");
    }
}

/// alevin-fry's USA mode lists the genes three times: spliced, unspliced (-U) and ambiguous (-A).
/// Its own loaders sum the first and the last. The `layer` "total" adds the second, and is cleared.
inline void join_splicing_states(StoredCounts& stored, std::string& layer, const Path& path,
                                 const Context& context) {
    auto& names = stored.genes;
    const std::size_t genes = names.size() / 3;
    if (genes == 0 || names[genes] != names[0] + "-U" || names.back() != names[genes - 1] + "-A")
        return;
    if (layer == "total") stored.layer = std::exchange(layer, "");
    for (std::size_t row = genes; row < names.size(); ++row) {
        if (row < 2 * genes && stored.layer.empty()) {
            stored.exclude(row, "it counts unspliced molecules");
        } else {
            names[row] = names[row % genes];
        }
    }
    if (stored.layer.empty()) {
        context.note(path.string(), ": summed the spliced and ambiguous counts; ",
                     setting("layer", "total"), " adds the unspliced, as suits nuclei");
    }
}

}  // namespace detail

/// Reads a Matrix Market file and the lists beside it. Without them, genes and cells are numbered.
[[nodiscard]] inline StoredCounts read_matrix_market(LineReader& lines, Orientation orientation,
                                                     const Context& context) {
    const MatrixMarketHeader header = read_matrix_market_header(lines);
    auto [features, barcodes, symbols, transposed] =
        detail::find_lists(lines.path(), header, orientation);
    const Index genes = transposed ? header.columns : header.rows;
    const Index cells = transposed ? header.rows : header.columns;
    if (features) features->require(genes, "genes");
    if (barcodes) barcodes->require(cells, "cells");
    // Without a list of names to confirm them, the dimensions are accepted only if the entries
    // could fill them.
    constexpr Index max_unconfirmed_size = 1'000'000;
    if (std::max(features ? 0 : genes, barcodes ? 0 : cells) >
            std::max(max_unconfirmed_size, header.entries) ||
        genes > max_genes) {
        lines.fail("the sizes of ", genes, " genes and ", cells, " cells are not credible for ",
                   header.entries, " entries");
    }
    StoredCounts stored;
    stored.format = features && barcodes ? "10x folder" : "Matrix Market";
    stored.matrix = read_matrix_market_entries(lines, header, transposed, context);
    stored.cells =
        barcodes ? std::move(barcodes->columns[0].values) : numbered_names("cell", cells);
    if (barcodes) {
        CellTable table{{}, {barcodes->columns.begin() + 1, barcodes->columns.end()}};
        std::erase_if(table.columns, [](const auto& column) { return column.name.empty(); });
        stored.cell_columns.names = column_names(table);
        stored.cell_columns.read = [columns = std::move(table.columns)](Index c) {
            return columns.at(c);
        };
    }
    if (features && !barcodes)
        context.note(lines.path().string(), ": no list of ", cells,
                     " cells lies beside it, so they are numbered");
    if (!features) {
        stored.genes = numbered_names("gene", genes);
        context.note(lines.path().string(),
                     ": no features.tsv or genes.tsv lies beside it, so the genes are numbered");
        return stored;
    }
    if (const std::string name = features->path.filename().string();
        transposed || !contains_any(name, {"features", "genes"})) {
        context.note(lines.path().string(), ": its ", transposed ? "columns" : "rows",
                     " are the genes of ", name);
    }
    detail::name_genes(stored, std::move(*features));
    if (symbols) prefer_symbols(stored, symbols->names());
    return stored;
}

}  // namespace scena::inline SCENA_ABI
