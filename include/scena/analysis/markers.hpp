#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "scena/model/sample.hpp"

namespace scena::inline SCENA_ABI {

/// A gene that is higher in one cluster than in the rest. There is no p-value: the clusters were
/// made from the same counts.
struct Marker {
    Index cluster;
    Index gene;
    /// The difference of mean log values, over their pooled standard deviation (Cohen's d).
    float effect;
    /// The shares of the cells that count the gene, in the cluster and outside it.
    float detected_inside;
    float detected_outside;
};

/// For each cluster, at most `max_count` genes, by decreasing effect times the gap in detection,
/// which puts genes that are off elsewhere before ribosomal ones.
SCENA_DECLARED [[nodiscard]] std::vector<Marker> find_markers(const Sample& sample,
                                                              const Indices& clusters,
                                                              Index max_count = 25);

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/analysis/markers.ipp"
#endif
