#include "scena/model/latent/observed.hpp"
#include "scena/model/latent/prediction.hpp"
#include "scena/model/latent/prior_terms.hpp"
#include "scena/model/latent/sparse_refit.hpp"
#include "scena/model/latent_model.hpp"
#include "scena/model/pair_tests/pair_evidence.hpp"

namespace scena::inline SCENA_ABI {

SCENA_DEFINED LatentModel fit_latent_model(const Sample& sample, const GenePriors& priors) {
    const Context& context = sample.context();
    const ModelOptions& options = sample.model_options();
    const Sample molecules = sample.molecules_by_platform();
    LatentModel model;
    model.gene_names = sample.genes();
    model.genes = posterior_genes(sample);
    const PosteriorGenes& genes = *model.genes;

    const auto factors = detail::observed_factors(genes, molecules, model.observed);
    if (model.observed.strip_count() == 0)
        model.observed = detail::observed_correlations(genes, molecules);
    model.converged = factors.converged;
    if (!model.converged)
        context.note("the search for factors did not converge; the weakest of them are rough");
    auto scores = detail::ScorePass(genes, factors, context).run(molecules);
    const auto spikes = detail::clear_spikes(genes, factors, scores, molecules);
    model.projections = factors.projections.leftCols(std::ssize(spikes));
    detail::Loadings loadings =
        detail::fit_loadings(genes, model.projections, scores, spikes, priors, molecules);
    detail::rotate_factors(model.projections, loadings, scores, context);

    detail::PairNull null(genes, molecules);
    // From C alone, so that no prior enters a p-value.
    const Matrix depth_offsets = null.add_depth_offsets(
        model.projections, 1 / std::sqrt(static_cast<double>(genes.free_cells)));
    model.null = std::make_shared<const detail::PairNull>(std::move(null));
    detail::refit_sparse_factors(model, loadings, depth_offsets, context);
    detail::add_transferred_factors(loadings, model, priors, context);
    model.pair_weights = detail::fit_pair_weights(genes, priors, context);
    const detail::PairEvidence evidence =
        detail::test_all_pairs(model, loadings.of_features, molecules);
    detail::SparseFactors sparse =
        detail::SparseFactorSearch(genes, model.observed, *model.null, loadings.of_features,
                                   row_squares(loadings.of_targets))
            .run(evidence.residual_links, context);
    model.pair_loadings = SparseLoadings(transpose({.gene_count = genes.size()}));
    model.sparse_loadings = std::move(sparse.loadings);
    model.sparse_errors = std::move(sparse.errors);
    detail::fit_prior_terms(model, loadings, priors, context);

    model.prior_share =
        detail::compute_share(loadings.predicted, loadings, genes.get_attenuations());
    // A reference that predicts these cells' factors samples the same population. The target is
    // then that population, for which the residual of these few cells is noise.
    const Vector reference_shares = tabulate(genes.size(), [&](Index g) {
        const Index own_rank = model.projections.cols();
        const bool is_in_reference = sum_of(loadings.of_targets.cols() - own_rank, [&](Index k) {
                                         return squared(loadings.of_targets(g, own_rank + k));
                                     }) > 0;
        return is_in_reference ? model.prior_share : 0;
    });
    detail::predict_targets(model, loadings, reference_shares, options);
    detail::bound_communality(model, loadings, reference_shares, options);
    detail::add_pair_factors(model, evidence.significant);
    if (sample.has_counts() && !sample.normalizes_depth())
        detail::restore_depth(model, scores, molecules);

    // What is left of the diagonal keeps the smallest eigenvalue clear of rounding.
    constexpr float max_diagonal = 0.995F;
    const Vector diagonal = model.compute_diagonal();
    const Vector scale = tabulate(genes.size(), [&](Index g) {
        return std::sqrt(max_diagonal / std::max(diagonal[g], max_diagonal));
    });
    model.loadings = scaled_rows(std::move(model.loadings), scale);
    detail::scale_other_terms(model, scale);
    return model;
}

SCENA_DEFINED Matrix to_correlation_matrix(LatentModel&& model, const Context& context) {
    LatentModel consumed = std::move(model);
    const Index genes = consumed.genes->size();
    const SingleEstimate estimate{
        "writing the matrix", [&](Tile tile, MatrixSpan values) { consumed.fill(tile, values); }};
    return to_full_matrix(estimate, genes, context, 0,
                          [&](Range rows) { consumed.observed.release(rows); });
}

SCENA_DEFINED double latent_model_bytes(Index genes, Index cells, const Context& context) {
    const Index threads = thread_count(context);
    const Index thin = std::max((12 + 5 * threads) * (detail::max_factors(genes, cells) + 24),
                                (9 * threads + 3) * detail::max_strata(genes));
    return PairTable::bytes(genes, {0, genes}) + pair_product_scratch(genes, cells, context) +
           bytes_of(genes, thin + 400);
}

}  // namespace scena::inline SCENA_ABI
