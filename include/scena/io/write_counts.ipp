#include "scena/io/write_counts.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// A table has genes in rows, so the source is read once for each panel of genes that fits.
SCENA_DECLARED inline void write_count_table(const Cells& source, const Path& path,
                                             const Context& context) {
    std::vector<std::string> header{"gene"};
    header.insert(header.end(), source.cells().begin(), source.cells().end());
    TableWriter table(path, header);
    const auto panel_genes =
        static_cast<Index>(memory_budget(context) / (4 * sparse_bytes(source.cell_count() + 1)));
    for (const Range panel : split_range(source.gene_count(), panel_genes)) {
        Indices genes(panel.size);
        std::iota(genes.begin(), genes.end(), panel.first);
        const SparseCells rows = transpose(collect(select_genes(source, genes), context).matrix());
        ProgressReporter stage(context, "writing", panel.size);
        for (Index g = 0; g < panel.size; ++g) {
            table.field(source.genes()[panel.first + g]);
            const auto [cells, values] = rows.cell(g);
            std::size_t k = 0;
            for (Index c = 0; c < source.cell_count(); ++c) {
                if (k < cells.size() && cells[k] == c) {
                    table.field(values[k++]);
                } else {
                    table.field(0);
                }
            }
            table.end_row();
            stage.advance();
        }
    }
    table.close();
}

SCENA_DECLARED inline void write_matrix_market(const Cells& source, const Path& path,
                                               const Context& context) {
    OutputFile file(path);
    file << "%%MatrixMarket matrix coordinate real general\n"
         << source.gene_count() << " " << source.cell_count() << " "
         << count_totals(source, context).nonzeros() << "\n";
    for_each_chunk_in_order(source, context, "writing", [&](const SparseCells& chunk, Range cells) {
        for (Index c = 0; c < cells.size; ++c) {
            const auto [genes, values] = chunk.cell(c);
            for (std::size_t k = 0; k < genes.size(); ++k) {
                file << genes[k] + 1 << " " << cells.first + c + 1 << " " << values[k] << "\n";
            }
        }
    });
    TableWriter genes(Path(path).replace_extension(".genes.tsv"), {});
    TableWriter cells(Path(path).replace_extension(".barcodes.tsv"), {});
    // Each name is written as both id and symbol, as 10x readers expect.
    for (const auto& name : source.genes().names()) genes.row(name, name);
    for (const auto& name : source.cells()) cells.row(name);
    file.close();
    genes.close();
    cells.close();
}

}  // namespace detail

SCENA_DEFINED void write_counts(const Cells& source, const Path& path, const Context& context,
                                [[maybe_unused]] const std::vector<CellColumn>& columns) {
    const std::string ending = lower_case(path.extension().string());
    if (ending == ".csv" || ending == ".tsv")
        return detail::write_count_table(source, path, context);
    if (ending == ".mtx") return detail::write_matrix_market(source, path, context);
#if SCENA_HAVE_HDF5
    if (ending == ".h5ad") {
        H5adWriter file(path, source.genes().names(), source.cells());
        file.add_counts("X", source, context);
        for (const CellColumn& column : columns) file.add_column("obs", column);
        return file.close();
    }
#endif
    throw_input_error(
        path,
        "counts are written as .csv, .tsv, .mtx or, in a build with HDF5, .h5ad; end the name "
        "with one of these");
}

}  // namespace scena::inline SCENA_ABI
