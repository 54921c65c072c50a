#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>
#include <utility>
#include <vector>

#include "scena/model/latent/gamma_log.hpp"
#include "scena/model/sample.hpp"

/// Each gene's expression as a gamma distribution: x ~ Poisson(e λ), λ ~ Gamma(shape, mean), where
/// e is the cell's depth over the median depth. One pass bins the counts by size and by depth,
/// which is all that the negative binomial likelihood needs.

namespace scena::inline SCENA_ABI {

struct GammaGenes {
    VectorD mean;
    VectorD shape;
    /// The posterior standard deviation of ln(shape).
    VectorD dispersion_error;
    /// The genes by decreasing mean, then by name: an order that the input's own cannot change.
    Indices order;
    /// Groups of genes of like mean, which share what is learnt about them.
    std::vector<Indices> bands;
};

namespace detail {

inline constexpr Knots log_shapes{.first = -4.6, .step = 0.21, .count = 48};
using OverShapes = std::array<double, log_shapes.count>;

[[nodiscard]] inline Indices genes_by_mean(const Sample& sample) {
    Indices order = all_indices(sample.gene_count());
    const VectorD& sums = sample.totals().gene_sum;
    std::ranges::sort(order, [&](Index a, Index b) {
        return std::tie(sums[b], sample.genes()[a]) < std::tie(sums[a], sample.genes()[b]);
    });
    return order;
}

[[nodiscard]] inline std::vector<Indices> bands_of(const Indices& order, Index band_size) {
    const Index genes = std::ssize(order);
    const Index count = std::max<Index>(genes / band_size, 1);
    std::vector<Indices> bands;
    bands.reserve(count);
    for (Index b = 0; b < count; ++b)
        bands.emplace_back(order.begin() + genes * b / count,
                           order.begin() + genes * (b + 1) / count);
    return bands;
}

/// Counts up to 8 are their own class; above that, classes are even in the logarithm.
[[nodiscard]] inline float count_class(float count) {
    return count <= 8 ? count : 8 + 8 * std::log(count / 8);
}

/// For each gene, its cells in each class of count, then its counts at each knot of depth.
[[nodiscard]] inline MatrixD bin_counts(const Sample& sample, Index classes, const Knots& depths) {
    const auto add = [&](const SparseCells& chunk, Range cells, MatrixD& bins) {
        for (Index c = 0; c < cells.size; ++c) {
            const auto [knot, next] = depths.locate(sample.log_depth()[cells.first + c]);
            const auto [genes, values] = chunk.cell(c);
            for (std::size_t k = 0; k < genes.size(); ++k) {
                double* gene = &bins(0, genes[k]);
                const float position = count_class(values[k]);
                const auto below = static_cast<Index>(position);
                const float beyond = position - static_cast<float>(below);
                gene[below] += 1 - beyond;
                gene[below + 1] += beyond;
                gene[classes + knot] += values[k] * (1.0 - next);
                gene[classes + knot + 1] += values[k] * static_cast<double>(next);
            }
        }
    };
    return sum_over_cells(sample.cells(), sample.context(), "dispersions",
                          classes + depths.count + 1, sample.gene_count(), add);
}

/// Each gene's log likelihood, up to a constant.
[[nodiscard]] inline std::vector<OverShapes> shape_likelihood(const Sample& sample,
                                                              const VectorD& mean) {
    const Knots depths = Knots::spanning(sample.log_depth(), sample.depth_knots(0.12, 64));
    const Index classes =
        2 + static_cast<Index>(count_class(static_cast<float>(sample.totals().largest)));
    const MatrixD bins = bin_counts(sample, classes, depths);
    std::vector<double> cells_at(depths.count + 1);
    for (Index c = 0; c < sample.cell_count(); ++c) {
        const auto [knot, next] = depths.locate(sample.log_depth()[c]);
        cells_at[knot] += 1.0 - next;
        cells_at[knot + 1] += next;
    }
    const VectorD exposure =
        tabulate<double>(depths.count, [&](Index j) { return std::exp(depths[j]); });
    const VectorD shapes =
        tabulate<double>(log_shapes.count, [](Index s) { return std::exp(log_shapes[s]); });
    const MatrixD by_class = tabulate<double>(classes, shapes.size(), [&](Index k, Index s) {
        const auto position = static_cast<double>(k);
        const double x = k <= 8 ? position : 8 * std::exp(position / 8 - 1);
        return log_gamma(x + shapes[s]) - log_gamma(shapes[s]) - log_gamma(x + 1);
    });
    std::vector<OverShapes> likelihood(mean.size());
    parallel_for(sample.context(), mean.size(), [&](Index g, int) {
        MatrixD logs = tabulate<double>(depths.count, shapes.size(), [&](Index j, Index s) {
            return shapes[s] + mean[g] * exposure[j];
        });
        take_log(logs.data(), logs.size());
        for (Index s = 0; s < shapes.size(); ++s) {
            likelihood[g][s] =
                shapes[s] * log_shapes[s] * static_cast<double>(sample.cell_count()) +
                sum_of(classes, [&](Index k) { return bins(k, g) * by_class(k, s); }) -
                sum_of(depths.count, [&](Index j) {
                    return (bins(classes + j, g) + shapes[s] * cells_at[j]) * logs(j, s);
                });
        }
    });
    return likelihood;
}

/// The prior over the shapes that best explains a band's likelihoods, by a smoothed EM.
[[nodiscard]] inline OverShapes shape_prior(const std::vector<OverShapes>& likelihoods) {
    OverShapes prior;
    prior.fill(1);
    for (int round = 0; round < 20; ++round) {
        OverShapes mass;
        mass.fill(1e-4);
        for (const OverShapes& gene : likelihoods) {
            const double share =
                1 / (sum_of(log_shapes.count, [&](Index s) { return gene[s] * prior[s]; }) *
                     static_cast<double>(likelihoods.size()));
            for (Index s = 0; s < log_shapes.count; ++s) mass[s] += gene[s] * prior[s] * share;
        }
        prior = mass;
        for (Index s = 1; s + 1 < log_shapes.count; ++s)
            prior[s] = (mass[s - 1] + 4 * mass[s] + mass[s + 1]) / 6;
    }
    return prior;
}

/// The shape at the posterior mean of the dispersion, 1 / shape.
[[nodiscard]] inline double posterior_shape(const OverShapes& log_likelihood,
                                            const OverShapes& likelihood, const OverShapes& prior) {
    const Index peak =
        std::max_element(log_likelihood.begin(), log_likelihood.end()) - log_likelihood.begin();
    if (peak > 0 && peak + 1 < log_shapes.count) {
        const double fall_left = log_likelihood[peak] - log_likelihood[peak - 1];
        const double fall_right = log_likelihood[peak] - log_likelihood[peak + 1];
        // Sharper than the grid: take the top of the parabola.
        if (fall_left + fall_right > 3) {
            const double bend = fall_left + fall_right;
            return std::exp(log_shapes[peak] +
                            log_shapes.step * (fall_left - fall_right) / bend / 2);
        }
    }
    const auto moment = [&](double power) {
        return sum_of(log_shapes.count, [&](Index s) {
            return likelihood[s] * prior[s] * std::exp(-power * log_shapes[s]);
        });
    };
    return moment(0) / moment(1);
}

[[nodiscard]] inline double compute_log_shape_error(const OverShapes& likelihood,
                                                    const OverShapes& prior) {
    std::array<double, 3> moments{};
    for (Index s = 0; s < log_shapes.count; ++s) {
        const double mass = likelihood[s] * prior[s];
        moments = {moments[0] + mass, moments[1] + mass * log_shapes[s],
                   moments[2] + mass * squared(log_shapes[s])};
    }
    // The second term stands for a posterior that is sharper than the grid.
    return std::sqrt(std::max(moments[2] / moments[0] - squared(moments[1] / moments[0]), 0.0) +
                     squared(log_shapes.step) / 24);
}

}  // namespace detail

[[nodiscard]] inline GammaGenes fit_gamma_genes(const Sample& sample) {
    const double exposure =
        sum_of(sample.cell_count(), [&](Index c) { return std::exp(sample.log_depth()[c]); });
    GammaGenes fit;
    fit.mean = tabulate<double>(sample.gene_count(), [&](Index g) {
        return std::max(sample.totals().gene_sum[g], 0.5) / exposure;
    });
    fit.order = detail::genes_by_mean(sample);
    fit.bands = detail::bands_of(fit.order, sample.model_options().band_size);
    fit.shape.resize(fit.mean.size());
    fit.dispersion_error.resize(fit.mean.size());
    const auto log_likelihood = detail::shape_likelihood(sample, fit.mean);
    parallel_for(sample.context(), std::ssize(fit.bands), [&](Index b, int) {
        const Indices& band = fit.bands[b];
        auto likelihood = gather(log_likelihood, band);
        for (auto& gene : likelihood) {
            const double peak = *std::max_element(gene.begin(), gene.end());
            for (double& value : gene) value = std::exp(std::max(value - peak, -200.0));
        }
        const auto prior = detail::shape_prior(likelihood);
        for (std::size_t i = 0; i < band.size(); ++i) {
            fit.shape[band[i]] =
                detail::posterior_shape(log_likelihood[band[i]], likelihood[i], prior);
            fit.dispersion_error[band[i]] = detail::compute_log_shape_error(likelihood[i], prior);
        }
    });
    return fit;
}

}  // namespace scena::inline SCENA_ABI
