#include "scena/io/counts/formats.hpp"
#include "scena/io/inspect.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

SCENA_DECLARED [[nodiscard]] inline Inspection inspect_counts(const Path& path,
                                                              const CountsOptions& options,
                                                              const Context& context) {
    const StoredCounts stored = open_stored_counts(path, options, context);
    Index nonzeros = 0;
    double total = 0;
    const auto add = [&](const SparseCells& cells) {
        nonzeros += cells.nonzeros();
        total = std::accumulate(cells.values.begin(), cells.values.end(), total);
    };
    add(stored.matrix);
    if (stored.stream) {
        SparseCells chunk;
        ProgressReporter stage(context, "counting", std::ssize(stored.cells));
        for (const Range cells : split_range(std::ssize(stored.cells), 512)) {
            stored.stream(cells, chunk);
            add(chunk);
            stage.advance(cells.size);
        }
    }
    const GeneMap map = options.gene_map.empty() ? GeneMap() : GeneMap(options.gene_map);
    Inspection found{.kind = "matrix", .format = stored.format, .layer = stored.layer};
    found.genes(stored.genes)
        .figure("cells", stored.cells.size())
        .first_of("first_cells", stored.cells);
    found.figure("nonzeros", nonzeros).figure("total", total);
    found.figure("usable_genes", deduplicate_genes(stored, map, path, context).genes.size());
    found.columns(stored.cell_columns.names);
    return found;
}

SCENA_DECLARED [[nodiscard]] inline Inspection inspect_npy(const Path& path,
                                                           const Context& context) {
    const Matrix values = read_npy(path, context);
    return Inspection{"matrix", "npy"}
        .figure("genes", values.rows())
        .figure("cells", values.cols())
        .figure("nonzeros", (values.array() != 0).count())
        .figure("total", values.cast<double>().sum());
}

SCENA_DECLARED [[nodiscard]] inline Inspection inspect_gene_sets(const Path& path,
                                                                 std::string format) {
    const GeneSets sets = read_gene_sets(path);
    return Inspection{"gene_sets", std::move(format)}
        .genes(sets.genes.names())
        .figure("sets", sets.sets.size());
}

SCENA_DECLARED [[nodiscard]] inline Inspection inspect_network(const Path& path, std::string format,
                                                               const Context& context) {
    const Network network = read_network(path, {.as_stored = true}, context);
    return Inspection{"network", std::move(format)}
        .genes(network.genes.names())
        .figure("edges", network.edges.size());
}

/// Summarises a name table of STRING or KEGG, which maps ids to names.
[[nodiscard]] inline Inspection inspect_names(TableReader& table, std::string format,
                                              bool of_genes) {
    GeneIndex ids;
    for (Fields row; table.next(row);) {
        if (std::any_of(row[0].begin(), row[0].end(), is_digit)) ids.add(row[0]);
    }
    Inspection found{"names", std::move(format)};
    return of_genes ? found.genes(ids.names())
                    : found.figure("genes", 0).figure("sets", ids.size());
}

}  // namespace detail

SCENA_DEFINED Inspection inspect(const Path& path, const CountsOptions& options,
                                 const Context& context) {
    const auto as_counts = [&] { return detail::inspect_counts(path, options, context); };
    if (has_signature(path, npy_signature)) return detail::inspect_npy(path, context);
    CountsProbe input{path};
    if (!std::filesystem::is_regular_file(path) || find_counts_format(input) != nullptr)
        return as_counts();
    if (contains(input.get_name(), ".gmt")) return detail::inspect_gene_sets(path, "GMT");

    TableReader table(input.get_lines());
    const EdgeLayout edges = find_edge_layout(table);
    const Fields& row = table.sample().back();
    if (is_kegg_links(table)) return detail::inspect_gene_sets(path, "KEGG links");
    // A table with cells in rows can have the headings gene1 and gene2 too.
    const bool numbers_second = table.numeric_share(1) > 0.5;
    const bool named_first = table.numeric_share(0) < 0.5;
    if (edges.evident && !(numbers_second && edges.names[0] == 1))
        return detail::inspect_network(path, edges.format, context);
    if (is_string_protein(row[0]) && row.size() > 1 && !numbers_second &&
        !is_string_protein(row[1])) {
        return detail::inspect_names(table, "STRING protein names", true);
    }
    if (table.numeric_share(-1) < 0.5 && !numbers_second) {
        if (!detail::pathway_number(row[0]).empty() && table.width() == 2)
            return detail::inspect_names(table, "KEGG pathway list", false);
        if (contains(row[0], ":") && all_digits(detail::strip_database_prefix(row[0])))
            return detail::inspect_names(table, "KEGG gene list", true);
    }
    const bool of_cells =
        starts_with_any(normalize_token(table.first_row().front()), {"cell", "barcode"}) ||
        is_barcode(row[0]);
    if (table.width() <= 3 && !(numbers_second && named_first) && !of_cells && table.width() > 1) {
        return detail::inspect_network(path, edges.format, context);
    }
    if (numbers_second || table.numeric_share(-1) > 0.5 ||
        table.numeric_share(table.width() / 2) > 0.5 || table.sample().size() == 1) {
        if (!of_cells || table.width() > 3 || numbers_second) return as_counts();
    }
    if (!of_cells && table.width() > 3) return detail::inspect_gene_sets(path, "GMT");
    const CellTable cells = read_cell_table(path);
    return Inspection{"table", "cell table"}
        .figure("genes", 0)
        .figure("cells", cells.columns.front().values.size())
        .columns(column_names(cells));
}

}  // namespace scena::inline SCENA_ABI
