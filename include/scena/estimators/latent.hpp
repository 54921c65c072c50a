#pragma once

#include <algorithm>
#include <utility>

#include "scena/model/single_estimate.hpp"

/// The default model as members of a stack of your own. Each is positive semidefinite, so that any
/// sum of them with non-negative weights is.

namespace scena::inline SCENA_ABI {

/// L Lᵀ: what many genes share.
struct LatentFactors {
    SCENA_DECLARED [[nodiscard]] static Estimates fit(Sample& sample);

    SCENA_DECLARED [[nodiscard]] static double peak_bytes(Index genes, Index cells,
                                                          const Context& context);
};

/// What the dense factors leave: the sparse factors, and the residual of all pairs.
struct LatentResidual {
    SCENA_DECLARED [[nodiscard]] static Estimates fit(Sample& sample);
};

/// Knowledge of which genes belong together.
template <class P>
concept Prior = requires(const P& prior, const Sample& sample) {
    { prior.kernel(sample) } -> std::same_as<SingleEstimate>;
    { prior.kernel_bytes(Index{}) } -> std::convertible_to<double>;
};

/// The root of the share of each gene's variance that the counts leave unknown.
SCENA_DECLARED [[nodiscard]] Vector unknown_spread(const Sample& sample);

/// A prior (`Kegg`, `StringDb`, ...) as a member: its semidefinite form, on the share of each
/// gene's variance that the counts leave unknown.
template <class P>
class PriorKernel {
    static_assert(
        Prior<P>,
        "a prior needs the const members `scena::SingleEstimate kernel(const scena::Sample&)`, "
        "which sets a `diagonal`, and `double kernel_bytes(scena::Index genes)`; deriving from "
        "scena::Auxiliary gives the first");

public:
    explicit PriorKernel(P prior) : prior_(std::move(prior)) {}

    [[nodiscard]] Estimates fit(Sample& sample) const {
        const Vector unknown = unknown_spread(sample);
        return {scaled_estimate(prior_.kernel(sample), unknown)};
    }

    [[nodiscard]] double peak_bytes(Index genes, Index /*cells*/,
                                    const Context& /*context*/) const {
        return prior_.kernel_bytes(genes);
    }

private:
    P prior_;
};

/// The latent correlation with counting noise taken out and nothing shrunk: very noisy, but right
/// on average. `SplitRidge` takes it from held-out cells as its target.
struct UnshrunkLatent {
    SCENA_DECLARED [[nodiscard]] static Estimates fit(const Sample& sample);
};

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/estimators/latent.ipp"
#endif
