#pragma once

#include <string>
#include <vector>

#include "scena/pipeline/sample_options.hpp"

/// Checks that a matrix holds the raw counts of distinct cells.

namespace scena::inline SCENA_ABI {

/// What the values plainly are. Expected counts from RSEM or salmon pass as counts: they are
/// fractional, but large and of uneven depth.
SCENA_DECLARED [[nodiscard]] Values kind_of_values(const Totals& totals);

/// Throws if all values are logarithms, TPM or CPM.
SCENA_DECLARED void require_plausible_counts(const Totals& totals);

/// Throws if the counts have lost what the model needs: some cells are logarithms or binary, the
/// counts were corrected for depth or smoothed, or there are too few genes to give a depth.
SCENA_DECLARED void require_raw_counts(const Cells& counts, const Totals& totals,
                                       const SampleOptions& options, const Context& context);

struct ExcludedCell {
    Index index;
    std::string reason;
};

/// Finds empty droplets and repeated cells, and notes them. If there are any, `counts` is replaced
/// by a source in which they have no counts, and `totals` by its totals.
SCENA_DECLARED std::vector<ExcludedCell> exclude_non_cells(Cells& counts, Totals& totals,
                                                           SampleOptions& options,
                                                           const Context& context);

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/pipeline/screening.ipp"
#endif
