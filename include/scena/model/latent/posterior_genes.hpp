#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "scena/model/latent/posterior_features.hpp"

/// How well each gene's posterior features u and v follow its target y, and how a correlation with
/// them is corrected for attenuation. With everything at unit variance,
///
///     y = linearity λ + √(1 - linearity²) (a nonlinear part),
///     cov(y, ·) = linear_gain cov(v, ·) + nonlinear_gain cov(the part of u that is not v, ·).

namespace scena::inline SCENA_ABI {

struct PosteriorGene {
    /// 1 / |u| and 1 / |v|, or 0 for a gene that is constant.
    double log_scale = 0;
    double linear_scale = 0;
    /// The correlation of u with y. Its square, var u / var y, is the gene's reliability.
    double sqrt_reliability = 1;
    /// a: the correlation of two genes' u is about a_g a_h times that of their targets. It exceeds
    /// `sqrt_reliability` where depths are uneven, since deep cells are reliable for both genes.
    double attenuation = 1;
    /// The relative standard error of a.
    double attenuation_error = 0;
    /// The correlations of u with v, and of y with λ.
    double feature_correlation = 0;
    double linearity = 1;
    /// The standard error that counting noise gives the variance of λ, relative to that variance.
    double variance_error = 0;
    /// How far y moves, in its standard deviations, for one unit of log depth left in the values.
    double depth_slope = 0;
    double linear_gain = 1;
    double nonlinear_gain = 0;
    /// More of the last, which is applied only to the median over many genes.
    double pooled_nonlinear_gain = 0;

    [[nodiscard]] bool informative() const { return log_scale > 0; }
    /// The length of the part of u that is not v.
    [[nodiscard]] double nonlinear_length() const {
        return std::sqrt(1 - squared(feature_correlation));
    }
};

/// To second order in the Hermite series of log-normal expression, targets of the correlation r
/// give their u the correlation `observed` = a_g a_h (r + curvature r²). Returns a_g a_h r.
[[nodiscard]] inline double linearize(double observed, const PosteriorGene& a,
                                      const PosteriorGene& b) {
    const double first_order = std::clamp(observed / (a.attenuation * b.attenuation), 0.0, 1.5);
    const double curvature =
        (1 / (a.linearity * b.linearity) - 1) *
        std::sqrt((1 - squared(a.sqrt_reliability)) * (1 - squared(b.sqrt_reliability)));
    return 2 * observed / (1 + std::sqrt(1 + 4 * curvature * first_order));
}

struct PosteriorGenes {
    GammaGenes gamma;
    /// u and v, without their means and covariates.
    Feature log_feature;
    Feature linear_feature;
    std::vector<PosteriorGene> each;
    /// The cells, less the mean and the covariates' terms.
    Index free_cells = 1;

    [[nodiscard]] Index size() const { return std::ssize(each); }
    [[nodiscard]] const PosteriorGene& operator[](Index g) const { return each[g]; }
    [[nodiscard]] Vector log_scales() const {
        return tabulate(size(), [&](Index g) { return each[g].log_scale; });
    }
    /// 0 for a gene that is constant.
    [[nodiscard]] Vector get_attenuations() const {
        return tabulate(size(),
                        [&](Index g) { return each[g].informative() ? each[g].attenuation : 0; });
    }
    /// How many genes are not constant; at least 1.
    [[nodiscard]] double informative() const {
        return std::max(sum_of(size(), [&](Index g) { return each[g].informative(); }), 1.0);
    }
};

namespace detail {

/// v has the same mean at every depth however λ is distributed, and u only if that is a gamma
/// distribution. So of u's trend in log depth only the part that v shares is real. That keeps the
/// signal of cell types that differ in depth, which a regression on depth would take.
struct DepthTrend {
    /// Terms x degree: orthonormal polynomials.
    MatrixD basis;
    /// Degree x genes: u's coefficients, and those of its regression on v.
    MatrixD full;
    MatrixD real;

