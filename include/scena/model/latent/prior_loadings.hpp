#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "scena/linalg/nnls.hpp"
#include "scena/linalg/symmetric.hpp"
#include "scena/model/gene_prior.hpp"
#include "scena/model/latent/posterior_genes.hpp"

/// How priors inform the dense loadings. Each step is a regression of what the counts show on what
/// a prior predicts, so a prior that predicts nothing gets no weight.

namespace scena::inline SCENA_ABI {

namespace detail {

/// K X, without the diagonal of K, with each row divided by that of |K| `weights` plus one typical
/// weight: the weighted mean of X over a gene's neighbours.
SCENA_DECLARED [[nodiscard]] inline Matrix average_neighbours(const SingleEstimate& kernel,
                                                              const Matrix& values,
                                                              const Vector& weights,
                                                              const Context& context) {
    const Index genes = values.rows();
    const Matrix weighted = scaled_rows(values, weights);
    const auto strips = split_range(genes, PairTable::strip_height);
    Matrix sums = Matrix::Zero(genes, values.cols());
    Vector totals = Vector::Zero(genes);
    parallel_for(context, std::ssize(strips), [&](Index s, int) {
        const Range rows = strips[s];
        for (const Range columns : strips) {
            const bool is_upper = rows.first <= columns.first;
            const Tile tile = is_upper ? Tile{rows, columns} : Tile{columns, rows};
            Matrix block(tile.rows.size, tile.columns.size);
            kernel.fill(tile, block);
            if (!is_upper)
                block = tabulate(rows.size, columns.size,
                                 [&](Index i, Index j) { return block(j, i); });
            for (Index j = 0; j < columns.size; ++j) {
                if (rows.first == columns.first) block(j, j) = 0;
                for (Index i = 0; i < rows.size; ++i)
                    totals[rows.first + i] += std::abs(block(i, j)) * weights[columns.first + j];
            }
            multiply_into(sums.middleRows(rows.first, rows.size), block,
                          weighted.middleRows(columns.first, columns.size), context, {1, 1});
        }
    });
    const auto typical = static_cast<float>(0.1 * median(weights) + 1e-20);
    return scaled_rows(std::move(sums),
                       tabulate(genes, [&](Index g) { return 1 / (totals[g] + typical); }));
}

/// Regression in which each coefficient has its own normal prior, whose variance is fitted
/// (automatic relevance determination). Coefficients within about 1.5 standard errors become 0.
SCENA_DECLARED [[nodiscard]] inline VectorD regress_sparsely(const MatrixD& gram,
                                                             const VectorD& cross,
                                                             double response_squares, Index rows) {
    const Index size = cross.size();
    VectorD coefficients = VectorD::Zero(size);
    VectorD residual_cross = cross;
    double noise = response_squares / static_cast<double>(rows);
    for (int round = 0; round < 40; ++round) {
        for (Index j = 0; j < size; ++j) {
            if (gram(j, j) <= 0) continue;
            const double estimate = coefficients[j] + residual_cross[j] / gram(j, j);
            const double shrunk =
                estimate *
                std::max(1 - 2.5 * noise / (gram(j, j) * squared(estimate) + 1e-300), 0.0);
            for (Index i = 0; i < size; ++i)
                residual_cross[i] -= gram(i, j) * (shrunk - coefficients[j]);
            coefficients[j] = shrunk;
        }
        noise = std::max(response_squares - sum_of(size,
                                                   [&](Index j) {
                                                       return coefficients[j] *
                                                              (cross[j] + residual_cross[j]);
                                                   }),
                         0.0) /
                static_cast<double>(rows);
    }
    return coefficients;
}

/// The prior mean of the loadings. Each factor's `unshrunk` loadings are regressed on those of the
/// references, and on their own mean over each gene's neighbours in each kernel.
SCENA_DECLARED [[nodiscard]] inline Matrix predict_loadings(const Matrix& unshrunk,
                                                            const Matrix& noise,
                                                            const GenePriors& priors,
                                                            const Context& context) {
    const Index genes = unshrunk.rows();
    const Index rank = unshrunk.cols();
    Matrix predicted = Matrix::Zero(genes, rank);
    if (priors.empty() || rank == 0) return predicted;
    const Vector mean_noise = tabulate(genes, [&](Index g) {
        return sum_of(rank, [&](Index k) { return noise(g, k); }) / static_cast<double>(rank);
    });
    const double typical_noise = median(mean_noise);
    const Vector weights =
        tabulate(genes, [&](Index g) { return 1 / (mean_noise[g] + typical_noise); });
    std::vector<Matrix> neighbours;
    std::vector<const float*> shared_columns;
    for (const GenePrior& prior : priors) {
        neighbours.push_back(average_neighbours(prior.kernel, unshrunk, weights, context));
        for (Index k = 0; k < prior.loadings.cols(); ++k)
            shared_columns.push_back(&prior.loadings(0, k));
    }
    // The first column is an intercept, which the mixture prior fits again.
    const Vector ones = Vector::Ones(genes);
    shared_columns.insert(shared_columns.begin(), ones.data());
    const Vector root_weights = tabulate(genes, [&](Index g) { return std::sqrt(weights[g]); });
    parallel_for(context, rank, [&](Index k, int) {
        std::vector<const float*> columns = shared_columns;
        for (const Matrix& each : neighbours) columns.push_back(&each(0, k));
        const Index size = std::ssize(columns);
        columns.push_back(&unshrunk(0, k));
        const Matrix design = tabulate(
            genes, size + 1, [&](Index g, Index j) { return columns[j][g] * root_weights[g]; });
        const Matrix products = gram(design.transpose(), context);
        const auto centred = [&](Index i, Index j) {
            return products(i, j) - products(i, 0) * products(0, j) / products(0, 0);
        };
        const VectorD coefficients = regress_sparsely(
            tabulate<double>(size - 1, size - 1,
                             [&](Index i, Index j) { return centred(i + 1, j + 1); }),
            tabulate<double>(size - 1, [&](Index i) { return centred(i + 1, size); }),
            centred(size, size), genes);
        for (Index j = 1; j < size; ++j)
            add_scaled(&predicted(0, k), static_cast<float>(coefficients[j - 1]), columns[j],
                       genes);
    });
    return predicted;
}

/// The loadings of the reference's factors that these cells have beyond their own dense factors.
/// With a Λ = U D Vᵀ, the residual R gives the covariance T = Uᵀ R U of those factors, with the
/// noise of a few variables and not of all genes. Its prior is T_kl ~ N(β D_k² δ_kl, τ² D_k² D_l²):
/// the reference's own proportions, up to β. β and τ maximise the marginal likelihood.
SCENA_DECLARED [[nodiscard]] inline Matrix transfer_factors(const Matrix& reference,
                                                            const PosteriorGenes& genes,
                                                            const PairTable& observed,
                                                            const Matrix& dense,
                                                            const Context& context) {
    const Index gene_count = genes.size();
    const Vector attenuation = genes.get_attenuations();
    const Matrix scaled = scaled_rows(reference, attenuation);
    const auto spectrum = symmetric_eigen(gram(scaled.transpose(), context), context);
    Index rank = 0;
    while (rank < spectrum.values.size() && spectrum.values[rank] > 0.02F) ++rank;
    if (rank == 0) return Matrix::Zero(gene_count, 0);
    const Matrix whitening = tabulate(reference.cols(), rank, [&](Index j, Index k) {
        return spectrum.vectors(j, k) / std::sqrt(spectrum.values[k]);
    });
    const Matrix basis = product(scaled, whitening, context);
    const Vector communality = row_squares(dense);
    Matrix image = observed.times(basis, context);
    image -= scaled_rows(
        basis, tabulate(gene_count, [&](Index g) { return observed(g, g) - communality[g]; }));
    multiply_into(image, dense, product(dense.transpose(), basis, context), context, {-1, 1});
    const Matrix covariance = product(basis.transpose(), image, context);

    const auto get_noise = [&](Index k, Index l) {
        return (k == l ? 2.0 : 1.0) * (1 + std::max(covariance(k, k), 0.0F)) *
               (1 + std::max(covariance(l, l), 0.0F)) / static_cast<double>(genes.free_cells);
    };
    const auto get_prior_variance = [&](Index k, Index l, double spread) {
        // The own factors have taken the strongest directions, so the spread levels off.
        return (k == l ? 2 : 1) * squared(spread) * std::min<double>(spectrum.values[k], 3) *
               std::min<double>(spectrum.values[l], 3);
    };
    const auto get_prior_scale = [&](Index k) { return std::min<double>(spectrum.values[k], 3); };
    double best_proportion = 0;
    double best_spread = 0;
    double min_deviance = HUGE_VAL;
    for (int step = 0; step < 24; ++step) {
        const double spread = 0.005 * std::pow(1.3, step);
        const auto get_variance = [&](Index k, Index l) {
            return get_noise(k, l) + get_prior_variance(k, l, spread);
        };
        const double proportion = std::max(
            sum_of(rank,
                   [&](Index k) {
                       return covariance(k, k) * get_prior_scale(k) / get_variance(k, k);
                   }) /
                sum_of(rank,
                       [&](Index k) { return squared(get_prior_scale(k)) / get_variance(k, k); }),
            0.0);
        const double deviance = sum_of(rank, [&](Index l) {
            return sum_of(l + 1, [&](Index k) {
                return squared(covariance(k, l) - (k == l ? proportion * get_prior_scale(k) : 0)) /
                           get_variance(k, l) +
                       std::log(get_variance(k, l));
            });
        });
        if (deviance < min_deviance)
            std::tie(min_deviance, best_proportion, best_spread) =
                std::tuple(deviance, proportion, spread);
    }
    const auto posterior = symmetric_eigen(
        tabulate(rank, rank,
                 [&](Index k, Index l) {
                     const double mean = k == l ? best_proportion * get_prior_scale(k) : 0;
                     const double variance = get_prior_variance(k, l, best_spread);
                     return mean +
                            (covariance(k, l) - mean) * variance / (variance + get_noise(k, l));
                 }),
        context);
    Index kept = 0;
    while (kept < rank && posterior.values[kept] > 0.005F) ++kept;
    const Matrix root = tabulate(rank, kept, [&](Index j, Index k) {
        return posterior.vectors(j, k) * std::sqrt(posterior.values[k]);
    });
    return scaled_rows(product(reference, product(whitening, root, context), context),
                       tabulate(gene_count, [&](Index g) { return genes[g].informative(); }));
}

/// Sums over the pairs above the diagonal of the products of several matrices, whose tiles
/// `fill(index, tile, values)` writes.
SCENA_DECLARED [[nodiscard]] inline MatrixD sum_pair_gram(
    Index count, Index genes, const Context& context,
    const std::function<void(Index, Tile, MatrixSpan)>& fill) {
    const auto tiles = upper_tiles(genes, {0, genes});
    std::vector<Matrix> by_tile(tiles.size());
    parallel_for(context, std::ssize(tiles), [&](Index t, int) {
        const Tile tile = tiles[t];
        Matrix columns(tile.rows.size * tile.columns.size, count);
        for (Index m = 0; m < count; ++m) {
            Eigen::Map<Matrix> values(&columns(0, m), tile.rows.size, tile.columns.size);
            fill(m, tile, values);
            for (Index j = 0; j < values.cols(); ++j)
                std::fill(&values(0, j) + rows_above_diagonal(tile, j),
                          &values(0, j) + values.rows(), 0.0F);
        }
        by_tile[t] = gram(columns.transpose(), context);
    });
    return tabulate<double>(count, count, [&](Index i, Index j) {
        return sum_of(std::ssize(tiles), [&](Index t) { return by_tile[t](i, j); });
    });
}

}  // namespace detail

}  // namespace scena::inline SCENA_ABI
