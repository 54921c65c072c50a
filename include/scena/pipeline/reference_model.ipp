#include "scena/model/latent_model.hpp"
#include "scena/pipeline/prepare.hpp"
#include "scena/pipeline/reference_model.hpp"
#include "scena/pipeline/screening.hpp"

namespace scena::inline SCENA_ABI {

SCENA_DEFINED double reference_bytes(const SingleCell& reference, Index genes,
                                     const Context& context) {
    return std::max(reference.kernel_bytes(genes),
                    latent_model_bytes(genes, reference.data().cell_count(), context));
}

SCENA_DEFINED GenePrior fit_reference(const SingleCell& reference, const Sample& sample) {
    const Context context = sample.context().without_notes();
    const Counts& counts = reference.data();
    const Totals totals = count_totals(counts, context);
    const Indices positions = reference.positions(sample);
    Indices genes = positions;
    std::erase(genes, absent);
    sort_indices(genes);
    constexpr Index min_cells = 10;
    if (kind_of_values(totals) != Values::counts || genes.size() < 2 ||
        select_counted_cells(totals, {}).size() < min_cells)
        return {reference.kernel(sample)};

    const LatentModel model = fit_latent_model(
        make_sample(counts, totals, genes, {.model = sample.model_options()}, context));
    const Indices in_model = detail::invert_positions(genes, counts.gene_count());
    const auto find_row = [&](Index g) {
        return positions[g] == absent ? absent : in_model[positions[g]];
    };
    SparseCells by_gene{.gene_count = model.sparse_loadings.factor_count()};
    for (Index g = 0; g < sample.gene_count(); ++g) {
        if (find_row(g) == absent) {
            by_gene.finish_cell();
        } else {
            by_gene.append(model.sparse_loadings.by_gene(), {find_row(g), 1});
        }
    }
    const auto sparse = std::make_shared<const SparseLoadings>(std::move(by_gene));
    const auto fill = [sparse](Tile tile, MatrixSpan values) {
        values.setZero();
        sparse->add_tile(tile, values);
    };
    return {{.name = SingleCell::name, .fill = fill, .diagonal = sparse->diagonal(), .prior = true},
            tabulate(sample.gene_count(), model.loadings.cols(), [&](Index g, Index k) {
                return find_row(g) == absent ? 0 : model.loadings(find_row(g), k);
            })};
}

SCENA_DEFINED Estimates ReferenceModel::fit(Sample& sample) const {
    GenePrior prior = fit_reference(reference_, sample);
    prior.loadings.conservativeResize(sample.gene_count(), prior.loadings.cols());
    SingleEstimate member = scaled_estimate(
        sum_estimate({prior.kernel, factor_estimate("", std::move(prior.loadings))}),
        sample.totals().gene_varies.cast<float>());
    member.prior = member.independent_sample = true;
    return {member};
}

}  // namespace scena::inline SCENA_ABI
