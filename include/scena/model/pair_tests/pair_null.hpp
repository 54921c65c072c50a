#pragma once

#include <algorithm>
#include <cmath>

#include "scena/core/branchless.hpp"
#include "scena/kernels/pair_table.hpp"
#include "scena/model/latent/posterior_genes.hpp"
#include "scena/model/pair_tests/strata.hpp"

/// The distribution of a pair's correlation of u if its genes are independent, given the
/// covariates. Cells are exchangeable only within a stratum of like depth and the same covariates,
/// so the cumulants are those of shuffling within strata:
///
///     κ_j(g, h) = Σ over strata of k_j(g) k_j(h) / cells,    j = 2, 3, 4,
///
/// where k_j is the gene's cumulant in the stratum, times its cells.

namespace scena::inline SCENA_ABI {
namespace detail {

/// The normal deviate whose tail is that of a standardised gamma variable of this skewness at
/// z > 0, by the saddlepoint formula r* = w + ln(z / w) / w. Products of sparse counts have such a
/// tail.
[[nodiscard]] inline float gamma_deviate(float z, float skewness) {
    using namespace branchless;
    const float x = z * skewness / 2;
    const float ratio = choose(x < 0.02F, 1 - x * (2.0F / 3 - x / 2),
                               2 * (x - branchless::log1p(x)) / max(x * x, 1e-8F));
    const float w = z * branchless::sqrt(ratio);
    // Past a skewness of about 10 the correction would turn round; w alone is then too small.
    return min(z, w - branchless::log(ratio) / (2 * max(w, 1)));
}

/// The null cumulants of a tile of pairs.
struct NullTile {
    Matrix variance;
    Matrix third;
    Matrix fourth;

    /// The normal deviate with the tail of this departure from the null mean.
    [[nodiscard]] float deviate(Index i, Index j, float departure) const {
        using namespace branchless;
        const float root = inverse_sqrt(variance(i, j) + 1e-12F);
        const float precision = root * root;
        const float sign = choose(departure < 0, -1, 1);
        // A gamma's excess kurtosis is 1.5 skewness²; take the heavier of the two tails that the
        // cumulants suggest. Kurtosis that the opposite tail explains does not count.
        const float outward = sign * third(i, j) * precision * root;
        const float kurtosis = fourth(i, j) * precision * precision - squared(min(outward, 0));
        return sign * gamma_deviate(sign * departure * root,
                                    max(outward, branchless::sqrt(max(kurtosis, 0) * (2.0F / 3))));
    }
};

/// Per-gene values whose products are about a pair's null variance and skewness.
struct GeneNoise {
    Vector variance;
    Vector skewness;
};

/// Thin factors, with a row for each gene, whose products give a pair's null distribution.
class PairNull {
public:
    /// `sample` holds molecules.
    PairNull(const PosteriorGenes& genes, const Sample& sample) {
        const Context& context = sample.context();
        const Index count = genes.size();
        const auto slope = [&](Index g) {
            return genes[g].informative()
                       ? genes[g].feature_correlation * genes[g].linear_scale / genes[g].log_scale
                       : 0;
        };
        const DepthTrend trend(genes.log_feature, genes.linear_feature,
                               tabulate<double>(count, slope), sample);
        Feature residual = genes.log_feature;
        trend.correct(residual, context);
        const Index degree = trend.basis.cols();
        trend_left_ = tabulate(count, 2 * degree, [&](Index g, Index k) {
            return genes[g].log_scale * (k < degree ? trend.real(k, g) : trend.full(k - degree, g));
        });
        trend_right_ = trend_left_;
        trend_right_.rightCols(degree) *= -1;

        const Vector scale = genes.log_scales();
        const Strata strata = stratify(sample);
        const MatrixD sums = sum_powers(residual, scale, strata, sample);
        const double lost =
            static_cast<double>(sample.cell_count()) / static_cast<double>(genes.free_cells);
        const Index bins = std::ssize(strata.sizes);
        const auto size = [&](Index s) { return std::max(strata.sizes[s], 1.0); };
        const auto factor = [&](const auto& cumulant) {
            return tabulate(count, bins, [&](Index g, Index s) {
                return cumulant(g, s) * std::sqrt(lost / size(s));
            });
        };
        variance_ = factor([&](Index g, Index s) { return sums(g, 3 + 3 * s); });
        third_ = factor([&](Index g, Index s) { return sums(g, 4 + 3 * s); });
        fourth_ = factor([&](Index g, Index s) {
            return sums(g, 5 + 3 * s) - 3 * squared(sums(g, 3 + 3 * s)) / size(s);
        });
        variance_.conservativeResize(count, bins + 1);
        variance_.col(bins) = tabulate(count, [&](Index g) {
            return sample.model_options().negligible_correlation *
                   squared(genes[g].sqrt_reliability);
        });
        variance_by_gene_ = variance_.transpose();
        third_by_gene_ = third_.transpose();
        closure_.setZero(count, 2);
        if (sample.has_counts()) fit_closure(sums, scale, sample);
    }

