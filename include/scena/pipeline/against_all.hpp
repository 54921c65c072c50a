#pragma once

#include "scena/model/edge_list.hpp"
#include "scena/pipeline/named_pipeline.hpp"

namespace scena::inline SCENA_ABI {

struct ListFit {
    /// Listed genes x all genes.
    Matrix correlation;
    /// `a` is a listed gene. The FDR is over the pairs with one, by Benjamini and Hochberg.
    EdgeList edges;
};

/// The correlations of the `listed` genes of a sample, in increasing order, with all of its genes.
/// The others are dealt by their means into blocks of at least 1,000, and each block is estimated
/// together with the list. So time is in proportion to the genes, and no genes x genes matrix is
/// held.
SCENA_DECLARED [[nodiscard]] ListFit correlate_against_all(const Sample& sample,
                                                           const Indices& listed,
                                                           const NamedPipeline& pipeline,
                                                           const EdgeOptions& options = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/pipeline/against_all.ipp"
#endif
