#include "scena/estimators/cscore.hpp"

namespace scena::inline SCENA_ABI {

SCENA_DEFINED Estimates CsCore::fit(Sample& sample) const {
    sample.require_counts("cscore");
    sample.require_no_covariates("cscore");
    const auto genes = detail::fit_cscore_genes(sample);
    const auto sums = detail::cscore_sums(
        sample, genes,
        statistics ? genes.variance : tabulate<double>(sample.gene_count(), [&](Index g) {
            return squared(genes.mean[g]) * genes.dispersion;
        }));
    const Vector scale = tabulate(sample.gene_count(), [&](Index g) {
        return genes.variance[g] > 0 ? 1 / std::sqrt(genes.variance[g]) : 0;
    });
    const auto fill = [sums, scale, *this](Tile tile, MatrixSpan values) {
        Matrix weights(values.rows(), values.cols());
        sums.first.fill(tile, values);
        sums.second.fill(tile, weights);
        if (!statistics) scale_tile(tile, scale, values);
        update_tile(values, [&](Index i, Index j, float sum) {
            return statistics ? sum / std::sqrt(weights(i, j))
                              : std::clamp(sum / weights(i, j), -1.0F, 1.0F);
        });
    };
    return {{.name = "cscore", .fill = fill, .sums = sums_of({sums.first, sums.second})}};
}

}  // namespace scena::inline SCENA_ABI
