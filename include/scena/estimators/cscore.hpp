#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "scena/model/single_estimate.hpp"

/// CS-CORE (Su et al. 2023): the covariance of the expression behind the counts, by iteratively
/// reweighted moment regressions. With s the depth, M = s μ and E = x - M, a pair's estimate is
/// Σ s² E_g E_h / (w_g w_h) over Σ s⁴ / (w_g w_h), where w = M + M² / θ and θ is a median over
/// genes.

namespace scena::inline SCENA_ABI {

namespace detail {

struct CsCoreGenes {
    VectorD depth;
    VectorD mean;
    VectorD variance;
    /// 1 / θ.
    double dispersion = 0;

    [[nodiscard]] double theta(Index g) const { return squared(mean[g]) / variance[g]; }

    void refresh_dispersion() {
        std::vector<double> positive;
        for (Index g = 0; g < mean.size(); ++g) {
            if (theta(g) > 0) positive.push_back(theta(g));
        }
        dispersion = positive.empty() ? 0 : 1 / median(positive);
    }
};

/// Σ numerator / Σ denominator for each gene; `terms(x, s, numerator, denominator)` adds one cell.
template <class Terms>
[[nodiscard]] VectorD cscore_ratio(const Sample& sample, const VectorD& depth, const Terms& terms) {
    const auto add = [&](const SparseCells& chunk, Range cells, MatrixD& sums) {
        VectorD counts(chunk.gene_count);
        for (Index c = 0; c < cells.size; ++c) {
            const auto [genes, values] = chunk.cell(c);
            counts.setZero();
            for (std::size_t k = 0; k < genes.size(); ++k) counts[genes[k]] = values[k];
            for (Index g = 0; g < counts.size(); ++g) {
                terms(g, counts[g], depth[cells.first + c], sums(g, 0), sums(g, 1));
            }
        }
    };
    const MatrixD sums =
        sum_over_cells(sample.cells(), sample.context(), "CS-CORE", sample.gene_count(), 2, add);
    return tabulate<double>(sums.rows(), [&](Index g) { return sums(g, 0) / sums(g, 1); });
}

SCENA_DECLARED [[nodiscard]] inline CsCoreGenes fit_cscore_genes(const Sample& sample) {
    CsCoreGenes fit{tabulate<double>(sample.cell_count(),
                                     [&](Index c) { return std::exp(sample.log_depth()[c]); }),
                    VectorD::Zero(sample.gene_count()),
                    {}};
    const auto refit = [&](bool weighted) {
        const auto weight = [&](double expected) {
            const double variance = expected + expected * expected * fit.dispersion;
            return weighted && variance > 0 ? 1 / variance : 1;
        };
        fit.mean = cscore_ratio(sample, fit.depth,
                                [&](Index g, double x, double s, double& top, double& bottom) {
                                    const double w = weight(s * fit.mean[g]);
                                    top += s * x * w;
                                    bottom += s * s * w;
                                });
        fit.variance = cscore_ratio(sample, fit.depth,
                                    [&](Index g, double x, double s, double& top, double& bottom) {
                                        const double expected = s * fit.mean[g];
                                        const double w = s * weight(expected);
                                        top += w * w * ((x - expected) * (x - expected) - expected);
                                        bottom += w * w * s * s;
                                    });
        fit.refresh_dispersion();
    };
    refit(false);
    constexpr int max_rounds = 11;
    for (int round = 0; round < max_rounds; ++round) {
        const CsCoreGenes before = fit;
        refit(true);
        const auto moved = [&](Index g) {
            return before.theta(g) > 0 && fit.theta(g) > 0 &&
                   std::abs(std::log(fit.theta(g) / before.theta(g))) > 0.05;
        };
        if (sum_of(sample.gene_count(), moved) == 0) break;
    }
    return fit;
}

/// The numerator and denominator sums of every pair, under the weights 1 / (M + s² `extra`).
[[nodiscard]] inline std::pair<SingleEstimate, SingleEstimate> cscore_sums(Sample& sample,
                                                                           const CsCoreGenes& fit,
                                                                           const VectorD& extra) {
    const auto feature = [&](bool residual) {
        Feature weighted = count_feature();
        weighted.finish = [residual, depth = fit.depth, mean = fit.mean, extra](MatrixSpan block,
                                                                                Range cells) {
            for (Index c = 0; c < cells.size; ++c) {
                const double s = depth[cells.first + c];
                for (Index g = 0; g < block.rows(); ++g) {
                    const double variance = s * (mean[g] + s * extra[g]);
                    const double top = residual ? block(g, c) - s * mean[g] : s;
                    block(g, c) = static_cast<float>(s * top / (variance != 0 ? variance : 1));
                }
            }
        };
        return gram_estimate("", sample, weighted);
    };
    return {feature(true), feature(false)};
}

}  // namespace detail

struct CsCore {
    /// If true, returns CS-CORE's test statistics instead of its correlations. On sparse counts
    /// they are too heavy-tailed to select edges; use `find_edges` for that.
    bool statistics = false;

    /// A gene whose variance comes out negative gets zeros. The result is not semidefinite.
    SCENA_DECLARED [[nodiscard]] Estimates fit(Sample& sample) const;

    [[nodiscard]] static double peak_bytes(Index genes, Index cells, const Context& context) {
        return pair_sums_bytes(2, genes, cells, context);
    }
};

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/estimators/cscore.ipp"
#endif
