#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "scena/data/cell_table.hpp"
#include "scena/data/sparse_cells.hpp"
#include "scena/io/feature_kinds.hpp"
#include "scena/io/text/input_file.hpp"

namespace scena::inline SCENA_ABI {

/// Upper bounds on the dimensions that a file may declare, so that a corrupt header cannot exhaust
/// memory.
inline constexpr Index max_genes = 5'000'000;
inline constexpr Index max_cells = 200'000'000;

enum class Orientation { detect, genes_in_rows, cells_in_rows };

struct CountsOptions {
    /// In an .h5ad or loom file: "X", "raw" or a layer's name; in an .h5mu, a modality first, as in
    /// "rna/counts"; in 10x's files, one genome. Empty selects the matrix that holds counts.
    std::string layer = {};
    /// Applies to a table or a Matrix Market file. `detect` infers it from the names, and throws
    /// `InputError` if they are ambiguous.
    Orientation orientation = Orientation::detect;
    /// A table of gene ids and symbols. Genes are renamed to the symbols and keep the ids.
    Path gene_map = {};
};

/// A gene or cell that was excluded from a result, with the reason.
struct Dropped {
    /// "gene" or "cell".
    std::string kind;
    std::string name;
    std::string reason;
};

/// A file's annotations of its cells or genes, which are read on demand.
struct StoredColumns {
    std::vector<std::string> names;
    std::function<CellColumn(Index position)> read;
};

/// A file's contents, before duplicate genes are summed or rows are dropped.
struct StoredCounts {
    std::string format;
    /// The name of the selected matrix, if the file has several.
    std::string layer;
    /// Symbols where the file has them. They may repeat.
    std::vector<std::string> genes;
    /// Empty, or one id for each gene.
    std::vector<std::string> gene_ids;
    /// Empty, or for each gene the reason to exclude it, such as its feature type.
    std::vector<std::string> exclusions;
    std::vector<std::string> cells;
    StoredColumns cell_columns;
    StoredColumns gene_columns;
    /// The layer of another matrix, with genes of its own, if the file has one.
    std::string raw_layer;
    /// The genes and cells that the reader has already excluded.
    std::vector<Dropped> dropped;
    /// Reads a range of cells; thread-safe. Unset if the values are in `matrix`.
    std::function<void(Range, SparseCells&)> stream;
    /// True if `stream` reads from memory rather than from a file.
    bool in_memory = false;
    SparseCells matrix;

    void exclude(std::size_t row, std::string reason) {
        exclusions.resize(genes.size());
        if (exclusions[row].empty()) exclusions[row] = std::move(reason);
    }
};

/// The error message for a `value` that fails `is_count`.
[[nodiscard]] inline std::string explain_invalid_count(double value) {
    if (value < 0 && std::isfinite(value)) {
        return concat("the value ", value,
                      " is negative; pass raw counts, not scaled or centred values");
    }
    return concat("the value ", value, " is not a finite count; correct or remove it");
}

[[nodiscard]] inline bool is_count(double value) {
    return value >= 0 && value <= std::numeric_limits<float>::max();
}

/// Excludes the rows whose feature type is not of genes.
inline void exclude_other_features(StoredCounts& stored, const std::vector<std::string>& types) {
    const auto [labels, codes] = encode_labels(types);
    const bool expression = are_modalities(labels);
    std::vector<bool> other;
    other.reserve(labels.size());
    for (const auto& label : labels) other.push_back(is_other_label(label, expression));
    for (std::size_t row = 0; row < types.size(); ++row) {
        if (other[codes[row]]) stored.exclude(row, "its feature type is " + in_quotes(types[row]));
    }
}

/// True if `values` are consecutive integers from 0 or from 1.
[[nodiscard]] inline bool are_row_numbers(std::span<const std::string> values) {
    Index next = !values.empty() && values[0] == "1" ? 1 : 0;
    return std::all_of(values.begin(), values.end(),
                       [&](const auto& value) { return parse_number<Index>(value) == next++; });
}

/// True if `values` have few distinct levels, as biotypes or chromosomes do.
[[nodiscard]] inline bool are_labels(const std::vector<std::string>& values) {
    GeneIndex distinct;
    for (const auto& value : values) {
        if (distinct.add(value); distinct.size() * distinct.size() > std::ssize(values))
            return false;
    }
    return values.size() >= 8;
}

/// Renames the genes to their `symbols`, where they have one, and keeps the old names as ids.
/// Returns false if `symbols` are really numbers, labels or ids.
inline bool prefer_symbols(StoredCounts& stored, std::vector<std::string> symbols) {
    if (symbols.size() != stored.genes.size()) return false;
    auto given = symbols;
    std::erase_if(given, is_placeholder);
    const auto mostly = [&](const auto& test) {
        return 2 * std::count_if(given.begin(), given.end(), test) > std::ssize(given);
    };
    if (given.empty() || are_labels(given) ||
        mostly([](const auto& text) { return parse_number(text) || is_expression_label(text); })) {
        return false;
    }
    // Row numbers would be mistaken for Entrez ids.
    const bool numbered = are_row_numbers(stored.genes);
    if (!numbered && mostly(is_ensembl_id) &&
        std::none_of(stored.genes.begin(), stored.genes.end(), is_gene_id)) {
        stored.gene_ids = std::move(symbols);
        return false;
    }
    if (!numbered) stored.gene_ids = stored.genes;
    // "na" and "nan" are genes of the fly. A missing value is seldom "na", but often "nan".
    const bool has_gene_na = std::ranges::count(symbols, "na") == 1;
    const bool has_one_nan = std::ranges::count(symbols, "nan") == 1;
    for (std::size_t g = 0; g < symbols.size(); ++g) {
        const bool is_fly_gene = symbols[g] == "na"
                                     ? has_gene_na
                                     : symbols[g] == "nan" && has_one_nan &&
                                           (has_gene_na || stored.genes[g].starts_with("FBgn"));
        if (is_fly_gene || !is_placeholder(symbols[g])) stored.genes[g] = std::move(symbols[g]);
    }
    return true;
}

}  // namespace scena::inline SCENA_ABI
