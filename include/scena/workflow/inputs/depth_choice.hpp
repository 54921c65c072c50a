#pragma once

#include <string>

#include "scena/pipeline/prepare.hpp"
#include "scena/workflow/inputs/opened_counts.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// Gives `options` the sizes of the column that `depth` names, if it is neither robust nor total.
/// Otherwise it looks for the cells' full depth, which a file that was cut to some of its genes
/// keeps in `raw` or in a column. Returns where the depth comes from, as a phrase.
SCENA_DECLARED [[nodiscard]] std::string choose_depth(const std::string& depth,
                                                      const OpenedCounts& input,
                                                      const Totals& totals, SampleOptions& options,
                                                      const Context& context);

}  // namespace scena::inline SCENA_ABI::workflow

#if !SCENA_COMPILED
#include "scena/workflow/inputs/depth_choice.ipp"
#endif
