#pragma once

#include <algorithm>
#include <cmath>
#include <memory>

#include "scena/core/dispatch.hpp"
#include "scena/model/latent/dispersion.hpp"
#include "scena/model/latent/gamma_log.hpp"

/// What each count says of the expression λ behind it. The target is y = ln(1 + K λ), and the two
/// features are the posterior means u = E[y | x, depth] and v = E[λ | x, depth]. Their expectations
/// are the same at every depth, so depth alone correlates no genes.

namespace scena::inline SCENA_ABI {

namespace detail {

[[nodiscard]] inline std::shared_ptr<const Design> posterior_design(const Sample& sample) {
    return sample.design(sample.depth_knots(0.2, 48));
}

/// u.
[[nodiscard]] inline Feature posterior_log_feature(const GammaGenes& gamma, const Sample& sample,
                                                   const Design& design) {
    const auto log_gain = static_cast<float>(sample.model_options().log_gain);
    const bool amplified = sample.measurement().amplification.has_value();
    const Index genes = sample.gene_count();
    const Vector shape = tabulate(genes, [&](Index g) { return gamma.shape[g]; });
    const Vector rate = tabulate(genes, [&](Index g) { return gamma.shape[g] / gamma.mean[g]; });
    const Knots knots = design.knots();
    Matrix at_zero = Matrix::Zero(genes, knots.count + 1);
    parallel_for(sample.context(), knots.count, [&](Index j, int) {
        const double exposure = std::exp(knots[j]);
        const Vector means = mean_log(
            shape, tabulate(genes, [&](Index g) { return log_gain / (rate[g] + exposure); }));
        std::copy_n(means.data(), genes, &at_zero(0, j));
    });
    const auto sparse_term = [shape, rate, knots, at_zero, log_gain, amplified,
                              log_depth = sample.shared_log_depth()](const SparseCells& chunk,
                                                                     Range cells) {
        Entries values(chunk.nonzeros());
        // Gathered apart, so that the formula runs over plain arrays, and whole blocks of them.
        Matrix gathered = Matrix::Ones(chunk.gene_count + vector_block, 5);
        float* const counts = &gathered(0, 0);
        float* const shapes = &gathered(0, 1);
        float* const rates = &gathered(0, 2);
        float* const zeros = &gathered(0, 3);
        float* const own = &gathered(0, 4);
        for (Index c = 0; c < cells.size; ++c) {
            const CellEntries cell = chunk.cell(c);
            const double position = (*log_depth)[cells.first + c];
            const auto exposure = static_cast<float>(std::exp(position));
            const auto [knot, next] = knots.locate(position);
            const float* below = &at_zero(0, knot);
            const float* above = &at_zero(0, knot + 1);
            for (Index k = 0; k < cell.size(); ++k) {
                const Index g = cell.genes[k];
                shapes[k] = shape[g];
                rates[k] = rate[g];
                zeros[k] = (1 - next) * below[g] + next * above[g];
            }
            std::ranges::copy(cell.values, counts);
            fill_vectorized(own, full_blocks(cell.size()), [=](Index k) {
                const float s = shapes[k];
                const float mean = mean_log_of_peaked(s + branchless::max(counts[k], 1),
                                                      log_gain / (rates[k] + exposure));
                // An expected count below 1 is a count of 1 with that probability. An amplified
                // one is a count of that size, and the digamma function is about -1 / shape.
                const float x = branchless::min(counts[k], 1);
                return (mean - zeros[k]) * branchless::choose(amplified, x * (s + 1) / (s + x), x);
            });
            std::copy_n(own, cell.size(), values.data() + chunk.offsets[c]);
        }
        return values;
    };
    return {sparse_term, {}, tabulate<double>(design.size(), genes, [&](Index j, Index g) {
                return j < knots.count ? at_zero(g, j) : 0;
            })};
}

/// v in units of the gene's mean: (shape + x) / (shape + mean e).
[[nodiscard]] inline Feature posterior_linear_feature(const GammaGenes& gamma, const Sample& sample,
                                                      const Design& design) {
    const Index genes = sample.gene_count();
    const auto sparse_term = [shape = tabulate(genes, [&](Index g) { return gamma.shape[g]; }),
                              mean = tabulate(genes, [&](Index g) { return gamma.mean[g]; }),
                              log_depth = sample.shared_log_depth()](const SparseCells& chunk,
                                                                     Range cells) {
        Entries values(chunk.nonzeros());
        for (Index c = 0; c < cells.size; ++c) {
            const auto exposure = static_cast<float>(std::exp((*log_depth)[cells.first + c]));
            for (auto k = chunk.offsets[c]; k < chunk.offsets[c + 1]; ++k) {
                values[k] =
                    chunk.values[k] / (shape[chunk.genes[k]] + mean[chunk.genes[k]] * exposure);
            }
        }
        return values;
    };
    return {sparse_term, {}, tabulate<double>(design.size(), genes, [&](Index j, Index g) {
                if (j >= design.knots().count) return 0.0;
                return gamma.shape[g] /
                       (gamma.shape[g] + gamma.mean[g] * std::exp(design.knots()[j]));
            })};
}

}  // namespace detail

}  // namespace scena::inline SCENA_ABI
