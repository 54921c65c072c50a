#include "scena/io/read_gene_sets.hpp"

namespace scena::inline SCENA_ABI {

SCENA_DEFINED GeneSets read_gene_sets(const Path& path, const GeneSetOptions& options) {
    LineReader lines(path);
    TableReader table(lines, TableReader::Rows::ragged);
    GeneSets sets = is_kegg_links(table) ? detail::read_kegg_links(table, options)
                                         : detail::read_gmt(lines, table.separator());
    if (sets.sets.empty()) {
        throw_input_error(
            path,
            "holds no gene sets; expected GMT (a name, a description and genes on each line) or "
            "KEGG's links");
    }
    detail::remove_repeats(sets);
    return sets;
}

}  // namespace scena::inline SCENA_ABI
