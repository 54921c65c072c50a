#include <algorithm>
#include <utility>

#include "scena/model/posterior_expression.hpp"
#include "scena/workflow/impute.hpp"
#include "scena/workflow/inputs/sampler.hpp"
#include "scena/workflow/pages/impute_page.hpp"

namespace scena::inline SCENA_ABI::workflow {

namespace detail {

inline void require_own_settings(const ImputeSettings& settings) {
    const auto only_for = [&](bool given, const char* name,
                              const std::vector<std::string>& methods) {
        if (!given || std::ranges::count(methods, *settings.method) > 0) return;
        throw SettingError(setting(name), " does not apply to ", *settings.method, ", only to ",
                           format_name_list(methods));
    };
    only_for(settings.rank.has_value(), "rank", {Wedge::name(), Alra::name()});
    only_for(settings.lambda.has_value(), "lambda", {Wedge::name()});
    only_for(settings.rounds.has_value(), "rounds", {Wedge::name()});
    only_for(settings.tolerance.has_value(), "tolerance", {Wedge::name()});
    only_for(settings.factors_only, "factors_only", {"scena", Wedge::name()});
    only_for(settings.slow, "slow", {Saver::name()});
}

[[nodiscard]] inline Wedge chosen_wedge(const ImputeSettings& settings) {
    WedgeOptions options{.rank = settings.rank.value_or(0)};
    options.tolerance = settings.tolerance.value_or(options.tolerance);
    if (settings.rounds) options.max_rounds = options.max_warm_rounds = *settings.rounds;
    if (!settings.lambda) return {options};
    options.lambda = parse_number(*settings.lambda);
    if (normalize_token(*settings.lambda) == "auto" || (options.lambda >= 0 && options.lambda <= 1))
        return {options};
    throw SettingError(setting("lambda"), " takes a number from 0 to 1, or auto, not ",
                       in_quotes(*settings.lambda));
}

/// The methods that hold the counts and dense matrices.
[[nodiscard]] inline Imputation impute_densely(const ImputeSettings& settings, const Cells& counts,
                                               Index nonzeros, Run& run) {
    const Context& context = run.context();
    Imputation imputed;
    for_each_imputer([&](const auto& imputer) {
        if constexpr (requires { imputer.needs; }) {
            if (*settings.method != imputer.name()) return;
            // The imputer would refuse too, but only after all the counts had been loaded for it.
            imputer.needs.require(*settings.method, counts.gene_count(), counts.cell_count(),
                                  context, bytes_of(4, nonzeros));
            const Counts held = collect(counts, context, nonzeros);
            if (*settings.method == Saver::name()) {
                SaverFit fit = Saver{{.fast = !settings.slow}}.fit(held, context);
                run.result.matrices["standard_error"] = {std::move(fit.standard_error)};
                imputed = {std::move(fit.estimate), fit.scale};
            } else if (settings.rank) {
                imputed = Alra{{.rank = *settings.rank}}.impute(held, context);
            } else {
                imputed = imputer.impute(held, context);
            }
        }
    });
    return imputed;
}

/// W and H, where a method has them.
using Factors = std::optional<std::pair<Matrix, Matrix>>;

/// The default method. A cell without counts gets each gene's mean.
[[nodiscard]] inline Imputation impute_by_model(ImputeSettings& settings, const Sampler& sampler,
                                                const Indices& genes, Factors& factors, Run& run) {
    const Index cells = sampler.counts().cell_count();
    Sample sample = sampler.sample(genes, run.context());
    const double fitting = posterior_factors_bytes(sample.gene_count(), cells, sample.context());
    require_memory(sample.context(), fitting,
                   concat("imputing ", genes.size(), " genes in ", cells, " cells"),
                   "raise " + setting("memory"));
    const Indices kept = sampler.kept_cells();
    const double dense = bytes_of(sample.gene_count(), cells) * (std::ssize(kept) < cells ? 2 : 1);
    if (!settings.factors_only && fitting + dense > memory_budget(sample.context())) {
        settings.factors_only = true;
        run.context().note("the imputed values would take ", format_size(dense),
                           ", so only their factors W and H are kept");
    }
    PosteriorFactors fit = fit_posterior_factors(sample);
    const auto with_empty_cells = [&](Matrix values, const Vector& filler) {
        if (std::ssize(kept) == cells) return values;
        Matrix all = filler.replicate(1, cells);
        all(Eigen::indexing::all, kept) = values;
        return all;
    };
    Imputation imputed{{}, {.total = std::max(fit.depth, 1.0)}, fit.genes.cols(), 0, fit.converged};
    if (!settings.factors_only)
        imputed.values = with_empty_cells(posterior_expression(fit, sample), fit.genes.col(0));
    run.result.matrices["dispersion"] = {fit.dispersion};
    factors.emplace(std::move(fit.genes),
                    with_empty_cells(std::move(fit.cells), Vector::Unit(imputed.rank, 0)));
    return imputed;
}

}  // namespace detail

SCENA_DEFINED Result impute(ImputeSettings settings, const Context& context) {
    Run run("impute", settings, context);
    Result& result = run.result;
    if (!settings.method)
        settings.method = settings.rank || settings.lambda || settings.rounds || settings.tolerance
                              ? Wedge::name()
                              : "scena";
    detail::require_own_settings(settings);
    const Wedge wedge = detail::chosen_wedge(settings);
    const SampleOptions requested = settings.genes.options();
    const Sampler sampler(open_input(settings.counts, run.context()), {}, run.context());
    const Cells& all = sampler.counts();
    const Indices genes = !settings.genes.given() ? all_indices(all.gene_count())
                                                  : sampler.choose(requested, {}, run.context());
    sampler.list_dropped_genes(result, genes, settings.genes.reason());
    sampler.input().attach(result, genes, all_indices(all.cell_count()));
    const Cells& counts = *result.counts;
    const Totals totals = std::ssize(genes) == all.gene_count()
                              ? sampler.totals()
                              : count_totals(counts, run.context());
    result.names = {{"genes", counts.genes().names()}, {"cells", counts.cells()}};
    result.summary.update({{"input", sampler.input().name},
                           {"method", *settings.method},
                           {"genes", counts.gene_count()},
                           {"cells", counts.cell_count()}});
    run.count_memory_held();

    ImputeResult computed{sampler.input().name, *settings.method};
    Imputation& imputed = computed.imputed;
    detail::Factors& factors = computed.factors;
    if (settings.method == "scena") {
        imputed = detail::impute_by_model(settings, sampler, genes, factors, run);
    } else if (*settings.method == Wedge::name()) {
        if (!settings.factors_only) {
            // What the fit frees need not return to the system before the product is made.
            run.expect_memory(
                wedge.peak_bytes(counts.gene_count(), counts.cell_count(), totals.nonzeros()));
            Wedge::require_product_memory(counts, run.context());
            run.expect_memory(bytes_of(counts.gene_count(), counts.cell_count()));
        }
        WedgeFit fit = wedge.fit(counts, run.context());
        computed.lambda = fit.lambda;
        result.summary.update({{"lambda", fit.lambda}, {"objective", fit.objective}});
        imputed = {settings.factors_only
                       ? Matrix()
                       : product(fit.gene_factors, fit.cell_factors, run.context()),
                   Wedge::scale, fit.gene_factors.cols(), fit.rounds, fit.converged};
        factors.emplace(std::move(fit.gene_factors), std::move(fit.cell_factors));
    } else {
        imputed = detail::impute_densely(settings, counts, totals.nonzeros(), run);
    }

    if (!imputed.converged && imputed.iterations > 0) {
        run.context().note(
            *settings.method, " stopped at its limit of ", imputed.iterations,
            " rounds, while still improving slowly",
            *settings.method == Wedge::name() ? "; " + setting("rounds") + " allows more" : "");
    }
    result.summary.update({{"scale", imputed.scale.describe()}, {"converged", imputed.converged}});
    if (imputed.rank > 0) result.summary["rank"] = imputed.rank;
    if (imputed.iterations > 0) result.summary["iterations"] = imputed.iterations;
    result.page =
        impute_page(run, computed, make_preview(computed, counts, run.context()), counts, totals);
    if (!settings.factors_only) result.matrices["imputed"] = {std::move(imputed.values), "X"};
    if (factors) {
        result.matrices["W"] = {std::move(factors->first), "varm/" + *settings.method};
        result.matrices["H"] = {std::move(factors->second), "obsm/X_" + *settings.method, true};
    }
    return run.finish();
}

}  // namespace scena::inline SCENA_ABI::workflow
