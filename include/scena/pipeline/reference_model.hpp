#pragma once

#include "scena/model/gene_prior.hpp"
#include "scena/priors/expression.hpp"

namespace scena::inline SCENA_ABI {

/// The default model of other cells, on the genes of `sample` that they have. Values that are not
/// counts give their plain correlations.
SCENA_DECLARED [[nodiscard]] GenePrior fit_reference(const SingleCell& reference,
                                                     const Sample& sample);

SCENA_DECLARED [[nodiscard]] double reference_bytes(const SingleCell& reference, Index genes,
                                                    const Context& context);

/// The same as a member of a stack of your own, which may take weight from the sample's model.
class ReferenceModel {
public:
    explicit ReferenceModel(SingleCell reference) : reference_(std::move(reference)) {}

    SCENA_DECLARED [[nodiscard]] Estimates fit(Sample& sample) const;

    [[nodiscard]] double peak_bytes(Index genes, Index /*cells*/, const Context& context) const {
        return reference_bytes(reference_, genes, context);
    }

private:
    SingleCell reference_;
};

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/pipeline/reference_model.ipp"
#endif
