#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "scena/compare/residuals.hpp"

/// Each gene's mean expression in each sample, adjusted for the covariates of cells by the
/// log-linear model
///
///     E[count] = depth × rate(gene, sample) × Π effect(gene, level of each covariate).

namespace scena::inline SCENA_ABI::detail {

/// Genes x samples. The adjusted rate is counts / exposure.
struct Pseudobulk {
    MatrixD counts;
    MatrixD exposure;
};

/// A categorical covariate as it is, and a numeric one as up to 30 quantile bins.
SCENA_DECLARED [[nodiscard]] inline Covariate discretize_covariate(Covariate covariate) {
    if (covariate.levels > 1) return covariate;
    std::vector<float> sorted = covariate.value;
    std::ranges::sort(sorted);
    const Index cell_count = std::ssize(sorted);
    covariate.levels = std::clamp<Index>(cell_count / 50, 2, 30);
    std::vector<float> edges;
    for (Index k = 1; k < covariate.levels; ++k)
        edges.push_back(sorted[k * cell_count / covariate.levels]);
    for (Index c = 0; c < cell_count; ++c) {
        const auto [first, last] = std::ranges::equal_range(edges, covariate.value[c]);
        covariate.level[c] = (first - edges.begin() + (last - edges.begin()) + 1) / 2;
    }
    return covariate;
}

/// The summed depth of the cells of each stratum. The key holds the sample's index, then the
/// column of each covariate's level.
using StratumDepths = std::map<Indices, double>;

/// Iterative proportional fitting for some genes. `margins` has their summed counts in each sample,
/// then in each level; `factors` has the columns of the samples and of each covariate. Returns the
/// exposures, genes x samples.
SCENA_DECLARED [[nodiscard]] inline MatrixD fit_exposures(const MatrixD& margins,
                                                          const std::vector<Range>& factors,
                                                          const StratumDepths& strata) {
    constexpr int max_iterations = 200;
    constexpr double tolerance = 1e-3;
    // Shrinks the effect of a level without counts towards 1.
    constexpr double prior_count = 0.25;
    MatrixD effects = MatrixD::Ones(margins.rows(), margins.cols());
    MatrixD exposure = effects;
    VectorD product;
    const auto update_factor = [&](std::size_t factor) {
        const Range columns = factors[factor];
        exposure.middleCols(columns.first, columns.size).setZero();
        for (const auto& [key, depth] : strata) {
            product.setConstant(margins.rows(), depth);
            for (std::size_t other = 0; other < key.size(); ++other) {
                if (other != factor) product.array() *= effects.col(key[other]).array();
            }
            exposure.col(key[factor]) += product;
        }
        const double prior = factor == 0 ? 0 : prior_count;
        double max_change = 0;
        for (Index k = columns.first; k < columns.end(); ++k) {
            for (Index g = 0; g < margins.rows(); ++g) {
                const double effect = (margins(g, k) + prior) / (exposure(g, k) + prior);
                max_change = std::max(max_change, std::abs(effect / (effects(g, k) + 1e-30) - 1));
                effects(g, k) = effect;
            }
        }
        return max_change;
    };
    double change = HUGE_VAL;
    for (int iteration = 0; iteration < max_iterations && change > tolerance; ++iteration) {
        update_factor(0);
        change = 0;
        for (std::size_t factor = 1; factor < factors.size(); ++factor)
            change = std::max(change, update_factor(factor));
    }
    update_factor(0);
    return exposure.leftCols(factors.front().size);
}

/// `covariates` are categorical: see `discretize_covariate`.
SCENA_DECLARED [[nodiscard]] inline Pseudobulk aggregate_samples(
    const SampleCounts& counts, const Contrast& contrast, const std::vector<Covariate>& covariates,
    const Context& context) {
    std::vector<Range> factors{{0, contrast.size()}};
    for (const Covariate& covariate : covariates)
        factors.push_back({factors.back().end(), covariate.levels});
    MatrixD margins = MatrixD::Zero(counts.genes, factors.back().end());
    StratumDepths strata;
    const Range own_samples = context.team.share(contrast.size());
    ProgressReporter progress(context, "summing samples", contrast.size());
    SparseCells chunk;
    Indices key(factors.size());
    for (Index s = 0; s < contrast.size(); ++s) {
        const Indices& members = contrast.samples[s].cells;
        const Cells cells = counts.cells.group(members);
        const bool is_own = s >= own_samples.first && s < own_samples.end();
        key[0] = s;
        for (const Range range : split_range(std::ssize(members), SampleResiduals::chunk_cells)) {
            if (is_own) cells.read(range, chunk);
            for (Index c = 0; c < range.size; ++c) {
                const Index cell = members[range.first + c];
                for (std::size_t k = 0; k < covariates.size(); ++k)
                    key[k + 1] = factors[k + 1].first + covariates[k].level[cell];
                strata[key] += counts.depth[cell];
                if (!is_own) continue;
                for (const Index column : key) {
                    for (auto k = chunk.offsets[c]; k < chunk.offsets[c + 1]; ++k)
                        margins(chunk.genes[k], column) += chunk.values[k];
                }
            }
        }
        progress.advance();
    }
    context.team.all_reduce_sum(margins.data(), margins.size());
    Pseudobulk bulk{margins.leftCols(contrast.size()), MatrixD(counts.genes, contrast.size())};
    parallel_ranges(context, counts.genes, 64, [&](Range genes, int) {
        bulk.exposure.middleRows(genes.first, genes.size) =
            fit_exposures(margins.middleRows(genes.first, genes.size), factors, strata);
    });
    return bulk;
}

}  // namespace scena::inline SCENA_ABI::detail
