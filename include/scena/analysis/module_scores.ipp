#include <algorithm>
#include <cmath>
#include <functional>

#include "scena/analysis/module_scores.hpp"
#include "scena/linalg/products.hpp"
#include "scena/linalg/symmetric.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// For each cell, the factor that scales its counts to the total `depth`.
[[nodiscard]] inline VectorD compute_depth_factors(const Sample& sample, double depth) {
    const VectorD totals = sample.preprocessing().plain_depth(sample.totals());
    return tabulate<double>(totals.size(), [&](Index c) {
        return sample.normalizes_depth() && totals[c] > 0 ? depth / totals[c] : 1;
    });
}

}  // namespace detail

SCENA_DEFINED GeneScales fit_gene_scales(const Sample& sample) {
    const double depth = median(sample.preprocessing().plain_depth(sample.totals()));
    const VectorD factors = detail::compute_depth_factors(sample, depth);
    const auto add = [&](const SparseCells& chunk, Range cells, MatrixD& sums) {
        for (Index c = 0; c < cells.size; ++c) {
            for (auto k = chunk.offsets[c]; k < chunk.offsets[c + 1]; ++k) {
                const double value = chunk.values[k] * factors[cells.first + c];
                sums(0, chunk.genes[k]) += value;
                sums(1, chunk.genes[k]) += value * value;
            }
        }
    };
    const auto cells = static_cast<double>(sample.cell_count());
    const MatrixD means = sum_over_cells(sample.cells(), sample.context(), "gene moments", 2,
                                         sample.gene_count(), add) /
                          cells;
    const auto scale = [&](Index g) {
        const double variance = means(1, g) - squared(means(0, g));
        return variance > 1e-9 * means(1, g) ? std::sqrt(variance * cells / (cells - 1)) : 0;
    };
    return {means.row(0), tabulate<double>(sample.gene_count(), scale), depth};
}

SCENA_DEFINED Matrix score_cells(const Sample& sample, const GeneScales& scales,
                                 const std::vector<std::vector<WeightedGene>>& modules) {
    const Index count = std::ssize(modules);
    require_memory(sample.context(), 2 * bytes_of(sample.cell_count(), count), "the cells' scores",
                   "score fewer sets");
    std::vector<std::vector<std::pair<Index, float>>> uses(sample.gene_count());
    Vector offset = Vector::Zero(count);
    for (Index m = 0; m < count; ++m) {
        double total_squares = 0;
        double present_squares = 0;
        for (const auto [g, weight] : modules[m]) {
            total_squares += squared(weight);
            if (g != absent && scales.scale[g] > 0) present_squares += squared(weight);
        }
        if (present_squares == 0) offset[m] = NAN;
        for (const auto [g, weight] : modules[m]) {
            if (g == absent || scales.scale[g] <= 0) continue;
            const double slope = weight * total_squares / present_squares / scales.scale[g];
            uses[g].emplace_back(m, static_cast<float>(slope));
            offset[m] -= static_cast<float>(slope * scales.centre[g]);
        }
    }
    const VectorD factors = detail::compute_depth_factors(sample, scales.depth);
    Matrix scores(sample.cell_count(), count);
    for_each_chunk(sample.cells(), sample.context(), "scores",
                   [&](const SparseCells& chunk, Range cells, int) {
                       for (Index c = 0; c < cells.size; ++c) {
                           Vector sums = Vector::Zero(count);
                           for (auto k = chunk.offsets[c]; k < chunk.offsets[c + 1]; ++k) {
                               for (const auto& [m, slope] : uses[chunk.genes[k]])
                                   sums[m] += slope * chunk.values[k];
                           }
                           scores.row(cells.first + c) =
                               static_cast<float>(factors[cells.first + c]) * sums + offset;
                       }
                   });
    return scores;
}

SCENA_DEFINED void fit_scores_jointly(Matrix& scores,
                                      const std::vector<std::vector<WeightedGene>>& modules,
                                      Index gene_count, const Context& context) {
    // Bounds the noise gain where two modules have nearly the same weights.
    constexpr float min_eigenvalue = 0.1F;
    const Indices used =
        indices_where(scores.cols(), [&](Index m) { return scores.col(m).allFinite(); });
    if (used.empty()) return;
    Matrix weights = Matrix::Zero(gene_count, std::ssize(used));
    for (Index k = 0; k < weights.cols(); ++k) {
        for (const auto [g, weight] : modules[used[k]]) {
            if (g != absent) weights(g, k) += static_cast<float>(weight);
        }
    }
    // Below 1 where genes are absent, for which `score_cells` has compensated each module alone.
    const Vector lengths = weights.colwise().norm().cwiseMax(1e-10F);
    weights.array().rowwise() /= lengths.transpose().array();
    const auto spectrum = symmetric_eigen(product(weights.transpose(), weights, context), context);
    const Matrix scaled =
        spectrum.vectors * spectrum.values.cwiseMax(min_eigenvalue).cwiseInverse().asDiagonal();
    const Matrix inverse = lengths.asDiagonal() *
                           product(scaled, spectrum.vectors.transpose(), context) *
                           lengths.cwiseInverse().asDiagonal();
    parallel_ranges(context, scores.rows(), 1024, [&](Range cells, int) {
        const auto rows = Eigen::seqN(cells.first, cells.size);
        scores(rows, used) = product(Matrix(scores(rows, used)), inverse, context);
    });
}

SCENA_DEFINED double compute_top_cell_share(const Vector& scores) {
    Vector centred = scores.array() - scores.mean();
    const Index top = (3 * scores.size() + 99) / 100;
    std::nth_element(centred.begin(), centred.begin() + top - 1, centred.end(), std::greater<>{});
    return centred.head(top).squaredNorm() / std::max(centred.squaredNorm(), 1e-30F);
}

}  // namespace scena::inline SCENA_ABI
