#include "scena/model/explained_variance.hpp"
#include "scena/model/latent/posterior_genes.hpp"

namespace scena::inline SCENA_ABI {

SCENA_DEFINED double explained_variance(const Sample& sample, const Labels& labels) {
    const auto held = posterior_genes(sample);
    const PosteriorGenes& genes = *held;
    const Index groups = std::ssize(labels.levels) + 1;
    const auto group_of = [&](Index c) {
        return labels.codes[c] < 0 ? groups - 1 : labels.codes[c];
    };
    const Feature& u = genes.log_feature;
    const auto add = [&](const SparseCells& chunk, Range cells, MatrixD& sums) {
        const Entries sparse_term = u.sparse_term(chunk, cells);
        for (Index c = 0; c < cells.size; ++c) {
            double* own = &sums(0, group_of(cells.first + c));
            for (auto k = chunk.offsets[c]; k < chunk.offsets[c + 1]; ++k)
                own[chunk.genes[k]] += sparse_term[k];
        }
    };
    MatrixD sums = sum_over_cells(sample.molecules().cells(), sample.context(), "batches",
                                  genes.size(), groups, add);
    MatrixD terms = MatrixD::Zero(u.design->size(), groups);
    VectorD sizes = VectorD::Zero(groups);
    for (Index c = 0; c < sample.cell_count(); ++c) {
        const CellEntries own = u.design->cell(c);
        for (Index t = 0; t < own.size(); ++t) terms(own.genes[t], group_of(c)) += own.values[t];
        ++sizes[group_of(c)];
    }
    multiply_into(sums, u.baseline.transpose(), terms, sample.context(), {1, 1});
    const VectorD between = sums.cwiseAbs2() * sizes.cwiseMax(1.0).cwiseInverse();
    const double chance_share = static_cast<double>((sizes.array() > 0).count() - 1) /
                                static_cast<double>(sample.cell_count() - 1);
    const auto over_genes = [&](const auto& term) {
        return sum_of(genes.size(), [&](Index g) { return genes[g].informative() ? term(g) : 0; });
    };
    return std::clamp(
        over_genes(
            [&](Index g) { return between[g] * squared(genes[g].log_scale) - chance_share; }) /
            std::max(over_genes([&](Index g) { return squared(genes[g].sqrt_reliability); }), 1e-9),
        0.0, 1.0);
}

}  // namespace scena::inline SCENA_ABI
