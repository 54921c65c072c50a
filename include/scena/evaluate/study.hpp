#pragma once

#include <utility>
#include <vector>

#include "scena/evaluate/study_design.hpp"

namespace scena::inline SCENA_ABI {

/// The SCENA paper's simulation: takes the best-measured part of the counts as the truth,
/// downsamples it again and again, and scores each method's estimate. `labels` has a type for each
/// cell, negative where unknown, or is empty.
SCENA_DECLARED [[nodiscard]] Study evaluate(const Cells& counts, const Indices& labels,
                                            const std::vector<StudyMethod>& methods,
                                            const StudyOptions& options = {},
                                            const Context& context = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/evaluate/study.ipp"
#endif
