#include <algorithm>
#include <map>
#include <utility>

#include "scena/analysis/modules.hpp"
#include "scena/compare/comparison.hpp"
#include "scena/compare/module_changes.hpp"
#include "scena/compare/outlier_donors.hpp"
#include "scena/pipeline/correlate.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// The modules of the default estimate within samples, from like numbers of cells of each. It does
/// not know the conditions, so it cannot favour a difference between them.
SCENA_DECLARED [[nodiscard]] inline std::vector<Indices> pooled_modules(const Sample& sample,
                                                                        const ComparisonPlan& plan,
                                                                        Index max_cells) {
    constexpr Index max_samples = 100;
    const Context context = sample.context().without_notes();
    std::map<Index, const Indices*> distinct;
    for (const Contrast& contrast : plan.contrasts) {
        for (const DonorSample& each : contrast.samples) distinct[each.cells.front()] = &each.cells;
    }
    std::vector<const Indices*> samples;
    samples.reserve(distinct.size());
    for (const auto& [first, cells] : distinct) samples.push_back(cells);
    const Random random(context.seed, "cells for modules");
    samples = gather(samples, sample_indices(std::ssize(samples), max_samples, random));
    sort_by_key(samples, [](const Indices* cells) { return cells->size(); });
    const Index count = std::ssize(samples);
    Covariate origin{"sample", count, Indices(sample.cell_count(), absent),
                     std::vector<float>(sample.cell_count(), 1)};
    for (Index s = 0, left = max_cells; s < count; ++s) {
        const Indices taken = sample_indices(
            std::ssize(*samples[s]), std::max<Index>(left / (count - s), 3), random.fork(s));
        for (const Index c : gather(*samples[s], taken)) origin.level[c] = s;
        left -= std::ssize(taken);
    }
    const Indices cells =
        indices_where(sample.cell_count(), [&](Index c) { return origin.level[c] != absent; });
    const Sample part = sample.select({all_indices(sample.gene_count()), cells});
    Preprocessing how = part.preprocessing();
    how.covariates = {origin.subset(cells)};
    for (const Covariate& covariate : plan.within_samples)
        how.covariates.push_back(covariate.subset(cells));
    Sample pooled(part.cells(), part.totals(), std::move(how), context,
                  [&](const Context&) { return part.measurement(); });

    const TestedFit fit = correlate_and_test(pooled);
    return find_supported_modules(fit.correlation, fit.edges.positive_links(), {}, context).ranked;
}

SCENA_DECLARED inline void list_pairs(ContrastResult& result, const PairTests& tests,
                                      const RankedTests& ranked, const Vector& dispersion,
                                      double centre, const CompareOptions& options,
                                      const Context& context) {
    result.tested_pairs = tests.size();
    result.changed_pairs = count_significant(ranked, options.fdr);
    result.pairs.resize(std::min(
        {std::max(result.changed_pairs, options.min_pairs), options.max_pairs, tests.size()}));
    parallel_ranges(context, std::ssize(result.pairs), 1024, [&](Range some, int) {
        for (Index i = some.first; i < some.end(); ++i) {
            result.pairs[i] = pair_change(tests, ranked[i].second, dispersion, centre);
            result.pairs[i].fdr = ranked[i].first;
        }
    });
    result.genes = gene_changes(tests, ranked, result.changed_pairs, context);
    tests.for_each([&](Index pair, Index, Index) {
        ++result.p_counts[std::min<std::size_t>(static_cast<std::size_t>(20 * tests.tests[pair].p),
                                                19)];
    });

    constexpr Index max_leading = 50;
    const Indices& genes = result.leading_genes = genes_of_first(result.pairs, max_leading);
    result.leading_differences =
        tabulate(std::ssize(genes), std::ssize(genes), [&](Index i, Index j) {
            if (i == j) return 0.0F;
            const Index pair = tests.order.at(genes[std::min(i, j)], genes[std::max(i, j)]);
            return pair_change(tests, pair, dispersion, centre).difference();
        });
}

// The numbers of cells at which a sample's sampling variance equals the typical variance between
// donors. A module averages over its genes' noise, but not over its donor's effect.
inline constexpr double pair_saturation_cells = 1000;
inline constexpr double module_saturation_cells = 50;

/// Tests the pairs, and the coherence of `modules`, each of which has sorted genes.
SCENA_DECLARED [[nodiscard]] inline ContrastResult test_correlations(
    const SampleCounts& counts, const Contrast& contrast, const std::vector<Indices>& modules,
    const CompareOptions& options, const Context& context) {
    const SampleRegression regression(contrast, pair_saturation_cells, context);
    const SampleResiduals residuals(counts, contrast, regression, context);
    const Index count = std::ssize(modules);
    MatrixD coherences = MatrixD::Zero(contrast.size(), count);
    const auto watch = [&](Index s, const ResidualProducts& products) {
        parallel_for(context, count, [&](Index m, int) {
            coherences(s, m) = coherence(modules[m], residuals, s, products);
        });
    };
    PairTests tests(pair_differences(residuals, regression, context, watch), residuals, regression,
                    context);
    context.team.all_reduce_sum(coherences.data(), coherences.size());

    ContrastResult result{.contrast = contrast,
                          .degrees_of_freedom = regression.degrees_of_freedom};
    RankedTests ranked = tests.ranked();
    result.outlier_donors =
        find_outlier_donors(tests, ranked, residuals, contrast, regression, context);
    if (!result.outlier_donors.empty()) {
        ranked = RankedTests();
        tests.bound_variances_by_scatter(context);
        ranked = tests.ranked();
    }
    list_pairs(result, tests, ranked, residuals.dispersion, regression.centre, options, context);
    const auto detailed =
        std::span(result.pairs).first(std::min(options.detailed_pairs, std::ssize(result.pairs)));
    const MatrixD linear =
        compute_sample_correlations(detailed, residuals, contrast.size(), context);
    result.pair_values = tabulate<double>(linear.rows(), linear.cols(), [&](Index s, Index i) {
        return LogScale(residuals.dispersion, detailed[i].a, detailed[i].b)(linear(s, i));
    });
    result.coherence = test_modules(
        coherences,
        tabulate<double>(
            count,
            [&](Index m) { return compute_coherence_error_variance(modules[m], residuals); }),
        SampleRegression(contrast, module_saturation_cells, context));
    rank_modules(result.coherence);
    return result;
}

