#pragma once

#include <optional>
#include <vector>

#include "scena/model/edge_list.hpp"
#include "scena/workflow/inputs/earlier_estimate.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// The edges that an estimate lists at an FDR of 5% between any of `genes`; if `endpoints` is not
/// empty, only those of these genes. No value for a bare matrix, or if `max_edges` was 0. The
/// memory budget must hold the edges, graphs of them, and a matrix of `genes`.
SCENA_DECLARED [[nodiscard]] std::optional<EdgeList> listed_edges(const EstimateInput& input,
                                                                  const GeneIndex& genes,
                                                                  const Context& context = {},
                                                                  const Indices& endpoints = {});

}  // namespace scena::inline SCENA_ABI::workflow

#if !SCENA_COMPILED
#include "scena/workflow/inputs/listed_edges.ipp"
#endif
