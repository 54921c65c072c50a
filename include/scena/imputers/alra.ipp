#include "scena/imputers/alra.hpp"

namespace scena::inline SCENA_ABI {

SCENA_DEFINED Imputation Alra::impute(const Counts& counts, const Context& context) const {
    detail::require_imputable("ALRA", counts, needs, context);
    detail::require_rank(options.rank, counts.gene_count(), counts.cell_count());
    ProgressReporter stage(context, "ALRA", 3);
    SparseCells values = counts.matrix();
    rescale(values, scale);
    PartialSvd svd;
    Index rank = options.rank;
    if (rank == 0) {
        svd = partial_svd(values, 100, {.tolerance = 0.02}, context);
        rank = alra_rank(svd.values);
    }
    stage.advance();
    const bool wide = counts.gene_count() <= counts.cell_count();
    svd = partial_svd(values, rank, {.start = wide ? svd.left : svd.right}, context);
    stage.advance();

    Imputation result{to_dense(values), scale, rank, 0, svd.converged};
    const Indices cells =
        indices_where(counts.cell_count(), [&](Index c) { return values.cell(c).size() > 0; });
    const Matrix scores = tabulate(std::ssize(cells), svd.values.size(), [&](Index c, Index k) {
        return svd.right(cells[c], k) * svd.values[k];
    });
    parallel_ranges(context, counts.gene_count(), 32, [&](Range genes, int) {
        Matrix block = tabulate(std::ssize(cells), genes.size, [&](Index c, Index g) {
            return result.values(genes.first + g, cells[c]);
        });
        const Matrix fitted =
            product(scores, svd.left.middleRows(genes.first, genes.size).transpose(), context);
        for (Index g = 0; g < genes.size; ++g) {
            block.col(g) = complete_gene<float>(block.col(g), fitted.col(g));
        }
        for (Index c = 0; c < block.rows(); ++c) {
            for (Index g = 0; g < genes.size; ++g)
                result.values(genes.first + g, cells[c]) = block(c, g);
        }
    });
    stage.finish();
    return result;
}

}  // namespace scena::inline SCENA_ABI
