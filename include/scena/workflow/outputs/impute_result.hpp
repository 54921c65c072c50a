#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "scena/data/subset.hpp"
#include "scena/imputers/imputer.hpp"
#include "scena/report/heatmap.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// What `impute` computed.
struct ImputeResult {
    std::string input_name;
    std::string method;
    /// Its `values` are empty if only `factors` were requested.
    Imputation imputed = {};
    /// W and H, if the method has them.
    std::optional<std::pair<Matrix, Matrix>> factors = {};
    /// WEDGE's weight of zeros.
    std::optional<double> lambda = {};
};

/// The most variable genes in a sample of the cells, on a log scale and in clustered order.
struct ImputePreview {
    std::vector<std::string> genes;
    std::vector<std::string> cells;
    Matrix observed;
    Matrix imputed;
    Scale scale;
};

[[nodiscard]] inline ImputePreview make_preview(const ImputeResult& result, const Cells& counts,
                                                const Context& context) {
    constexpr Index max_gene_count = 50;
    constexpr Index max_cell_count = 300;
    const Indices sampled =
        sample_indices(counts.cell_count(), max_cell_count, Random(1, "cells of the report"));
    const auto select_columns = [&](const Matrix& matrix) -> Matrix {
        return matrix(all_indices(matrix.rows()), sampled);
    };
    Matrix values =
        result.factors && result.imputed.values.size() == 0
            ? product(result.factors->first, select_columns(result.factors->second), context)
            : select_columns(result.imputed.values);
    Scale scale = result.imputed.scale;
    if (!std::exchange(scale.log, true)) {
        for (float& value : std::span(values.data(), values.size()))
            value = std::log1p(std::max(value, 0.0F));
    }
    std::vector<double> variances(values.rows());
    for (Index g = 0; g < values.rows(); ++g) {
        double sum = 0;
        for (Index c = 0; c < values.cols(); ++c) {
            sum += values(g, c);
            variances[g] += values(g, c) * values(g, c);
        }
        variances[g] -= sum * sum / static_cast<double>(values.cols());
    }
    Indices genes = largest_positions(variances, max_gene_count);
    const Indices cells = clustered_order(values(genes, all_indices(values.cols())));
    genes = gather(genes, clustered_order(values(genes, cells).transpose()));
    const Counts observed = collect(select_cells(counts, sampled), context);
    return {gather(observed.genes().names(), genes), gather(observed.cells(), cells),
            dense_on_scale(observed, scale)(genes, cells), values(genes, cells), scale};
}

}  // namespace scena::inline SCENA_ABI::workflow
