#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "scena/model/sample.hpp"
#include "scena/pipeline/sample_options.hpp"

namespace scena::inline SCENA_ABI {

/// Positions of the named genes, increasing. A note names those that are not there.
SCENA_DECLARED [[nodiscard]] Indices listed_genes(const std::vector<std::string>& names,
                                                  const GeneIndex& genes,
                                                  const Context& context = {});

/// Positions of the genes that `options` asks for, increasing.
SCENA_DECLARED [[nodiscard]] Indices choose_genes(const GeneIndex& genes, const Totals& totals,
                                                  const SampleOptions& options,
                                                  const Context& context = {});

/// The cells that a sample keeps: those with counts. Where the genes are few, a cell that has none
/// of them is as informative as any other, and is kept if `options.sizes` gives it a depth.
SCENA_DECLARED [[nodiscard]] Indices select_counted_cells(const Totals& totals,
                                                          const SampleOptions& options);

/// The sample of these genes, without empty cells. `totals` are those of `counts`.
SCENA_DECLARED [[nodiscard]] Sample make_sample(const Cells& counts, Totals totals,
                                                const Indices& genes, const SampleOptions& options,
                                                const Context& context);

/// Screens the counts, chooses the genes and sums the depth over all of them. The sample may refer
/// to `counts`, which must outlive it.
SCENA_DECLARED [[nodiscard]] Sample prepare_sample(const Cells& counts,
                                                   const SampleOptions& options = {},
                                                   const Context& context = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/pipeline/gene_choice.ipp"
#include "scena/pipeline/prepare.ipp"
#endif
