#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <string>
#include <vector>

#include "scena/analysis/ward.hpp"
#include "scena/core/statistics.hpp"
#include "scena/data/gene_matrix.hpp"
#include "scena/report/axes.hpp"

namespace scena::inline SCENA_ABI {

inline constexpr Index max_heatmap_names = 100;

/// A range of rows and the same columns, which is outlined and labelled.
struct HeatmapBlock {
    std::string name;
    Index size = 0;
};

struct HeatmapOptions {
    /// Up to `max_heatmap_names` are written beside the map; a page shows any on hovering.
    std::vector<std::string> rows = {};
    std::vector<std::string> columns = {};
    std::string row_title = {};
    std::string column_title = {};
    /// The title and range of the colour scale. A range below zero runs from blue through white to
    /// red.
    Axis scale = {};
    std::vector<HeatmapBlock> blocks = {};
};

/// Draws `values`, which must not be empty. It is drawn with paths, since programs differ in
/// whether they show an embedded image and in how they smooth it.
SCENA_DECLARED [[nodiscard]] Svg heatmap(const Matrix& values, const HeatmapOptions& options);

/// Orders the columns of `points` so that similar ones are adjacent: the leaf order of Ward's tree.
SCENA_DECLARED [[nodiscard]] Indices clustered_order(const Matrix& points);

/// The `max_count` genes with the strongest partners, in clustered order. Ranking by all their
/// correlations would show the largest module alone.
SCENA_DECLARED [[nodiscard]] Indices heatmap_genes(const Matrix& correlation, Index max_count = 80);

/// The correlations among `genes`. The colours run to `limit`, or else to the strongest of them.
SCENA_DECLARED [[nodiscard]] Svg correlation_heatmap(const GeneMatrix& correlation,
                                                     const Indices& genes, double limit = 0,
                                                     const std::vector<HeatmapBlock>& blocks = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/report/heatmap.ipp"
#endif
