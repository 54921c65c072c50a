#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "scena/compare/mean_changes.hpp"
#include "scena/compare/results.hpp"
#include "scena/core/statistics.hpp"

/// One number for each module and sample, tested across the replicates.

namespace scena::inline SCENA_ABI::detail {

/// The mean correlation of a module's pairs in one sample. Each gene has the same weight in all
/// samples, and one that is mostly noise has little.
[[nodiscard]] inline double coherence(const Indices& genes, const SampleResiduals& residuals,
                                      Index sample, const ResidualProducts& products) {
    const auto& fit = residuals.fit(sample);
    double sum = 0;
    double weights = 1e-30;
    for (auto a = genes.begin(); a != genes.end(); ++a) {
        for (auto b = a + 1; b != genes.end(); ++b) {
            const float weight = residuals.reliability[*a] * residuals.reliability[*b];
            sum += weight * products.second(*b, *a) / fit.attenuation(*a, *b);
            weights += weight;
        }
    }
    return sum / weights;
}

/// What the errors of the dispersions add to the variance of a change of coherence, over its
/// square.
[[nodiscard]] inline double compute_coherence_error_variance(const Indices& genes,
                                                             const SampleResiduals& residuals) {
    double sum = 0;
    double weights = 1e-15;
    for (const Index g : genes) {
        sum += squared(2 * residuals.reliability[g]) * residuals.error_variance[g];
        weights += residuals.reliability[g];
    }
    return sum / squared(weights);
}

/// In each sample, log2 of the genes' mean rate, each rate relative to its mean over the samples.
SCENA_DECLARED [[nodiscard]] inline VectorD compute_activity(const Indices& genes,
                                                             const Pseudobulk& bulk) {
    VectorD sums = VectorD::Zero(bulk.counts.cols());
    // Half a count, spread over the genes and in proportion to the exposure, keeps the log finite.
    const double prior_count = 0.5 / static_cast<double>(genes.size());
    for (const Index g : genes) {
        const double prior_rate = prior_count / bulk.exposure.row(g).mean();
        const VectorD rates = tabulate<double>(sums.size(), [&](Index s) {
            return bulk.counts(g, s) / bulk.exposure(g, s) + prior_rate;
        });
        sums += rates / rates.mean();
    }
    return tabulate<double>(sums.size(), [&](Index s) {
        return std::log2(sums[s] / static_cast<double>(genes.size()));
    });
}

/// The moderated t-test of one module's `values`. `error_variance` times their squared mean adds
/// to the variance.
SCENA_DECLARED [[nodiscard]] inline ModuleChange test_module(Index module, const VectorD& values,
                                                             double error_variance,
                                                             const VariancePrior& prior,
                                                             const SampleRegression& regression) {
    const SampleRegression::Fit fit = regression.fit(values);
    const double degrees_of_freedom = regression.degrees_of_freedom + prior.degrees_of_freedom;
    const double error = std::sqrt(prior.moderate(fit.scatter, regression.degrees_of_freedom) +
                                   error_variance * squared(fit.mean) + 1e-12);
    const double reference = fit.mean - regression.centre * fit.difference;
    const double half_width = compute_t_quantile(degrees_of_freedom) * error;
    return {{static_cast<float>(reference), static_cast<float>(reference + fit.difference),
             static_cast<float>(fit.difference - half_width),
             static_cast<float>(fit.difference + half_width),
             two_sided_p(fit.difference / error, degrees_of_freedom)},
            module,
            values};
}

/// Modules are few and heterogeneous, so a prior of their variances gets at most this weight.
inline constexpr double max_module_prior_df = 4;

/// `values` are samples x modules; `error_variance` is as in `test_module`.
SCENA_DECLARED [[nodiscard]] inline std::vector<ModuleChange> test_modules(
    const MatrixD& values, const VectorD& error_variance, const SampleRegression& regression) {
    LogVariances scatters;
    for (Index m = 0; m < values.cols(); ++m) scatters.add(regression.fit(values.col(m)).scatter);
    const VariancePrior prior = scatters.prior(
        regression.degrees_of_freedom, std::min(scatters.count() / 2 - 1, max_module_prior_df));
    std::vector<ModuleChange> changes(values.cols());
    for (Index m = 0; m < values.cols(); ++m)
        changes[m] = test_module(m, values.col(m), error_variance[m], prior, regression);
    return changes;
}

/// The activity of `genes` from `select_response_genes`. They were selected for their change, so a
/// t-test of their mean would be circular. The p-value is Simes's over all genes, which is the
/// smallest of their false discovery rates, and the prior variance is that of a single member.
SCENA_DECLARED [[nodiscard]] inline ModuleChange test_response(Index module, const Indices& genes,
                                                               const std::vector<MeanChange>& means,
                                                               const Pseudobulk& bulk,
                                                               const SampleRegression& regression) {
    const auto members = gather(means, genes);
    const double variance =
        median(tabulate<double>(std::ssize(members), [&](Index i) { return members[i].variance; }));
    ModuleChange change =
        test_module(module, compute_activity(genes, bulk), 0,
                    {variance / squared(std::numbers::ln2), max_module_prior_df}, regression);
    change.p = std::ranges::min(members, {}, &MeanChange::fdr).fdr;
    change.is_response = true;
    return change;
}

/// Sets the false discovery rates, and sorts by increasing p.
SCENA_DECLARED inline void rank_modules(std::vector<ModuleChange>& changes) {
    set_fdr(changes);
    sort_by_key(changes, [](const ModuleChange& change) { return change.p; });
}

}  // namespace scena::inline SCENA_ABI::detail