    /// `slope` is that of each gene's u on its v.
    DepthTrend(const Feature& u, const Feature& v, const VectorD& slope, const Sample& sample)
        : basis(u.design->trend_basis(sample.cell_count() > 500 ? 3 : 2, sample.context())),
          full(product(basis.transpose(), u.design_products(sample.context()), sample.context())),
          real(scale_columns(
              product(basis.transpose(), v.design_products(sample.context()), sample.context()),
              slope)) {}

    void correct(Feature& u, const Context& context) const {
        multiply_into(u.baseline, basis, MatrixD(full - real), context, {-1, 1});
    }
};

/// A pair's covariance is weakened by the product of its reliabilities in each cell, and deep cells
/// have both high: this is rms / mean of a gene's reliability over the cells.
[[nodiscard]] inline double depth_unevenness(double shape, double mean, const Knots& knots,
                                             const VectorD& cells_at) {
    double first = 0;
    double second = 0;
    for (Index j = 0; j < knots.count; ++j) {
        const double reliability = 1 / (1 + shape / (mean * std::exp(knots[j])));
        first += cells_at[j] * reliability;
        second += cells_at[j] * reliability * reliability;
    }
    return std::sqrt(second * cells_at.sum()) / first;
}

/// The nonlinear part of y moves when the share of cells with next to no expression does. Counts
/// show little of it, and only in deep cells, which is why unevenness enters at a higher power.
inline void set_gains(PosteriorGene& gene, double linear_sqrt_reliability, double unevenness,
                      double cells, const ModelOptions& options) {
    const double part = std::sqrt(1 - squared(gene.linearity));
    const double sqrt_reliability =
        std::min(gene.sqrt_reliability * gene.nonlinear_length() / part, 1.0);
    const auto share = [&](double penalty) {
        return squared(sqrt_reliability) / (squared(sqrt_reliability) + penalty);
    };
    const double own = share(options.nonlinear_penalty);
    const double full_gain = part / std::min(sqrt_reliability * std::pow(unevenness, 3), 1.0);
    const double as_lognormal =
        cells / (cells + options.lognormal_cells) * (1 - own) * squared(part) / gene.linearity;
    gene.linear_gain =
        (gene.linearity + as_lognormal) / std::min(linear_sqrt_reliability * unevenness, 1.0);
    gene.nonlinear_gain = own * full_gain;
    gene.pooled_nonlinear_gain = (share(options.pooled_nonlinear_penalty) - own) * full_gain;
}

/// A feature's correlation with its target, from their variances. What covariates explain beyond
/// their degrees of freedom is signal, so the noise is a larger share of what they leave.
[[nodiscard]] inline double compute_sqrt_reliability(double full, double without_covariates,
                                                     double target) {
    const double reliability = std::clamp(full / target, 1e-4, 1.0);
    const double left = std::clamp(without_covariates / std::max(full, 1e-30), 1e-6, 1.0);
    return std::sqrt(std::max(1 - (1 - reliability) / left, reliability / 4));
}

[[nodiscard]] inline Index cells_left_by(const MatrixD& basis, const Sample& sample) {
    return std::max<Index>(sample.cell_count() - basis.cols(), 1);
}

/// Values that are not counts are their own target. They have no model of depth, so they are
/// regressed on the number of genes detected.
[[nodiscard]] inline PosteriorGenes exact_genes(const Sample& sample) {
    const Context& context = sample.context();
    const auto design =
        sample.design(std::min<Index>(static_cast<Index>(std::cbrt(sample.cell_count())), 48));
    auto measured = measure(sample.cells(), {sample.log_values()}, design, context);
    const MatrixD basis = design->full_basis(context);
    measured.features[0].regress_out(basis, context);
    const Vector scale = measured.inverse_length(0, context);
    PosteriorGenes genes{
        {}, measured.features[0], measured.features[0], {}, cells_left_by(basis, sample)};
    genes.gamma.order = genes_by_mean(sample);
    genes.gamma.bands = bands_of(genes.gamma.order, sample.model_options().band_size);
    for (const float own : scale)
        genes.each.push_back(
            {.log_scale = own, .linear_scale = own, .feature_correlation = 0.9999});
    return genes;
}

}  // namespace detail

/// `sample` holds molecules: see `Sample::molecules`.
[[nodiscard]] inline PosteriorGenes fit_posterior_genes(const Sample& sample) {
    if (!sample.has_counts()) return detail::exact_genes(sample);
    const Context& context = sample.context();
    const ModelOptions& options = sample.model_options();
    GammaGenes gamma = fit_gamma_genes(sample);
    const auto design = detail::posterior_design(sample);
    auto measured = measure(sample.cells(),
                            {detail::posterior_log_feature(gamma, sample, *design),
                             detail::posterior_linear_feature(gamma, sample, *design)},
                            design, context);
    const auto cells = static_cast<double>(sample.cell_count());
    const auto variances_without = [&](const MatrixD& basis) {
        for (Feature& feature : measured.features) feature.regress_out(basis, context);
        const auto degrees_of_freedom = static_cast<double>(detail::cells_left_by(basis, sample));
        return std::pair<VectorD, VectorD>{measured.inner(0, 0, context) / degrees_of_freedom,
                                           measured.inner(1, 1, context) / degrees_of_freedom};
    };
    const Knots& knots = design->knots();
    const auto full = variances_without(tabulate<double>(design->size(), 1, [&](Index j, Index) {
        return j < knots.count ? 1 / std::sqrt(cells) : 0;
    }));
    const auto left = variances_without(design->covariate_basis());
    const Vector linear_scale = measured.inverse_length(1, context);
    if (sample.measurement().amplification) {
        // Amplified values are far from gamma-Poisson.
        const VectorD products = measured.inner(1, 0, context);
        const VectorD slope = tabulate<double>(products.size(), [&](Index g) {
            return products[g] * squared<double>(linear_scale[g]);
        });
        detail::DepthTrend(measured.features[0], measured.features[1], slope, sample)
            .correct(measured.features[0], context);
    }
    const Vector log_scale = measured.inverse_length(0, context);
    const VectorD crossed = measured.inner(1, 0, context);
    const Index free_cells = detail::cells_left_by(design->covariate_basis(), sample);
    const VectorD cells_at = tabulate<double>(knots.count, [&](Index i) {
        return sum_of(knots.count, [&](Index j) { return design->gram()(i, j); });
    });

    std::vector<PosteriorGene> genes(sample.gene_count());
    parallel_for(context, std::ssize(gamma.bands), [&](Index band, int) {
        for (const Index g : gamma.bands[band]) {
            PosteriorGene& gene = genes[g];
            const double shape = gamma.shape[g];
            const auto target =
                detail::gamma_log_moments(shape, options.log_gain * gamma.mean[g] / shape);
            gene.log_scale = log_scale[g] * sample.totals().gene_varies[g];
            gene.linear_scale = linear_scale[g] * sample.totals().gene_varies[g];
            gene.sqrt_reliability =
                detail::compute_sqrt_reliability(full.first[g], left.first[g], target.variance);
            gene.feature_correlation =
                std::clamp(crossed[g] * gene.log_scale * gene.linear_scale, 0.0, 0.9999);
            gene.linearity = target.linearity;
            gene.depth_slope = target.slope / std::sqrt(target.variance);
            const double linear_sqrt_reliability =
                detail::compute_sqrt_reliability(full.second[g], left.second[g], 1 / shape);
            gene.variance_error = (1 / squared(linear_sqrt_reliability) - 1) *
                                  std::sqrt(2 / static_cast<double>(free_cells));
            const double unevenness =
                detail::depth_unevenness(shape, gamma.mean[g], knots, cells_at);
            gene.attenuation = std::min(gene.sqrt_reliability * unevenness, 1.0);
            gene.attenuation_error =
                gamma.dispersion_error[g] * (1 - squared(gene.attenuation)) / 2;
            detail::set_gains(gene, linear_sqrt_reliability, unevenness, cells, options);
        }
    });
    return {std::move(gamma), std::move(measured.features[0]), std::move(measured.features[1]),
            std::move(genes), free_cells};
}

/// The same for any sample, computed once for it.
[[nodiscard]] inline std::shared_ptr<const PosteriorGenes> posterior_genes(const Sample& sample) {
    return sample.persistent_cache().get(
        [&] { return fit_posterior_genes(sample.molecules_by_platform()); });
}

}  // namespace scena::inline SCENA_ABI