/// Tests the activity of the first `shared_count` of `modules`. Appends the genes that rise and
/// those that fall as two response modules, if there are any, and tests those too.
SCENA_DECLARED [[nodiscard]] inline std::vector<ModuleChange> test_activities(
    const Pseudobulk& bulk, const Contrast& contrast, const SampleRegression& regression,
    Index shared_count, std::vector<Indices>& modules) {
    MatrixD values(contrast.size(), shared_count);
    for (Index m = 0; m < shared_count; ++m) values.col(m) = compute_activity(modules[m], bulk);
    auto changes = test_modules(values, VectorD::Zero(shared_count), regression);
    const auto means = test_means(bulk, contrast, regression);
    for (const double sign : {1.0, -1.0}) {
        Indices genes = select_response_genes(means, sign);
        if (genes.empty()) continue;
        changes.push_back(test_response(std::ssize(modules), genes, means, bulk, regression));
        modules.push_back(std::move(genes));
    }
    rank_modules(changes);
    return changes;
}

/// True if the sample's genes can show what a typical gene does. A short list of genes, which may
/// all respond, holds little of the depth and cannot.
[[nodiscard]] inline bool has_representative_genes(const Sample& sample) {
    return sample.gene_count() >= 50 &&
           sample.totals().gene_sum.sum() >= 0.25 * sample.totals().depth.sum();
}

inline void require_memory_to_compare(const ComparisonPlan& plan, Index genes,
                                      const Context& context) {
    for (const Contrast& contrast : plan.contrasts) {
        require_memory(context,
                       pair_difference_bytes(genes, 2 + std::ssize(contrast.covariates)) +
                           bytes_of(contrast.size(), 20 * genes + 4 * contrast.size()),
                       concat("comparing ", genes, " genes in ", contrast.size(), " samples"),
                       concat("choose fewer ", setting("genes"), " or raise ", setting("memory")));
    }
}

}  // namespace detail

SCENA_DEFINED Comparison compare(const Sample& sample, const ComparisonDesign& design,
                                 const CompareOptions& options) {
    if (!sample.has_counts()) throw InputError("a comparison models raw counts; give those");
    for (const CellColumn* column : {&design.condition, &design.replicates}) {
        if (column->values.empty() || std::ssize(column->values) == sample.cell_count()) continue;
        throw InputError(in_quotes(column->name), " has ", column->values.size(), " values for ",
                         sample.cell_count(), " cells with counts");
    }
    const Context& context = sample.context();
    ComparisonPlan plan = plan_comparison(design, sample.preprocessing().covariates, context);
    detail::require_memory_to_compare(plan, sample.gene_count(), context);
    Comparison comparison{{}, {}, std::move(plan.too_small), std::move(plan.unlabelled)};
    if (options.module_cells > 0)
        comparison.modules = detail::pooled_modules(sample, plan, options.module_cells);
    std::vector<Indices> modules = comparison.modules;
    for (Indices& genes : modules) sort_indices(genes);

    const Sample molecules = sample.molecules();
    const SampleCounts counts{{molecules.cells(), molecules.totals().nonzeros(), context},
                              sample.gene_count(),
                              tabulate<double>(sample.cell_count(),
                                               [&](Index c) {
                                                   return sample.normalizes_depth()
                                                              ? std::exp(molecules.log_depth()[c])
                                                              : 1;
                                               }),
                              std::move(plan.within_samples)};
    CompareOptions each = options;
    each.min_pairs /= std::ssize(plan.contrasts);
    each.max_pairs = (each.max_pairs + std::ssize(plan.contrasts) - 1) / std::ssize(plan.contrasts);
    std::vector<Covariate> mean_covariates;
    for (const Covariate& covariate : counts.covariates) {
        // A trait of cells is removed from the correlations, but its effect on the means is the
        // result.
        if (covariate.name != design.condition.name)
            mean_covariates.push_back(detail::discretize_covariate(covariate));
    }
    for (const Contrast& contrast : plan.contrasts) {
        ContrastResult& result = comparison.contrasts.emplace_back(
            detail::test_correlations(counts, contrast, modules, each, context));
        if (options.module_cells == 0) continue;
        const SampleRegression regression(contrast, detail::module_saturation_cells, context);
        auto bulk = detail::aggregate_samples(counts, contrast, mean_covariates, context);
        if (sample.normalizes_depth() && detail::has_representative_genes(sample))
            detail::normalize_composition(bulk, contrast, regression);
        result.activity = detail::test_activities(bulk, contrast, regression, std::ssize(modules),
                                                  comparison.modules);
    }
    return comparison;
}

}  // namespace scena::inline SCENA_ABI
