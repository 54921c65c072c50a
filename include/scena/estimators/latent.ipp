#include "scena/estimators/latent.hpp"
#include "scena/model/latent/kept_depth.hpp"
#include "scena/model/latent_model.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// The members of one ensemble share a fit.
SCENA_DECLARED [[nodiscard]] inline std::shared_ptr<const LatentModel> get_shared_model(
    const Sample& sample) {
    sample.require_counts("the method scena");
    return sample.cache().get([&] { return fit_latent_model(sample); });
}

}  // namespace detail

SCENA_DEFINED Estimates LatentFactors::fit(Sample& sample) {
    const auto model = detail::get_shared_model(sample);
    SingleEstimate factors = factor_estimate("factors", model->loadings);
    factors.converged = model->converged;
    factors.model_weight = 1;
    return {factors};
}

SCENA_DEFINED double LatentFactors::peak_bytes(Index genes, Index cells, const Context& context) {
    return latent_model_bytes(genes, cells, context);
}

SCENA_DEFINED Estimates LatentResidual::fit(Sample& sample) {
    const auto model = detail::get_shared_model(sample);
    return {{.name = "residual",
             .fill =
                 [model](Tile tile, MatrixSpan values) {
                     model->fill_specific_terms(tile, values);
                     model->pair_loadings.add_tile(tile, values);
                 },
             .diagonal = model->compute_diagonal() - row_squares(model->loadings),
             .model_weight = 1}};
}

SCENA_DEFINED Vector unknown_spread(const Sample& sample) {
    const auto model = detail::get_shared_model(sample);
    const Vector known = model->compute_diagonal();
    return tabulate(known.size(), [&](Index g) {
        return (*model->genes)[g].informative() ? std::sqrt(std::max(0.995F - known[g], 0.0F)) : 0;
    });
}

SCENA_DEFINED Estimates UnshrunkLatent::fit(const Sample& sample) {
    const auto held = posterior_genes(sample);
    const PosteriorGenes& genes = *held;
    const Sample molecules = sample.molecules_by_platform();
    // As in the loadings, the gains apply to the part of the target that u hides.
    const auto hidden = [&](Index g) { return 1 - squared(genes[g].sqrt_reliability); };
    const auto nonlinear = [&](Index g) {
        return hidden(g) * (genes[g].nonlinear_gain + genes[g].pooled_nonlinear_gain / 2) /
               genes[g].nonlinear_length();
    };
    const auto of_log = [&](Index g) {
        return (genes[g].sqrt_reliability + nonlinear(g)) * genes[g].log_scale;
    };
    const auto of_linear = [&](Index g) {
        return (hidden(g) * genes[g].linear_gain - nonlinear(g) * genes[g].feature_correlation) *
               genes[g].linear_scale;
    };
    Feature feature = combine(genes.log_feature, tabulate(genes.size(), of_log),
                              genes.linear_feature, tabulate(genes.size(), of_linear));
    if (sample.normalizes_depth())
        return {gram_estimate("unshrunk", molecules, std::move(feature))};
    const Context& context = sample.context();
    const detail::KeptDepth depth(genes, molecules);
    const MatrixD along =
        product(depth.direction.transpose(), feature.design_products(context), context);
    multiply_into(
        feature.baseline, depth.direction,
        tabulate<double>(1, genes.size(), [&](Index, Index g) { return depth.loadings[g]; }),
        context, {1, 1});
    return {scaled_estimate(
        gram_estimate("unshrunk", molecules, std::move(feature)),
        tabulate(genes.size(), [&](Index g) { return depth.rescaling(g, along(0, g)); }))};
}

}  // namespace scena::inline SCENA_ABI
