#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "scena/imputers/imputer.hpp"
#include "scena/linalg/kmeans.hpp"
#include "scena/linalg/partial_svd.hpp"

/// DrImpute (Gong et al. 2018): on ln(1 + x), a zero becomes its gene's mean over the cell's
/// cluster, averaged over clusterings by two distances and several numbers of clusters.

namespace scena::inline SCENA_ABI {

struct DrImputeOptions {
    Index min_clusters = 10;
    Index max_clusters = 15;
    /// The number of k-means++ starts. The original uses 1,000 uniformly random starts.
    Index starts = 100;
};

struct DrImpute {
    DrImputeOptions options = {};

    static constexpr Scale scale{};
    static constexpr DenseNeeds needs{.genes_by_cells = 3, .cells_by_cells = 2};

    [[nodiscard]] static std::string name() { return "drimpute"; }

    SCENA_DECLARED [[nodiscard]] Imputation impute(const Counts& counts,
                                                   const Context& context = {}) const;
};

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/imputers/drimpute.ipp"
#endif
