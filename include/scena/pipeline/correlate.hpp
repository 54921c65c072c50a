#pragma once

#include "scena/model/edge_list.hpp"
#include "scena/pipeline/fit.hpp"
#include "scena/pipeline/prepare.hpp"
#include "scena/pipeline/priors.hpp"

namespace scena::inline SCENA_ABI {

struct CorrelateOptions {
    SampleOptions sample = {};
    Priors priors = {};
};

/// The default estimate: the correlations of the log expression behind the counts. It is a valid
/// correlation matrix by construction.
SCENA_DECLARED [[nodiscard]] Fit correlate(const Cells& counts, const CorrelateOptions& options,
                                           const Context& context = {});

/// The same with default options. A program that calls only this compiles no prior.
SCENA_DECLARED [[nodiscard]] Fit correlate(const Cells& counts);

/// An estimate with its edges.
struct TestedFit : Fit {
    EdgeList edges;
};

/// The default estimate of a sample and its edges, from one fit of the model.
SCENA_DECLARED [[nodiscard]] TestedFit correlate_and_test(Sample& sample, const Priors& priors = {},
                                                          const EdgeOptions& options = {});

/// The most memory that `correlate_and_test` holds at once without priors, beside the counts.
SCENA_DECLARED [[nodiscard]] double correlate_bytes(Index genes, Index cells, Index max_edges,
                                                    const Context& context);

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/pipeline/correlate.ipp"
#endif
