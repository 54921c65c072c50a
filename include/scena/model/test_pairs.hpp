#pragma once

#include "scena/model/edge_list.hpp"
#include "scena/model/latent_model.hpp"

namespace scena::inline SCENA_ABI {

/// The pairs of genes that are dependent beyond depth and covariates, with the model's estimates
/// and intervals. `z` and `p` come from the observed counts alone; priors only weight the FDR.
SCENA_DECLARED [[nodiscard]] EdgeList test_pairs(const LatentModel& model,
                                                 const EdgeOptions& options = {},
                                                 const ModelOptions& model_options = {},
                                                 const Context& context = {});

namespace detail {

/// The largest correlations are those among the hubs of the largest factor. Up to a constant, the
/// partial correlations of R + ρ I are R with each factor of eigenvalue d scaled by ρ / (ρ + d),
/// which for the loadings is L (I + Lᵀ L / ρ)^(-½).
SCENA_DECLARED [[nodiscard]] Matrix partial_loadings(const Matrix& loadings, double ridge,
                                                     const Context& context);

}  // namespace detail

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/model/test_pairs.ipp"
#endif
