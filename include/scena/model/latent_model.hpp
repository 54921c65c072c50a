#pragma once

#include <memory>

#include "scena/model/latent/model_terms.hpp"

/// The default model is a value: it is fitted, read by `test_pairs`, and at last moved into
/// `to_correlation_matrix`.

namespace scena::inline SCENA_ABI {

SCENA_DECLARED [[nodiscard]] LatentModel fit_latent_model(const Sample& sample,
                                                          const GenePriors& priors = {});

/// R with a unit diagonal. The memory of C is released strip by strip as the matrix is written, so
/// the peak is that of the matrix alone.
SCENA_DECLARED [[nodiscard]] Matrix to_correlation_matrix(LatentModel&& model,
                                                          const Context& context = {});

/// R as an estimate, which shares the ownership of the model.
[[nodiscard]] inline SingleEstimate make_model_estimate(
    const std::shared_ptr<const LatentModel>& model) {
    return {.name = "model",
            .fill = [model](Tile tile, MatrixSpan values) { model->fill(tile, values); },
            .diagonal = model->compute_diagonal(),
            .model_weight = 1,
            .converged = model->converged};
}

/// The most memory that fitting and holding a model take.
SCENA_DECLARED [[nodiscard]] double latent_model_bytes(Index genes, Index cells,
                                                       const Context& context);

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/model/latent_model.ipp"
#endif
