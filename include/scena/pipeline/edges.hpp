#pragma once

#include "scena/data/gene_matrix.hpp"
#include "scena/model/edge_list.hpp"
#include "scena/model/sample.hpp"

/// The edges of an estimate by any method. For the default method, `correlate_and_test` is quicker.

namespace scena::inline SCENA_ABI {

/// The memory of `find_edges`, with the correlation matrix.
SCENA_DECLARED [[nodiscard]] double edge_bytes(Index genes, Index cells, const EdgeOptions& options,
                                               const Context& context);

/// Fits the default model to the sample, without priors, and lists its edges.
SCENA_DECLARED [[nodiscard]] EdgeList test_pairs(const Sample& sample,
                                                 const EdgeOptions& options = {});

/// Gives each edge its entry of `correlation`. The intervals stay those of the default model.
SCENA_DECLARED void set_correlations(EdgeList& list, const Matrix& correlation,
                                     const Context& context = {});

/// Calls `test_pairs`, then `set_correlations`.
SCENA_DECLARED [[nodiscard]] EdgeList find_edges(const Sample& sample,
                                                 const GeneMatrix& correlation,
                                                 const EdgeOptions& options = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/pipeline/edges.ipp"
#endif