    /// A factor whose genes hold much of the counts is part of the depth, and so gives every gene a
    /// loading in proportion to its response d to depth. Where most genes share such an offset o,
    /// the correlations d (L o)ᵀ + (L o) dᵀ - |o|² d dᵀ that it causes join the closure. `loadings`
    /// are on the scale of u, with the standard error `error`. Returns d oᵀ.
    Matrix add_depth_offsets(const Matrix& loadings, double error) {
        const float* const response = &closure_(0, 0);
        const double floor = quantile(closure_.col(0), 0.2);
        const Indices genes = indices_where(
            loadings.rows(), [&](Index g) { return response[g] > std::max(floor, 0.0); });
        Matrix offsets = Matrix::Zero(loadings.rows(), loadings.cols());
        if (genes.size() < 10) return offsets;
        const double noise = median_over(genes, [&](Index g) { return error / response[g]; });
        for (Index k = 0; k < loadings.cols(); ++k) {
            double offset =
                median_over(genes, [&](Index g) { return loadings(g, k) / response[g]; });
            // The standard deviation around the offset, from the nearest 85% of the genes.
            const double spread =
                quantile(
                    tabulate<double>(std::ssize(genes),
                                     [&](Index i) {
                                         return std::abs(
                                             loadings(genes[i], k) / response[genes[i]] - offset);
                                     }),
                    0.85) /
                1.44;
            const double excess_spread = std::sqrt(std::max(squared(spread) - squared(noise), 0.0));
            // The offset cannot exceed what the other genes' shares of the depth can cause. Else a
            // module that holds most of the chosen genes would be taken for one.
            const double possible =
                1.5 * sum_of(loadings.rows(), [&](Index g) {
                    return response[g] > 0
                               ? depth_shares_[g] * (offset - loadings(g, k) / response[g])
                               : 0;
                });
            offset = std::clamp(possible, std::min(offset, 0.0), std::max(offset, 0.0)) *
                     std::clamp(2 - excess_spread / (std::abs(offset) + 1e-30), 0.0, 1.0);
            for (Index g = 0; g < loadings.rows(); ++g)
                closure_(g, 1) +=
                    static_cast<float>(offset * (loadings(g, k) - offset * response[g] / 2));
            add_scaled(&offsets(0, k), static_cast<float>(offset), response, loadings.rows());
        }
        return offsets;
    }

    [[nodiscard]] GeneNoise summarize_genes() const {
        const Vector variance = row_squares(variance_);
        const Vector third = row_squares(third_);
        return {tabulate(variance.size(), [&](Index g) { return std::sqrt(variance[g]); }),
                tabulate(variance.size(), [&](Index g) {
                    return std::sqrt(third[g] / (std::pow(variance[g], 1.5) + 1e-30));
                })};
    }

    [[nodiscard]] NullTile cumulants(Tile tile) const {
        const auto blank = [&] { return Matrix(tile.rows.size, tile.columns.size); };
        NullTile null{blank(), blank(), blank()};
        factor_tile(tile, variance_, null.variance);
        factor_tile(tile, third_, null.third);
        factor_tile(tile, fourth_, null.fourth);
        return null;
    }

    /// The normal deviates of a tile of correlations.
    [[nodiscard]] Matrix deviates(Tile tile, Matrix correlations, const NullTile& null) const {
        factor_tile(tile, trend_left_, trend_right_, correlations, {1, 1});
        const float* const response = &closure_(tile.rows.first, 0);
        const float* const push = &closure_(tile.rows.first, 1);
        for (Index j = 0; j < correlations.cols(); ++j) {
            float* const column = &correlations(0, j);
            const float other_response = closure_(tile.columns.first + j, 0);
            const float other_push = closure_(tile.columns.first + j, 1);
            fill_vectorized(column, correlations.rows(), [=, &null](Index i) {
                using namespace branchless;
                // The closure is known only roughly, so anything from none to all of it is nothing.
                const float closure = response[i] * other_push + push[i] * other_response;
                return null.deviate(
                    i, j, column[i] - min(max(column[i], min(closure, 0)), max(closure, 0)));
            });
        }
        return correlations;
    }

