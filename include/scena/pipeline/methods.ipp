#include <utility>

#include "scena/estimators/cscore.hpp"
#include "scena/estimators/imputed.hpp"
#include "scena/estimators/lounici.hpp"
#include "scena/estimators/shrinkage.hpp"
#include "scena/estimators/skeptical.hpp"
#include "scena/imputers/imputers.hpp"
#include "scena/pipeline/edges.hpp"
#include "scena/pipeline/methods.hpp"
#include "scena/pipeline/ridge.hpp"
#include "scena/projections/clip.hpp"
#include "scena/projections/nearest.hpp"
#include "scena/stackers/average.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// An imputer with its default options, so that its type names its estimate in a sample's cache.
template <class I>
struct DefaultImputed {
    bool shared = false;

    [[nodiscard]] Estimates fit(Sample& sample) const {
        const auto impute = [&] { return Imputed{I{}}.fit(sample); };
        return shared ? *sample.persistent_cache().get(impute) : impute();
    }

    [[nodiscard]] static double peak_bytes(Index genes, Index cells, const Context& context) {
        return Imputed<I>::peak_bytes(genes, cells, context);
    }
};

}  // namespace detail

SCENA_DEFINED EstimatorList paper_members(const MethodOptions& options) {
    EstimatorList auxiliary;
    options.priors.for_each([&](const auto& prior) { auxiliary.add(prior); });
    EstimatorList members;
    members.add(Blind{})
        .add(auxiliary)
        .add(Skeptical{SimpleReplacement{}, auxiliary})
        .add(Skeptical{SignalToNoise{}, auxiliary});
    members.add(Lounici{}).add(Shrinkage{});
    if (options.values == Values::counts) {
        const bool shared = options.share_imputations;
        members.add(detail::DefaultImputed<Saver>{shared})
            .add(detail::DefaultImputed<DrImpute>{shared})
            .add(detail::DefaultImputed<ScRmd>{shared})
            .add(detail::DefaultImputed<Prime>{shared});
    }
    return members;
}

namespace detail {

SCENA_DECLARED [[nodiscard]] inline ProjectionChoice named_projection(const std::string& name) {
    for (const auto& choice :
         {ProjectionChoice(NoProjection{}), ProjectionChoice(ClipEigenvalues{}),
          ProjectionChoice(NearestCorrelation{})}) {
        if (choice.name() == name) return choice;
    }
    throw InputError("there is no projection '", name, "'; choose nearest, clip or none");
}

/// The methods that are one estimate.
SCENA_DECLARED [[nodiscard]] inline std::vector<std::pair<std::string, EstimatorList>>
single_methods(bool share_imputations = false) {
    const auto only = [](const auto& estimator) { return EstimatorList{}.add(estimator); };
    std::vector<std::pair<std::string, EstimatorList>> methods{{"pearson", only(Blind{})},
                                                               {"pairwise", only(Pairwise{})},
                                                               {"shrink", only(Shrinkage{})},
                                                               {"lounici", only(Lounici{})},
                                                               {"cscore", only(CsCore{})}};
    for_each_imputer([&]<class I>(const I& imputer) {
        methods.emplace_back(imputer.name(), only(DefaultImputed<I>{share_imputations}));
    });
    return methods;
}

}  // namespace detail

SCENA_DEFINED std::vector<std::string> method_names() {
    std::vector<std::string> names{"scena", "paper-ridge", "paper-average"};
    for (const auto& method : detail::single_methods()) names.push_back(method.first);
    return names;
}

SCENA_DEFINED NamedPipeline named_pipeline(const std::string& method,
                                           const MethodOptions& options) {
    const auto projection =
        detail::named_projection(options.projection.value_or(default_projection(method)));
    if (method == "scena") return default_pipeline(options.priors, projection);
    if (method == "paper-ridge")
        return {paper_members(options), Ridge{{.link = options.link}}, projection};
    if (method == "paper-average") return {paper_members(options), Average{}, projection};
    for (const auto& [name, estimator] : detail::single_methods(options.share_imputations)) {
        if (name == method) return {estimator, Average{}, projection};
    }
    throw InputError("there is no method '", method, "'; choose one of ",
                     format_name_list(method_names(), method_names().size()));
}

SCENA_DEFINED TestedFit run_method(const std::string& method, Sample& sample,
                                   const MethodOptions& options, const EdgeOptions& edges) {
    // The default model gives both results, and needs no projection.
    if (method == "scena" && options.projection.value_or("none") == "none")
        return correlate_and_test(sample, options.priors, edges);
    const NamedPipeline pipeline = named_pipeline(method, options);
    fit_into_memory(sample, [&](Index genes, const Context& context) {
        return std::max(pipeline.peak_bytes(genes, sample.cell_count(), context),
                        edge_bytes(genes, sample.cell_count(), edges, context));
    });
    TestedFit fit{pipeline.run(sample), {}};
    fit.edges = find_edges(sample, fit.correlation, edges);
    return fit;
}

}  // namespace scena::inline SCENA_ABI
