#include "scena/model/latent_model.hpp"
#include "scena/pipeline/named_pipeline.hpp"
#include "scena/pipeline/split_ridge.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// The default model, with its priors, as one member.
struct ModelEstimator {
    Priors priors;

    SCENA_DECLARED [[nodiscard]] Estimates fit(Sample& sample) const {
        return {make_model_estimate(std::make_shared<const LatentModel>(
            fit_latent_model(sample, priors.evaluate(sample))))};
    }

    SCENA_DECLARED [[nodiscard]] double peak_bytes(Index genes, Index cells,
                                                   const Context& context) const {
        return latent_model_bytes(genes, cells, context) + priors.peak_bytes(genes, context);
    }
};

}  // namespace detail

SCENA_DEFINED NamedPipeline default_pipeline(const Priors& priors,
                                             const ProjectionChoice& projection) {
    return {EstimatorList{}.add(detail::ModelEstimator{priors}), SplitRidge{}, projection};
}

}  // namespace scena::inline SCENA_ABI