    /// The variance of a pair's correlation where that is `observed`, and not 0: skewed values then
    /// vary more, and any vary less near ±1.
    [[nodiscard]] double sampling_variance(Index a, Index b, double observed, Index cells) const {
        const double skewed = observed * third_by_gene_.col(a).dot(third_by_gene_.col(b)) *
                              static_cast<double>(cells);
        return (variance_by_gene_.col(a).dot(variance_by_gene_.col(b)) + std::max(skewed, 0.0)) *
               squared(1 - squared(observed));
    }

private:
    /// Adds the second, third and fourth powers of the scaled values to three runs of `size`.
    static void add_powers(float* values, const float* scale, float* second, Index size) {
        float* const third = second + size;
        float* const fourth = third + size;
        fill_vectorized(values, size, [=](Index g) { return values[g] * scale[g]; });
        fill_vectorized(second, size, [=](Index g) { return second[g] + squared(values[g]); });
        fill_vectorized(third, size,
                        [=](Index g) { return third[g] + squared(values[g]) * values[g]; });
        fill_vectorized(fourth, size,
                        [=](Index g) { return fourth[g] + squared(squared(values[g])); });
    }

    /// For each gene, the sums of its count times its residual, itself, and the depth; then three
    /// powers of the scaled residual for each stratum.
    [[nodiscard]] static MatrixD sum_powers(const Feature& residual, const Vector& scale,
                                            const Strata& strata, const Sample& sample) {
        const Index genes = sample.gene_count();
        const FeatureExpander expander(residual);
        const auto add = [&](const SparseCells& chunk, Range cells, MatrixD& sums) {
            const Entries sparse_term = residual.sparse_term(chunk, cells);
            Matrix powers = Matrix::Zero(genes, sums.cols() - 3);
            Vector values(genes);
            for (Index c = 0; c < cells.size; ++c) {
                expander.fill_baseline(cells.first + c, values.data());
                const double depth = sample.totals().depth[cells.first + c];
                for (auto k = chunk.offsets[c]; k < chunk.offsets[c + 1]; ++k) {
                    const Index g = chunk.genes[k];
                    const double count = chunk.values[k];
                    sums(g, 0) += count * (values[g] += sparse_term[k]);
                    sums(g, 1) += count * count;
                    sums(g, 2) += count * depth;
                }
                const Index first = 3 * strata.of_cell[cells.first + c];
                add_powers(values.data(), scale.data(), &powers(0, first), genes);
            }
            sums.rightCols(powers.cols()) += powers.cast<double>();
        };
        return sum_over_cells(sample.cells(), sample.context(), "null moments", genes,
                              3 * std::ssize(strata.sizes) + 3, add);
    }

    /// A gene is part of the depth that it is compared at, which pushes pairs apart. To first
    /// order, a residual is the gene's own noise less its response to depth times the noise of all
    /// genes.
    void fit_closure(const MatrixD& sums, const Vector& scale, const Sample& sample) {
        const Totals& totals = sample.totals();
        const VectorD& weight = sample.measurement().depth_weight;
        const VectorD added = totals.gene_sum.cwiseProduct(weight);
        const double all = totals.depth.sum();
        depth_shares_ = added / all;
        const double depth_squares = totals.depth.squaredNorm();
        VectorD response(sums.rows());
        double noise = std::max(all - added.sum(), 0.0);
        for (Index g = 0; g < sums.rows(); ++g) {
            const double share = added[g] / all;
            const double own = squared(weight[g]) * sums(g, 1) -
                               2 * share * weight[g] * sums(g, 2) + squared(share) * depth_squares;
            response[g] =
                weight[g] * sums(g, 0) * share / std::max({own, weight[g] * added[g] / 2, 1e-9});
            noise += own;
        }
        closure_ = tabulate(sums.rows(), 2, [&](Index g, Index k) {
            return scale[g] *
                   (k == 0 ? response[g] : response[g] * noise / 2 - weight[g] * sums(g, 0));
        });
    }

    /// What taking out the `DepthTrend` adds to the correlations.
    Matrix trend_left_;
    Matrix trend_right_;
    Matrix closure_;
    /// Each gene's share of the depth.
    VectorD depth_shares_;
    Matrix variance_;
    Matrix third_;
    Matrix fourth_;
    /// Transposed, for single pairs.
    Matrix variance_by_gene_;
    Matrix third_by_gene_;
};

}  // namespace detail
}  // namespace scena::inline SCENA_ABI
