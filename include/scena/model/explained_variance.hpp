#pragma once

#include <algorithm>

#include "scena/data/cell_table.hpp"
#include "scena/model/sample.hpp"

namespace scena::inline SCENA_ABI {

/// The share of the genes' variance, beyond counting noise and the covariates, that lies between
/// groups of cells: Σ (η² - its value by chance) / Σ reliability. `labels` are the sample's cells'.
SCENA_DECLARED [[nodiscard]] double explained_variance(const Sample& sample, const Labels& labels);

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/model/explained_variance.ipp"
#endif
