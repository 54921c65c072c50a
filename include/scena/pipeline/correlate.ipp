#include "scena/model/test_pairs.hpp"
#include "scena/pipeline/correlate.hpp"
#include "scena/pipeline/edges.hpp"
#include "scena/pipeline/held_out.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// The held-out errors of the model with all `priors`, which are on the genes of `splits`; and if
/// there are any, without them and with each alone.
SCENA_DECLARED [[nodiscard]] inline HeldOutError evaluate_model(const HeldOutSplits& splits,
                                                                const GenePriors& priors) {
    std::vector<GenePriors> choices{priors};
    if (!priors.empty()) choices.emplace_back();
    for (std::size_t p = 0; p < priors.size() && priors.size() > 1; ++p)
        choices.push_back({priors[p]});
    const auto fit = [&](Sample& half) {
        Estimates estimates;
        for (const GenePriors& choice : choices)
            estimates.push_back(make_model_estimate(
                std::make_shared<const LatentModel>(fit_latent_model(half, choice))));
        return estimates;
    };
    const MatrixD products = splits.compute_products(fit, priors.empty() ? 1 : 2);
    const auto compute_errors = [&](Index choice) {
        return splits.compute_errors(
            products, tabulate<double>(choice + 1, [&](Index m) { return m == choice; }));
    };
    HeldOutError errors = compute_errors(0);
    if (!priors.empty()) errors.without_priors = compute_errors(1).stack;
    for (Index p = 0; p < std::ssize(priors); ++p)
        errors.by_prior.emplace_back(priors[p].kernel.name,
                                     compute_errors(priors.size() > 1 ? p + 2 : 0).stack);
    return errors;
}

/// Stands in for `Priors` where there are none.
struct NoPriors {
    [[nodiscard]] static GenePriors evaluate(const Sample& /*sample*/) { return {}; }
    [[nodiscard]] static double peak_bytes(Index /*genes*/, const Context& /*context*/) {
        return 0;
    }
};

/// Checks the memory, evaluates the model on held-out cells, and fits it. `fit` gets all but the
/// values of its matrix.
template <class PriorSource>
[[nodiscard]] LatentModel fit_default_model(Sample& sample, const PriorSource& priors,
                                            Index max_edges, Fit& fit) {
    sample.require_counts("the method scena");
    fit_into_memory(sample, [&](Index genes, const Context& context) {
        return correlate_bytes(genes, sample.cell_count(), max_edges, context) +
               priors.peak_bytes(genes, context);
    });
    const GenePriors gene_priors = priors.evaluate(sample);
    if (sample.cell_count() >= HeldOutSplits::min_cells) {
        const HeldOutSplits splits(sample);
        const bool has_all_genes = splits.sample().gene_count() == sample.gene_count();
        fit.stack.held_out =
            evaluate_model(splits, has_all_genes ? gene_priors : priors.evaluate(splits.sample()));
    }
    LatentModel model = fit_latent_model(sample, gene_priors);
    fit.correlation.genes = sample.genes();
    fit.converged = model.converged;
    fit.stack.names = {"factors", "residual"};
    fit.stack.weights = {1, 1};
    for (Index p = 0; p < model.prior_weights.size(); ++p) {
        fit.stack.names.push_back(model.prior_terms[p].name);
        fit.stack.weights.push_back(model.prior_weights[p]);
    }
    fit.stack.prior_share = model.prior_share;
    return model;
}

}  // namespace detail

SCENA_DEFINED double correlate_bytes(Index genes, Index cells, Index max_edges,
                                     const Context& context) {
    const Index split_genes = std::min<Index>(genes, 1000);
    const Index split_cells = std::min<Index>(cells, 12000);
    // The matrix takes the place of the table of pairs.
    const double peak = bytes_of(genes, genes) - PairTable::bytes(genes, {0, genes}) +
                        latent_model_bytes(genes, cells, context) +
                        bytes_of<TestedEdge>(3, std::min(max_edges, genes * genes / 2));
    return cell_bytes(cells) +
           std::max(peak, latent_model_bytes(split_genes, split_cells, context) +
                              HeldOutSplits::peak_bytes(split_genes, split_cells, context));
}

SCENA_DEFINED TestedFit correlate_and_test(Sample& sample, const Priors& priors,
                                           const EdgeOptions& options) {
    TestedFit fit;
    LatentModel model = detail::fit_default_model(sample, priors, options.max_edges, fit);
    fit.edges = test_pairs(model, options, sample.model_options(), sample.context());
    fit.correlation.values = to_correlation_matrix(std::move(model), sample.context());
    set_correlations(fit.edges, fit.correlation.values, sample.context());
    return fit;
}

SCENA_DEFINED Fit correlate(const Cells& counts, const CorrelateOptions& options,
                            const Context& context) {
    Sample sample = prepare_sample(counts, options.sample, context);
    options.priors.report_matches(sample.genes(), context);
    Fit fit;
    fit.correlation.values = to_correlation_matrix(
        detail::fit_default_model(sample, options.priors, 0, fit), sample.context());
    return fit;
}

SCENA_DEFINED Fit correlate(const Cells& counts) {
    Sample sample = prepare_sample(counts);
    Fit fit;
    fit.correlation.values = to_correlation_matrix(
        detail::fit_default_model(sample, detail::NoPriors{}, 0, fit), sample.context());
    return fit;
}

}  // namespace scena::inline SCENA_ABI
