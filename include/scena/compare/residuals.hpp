#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include "scena/compare/plan.hpp"
#include "scena/compare/regression.hpp"
#include "scena/io/counts/regrouped_cells.hpp"

/// Each sample's correlations of the expression behind its counts.
///
/// A count x of mean m, its sample's at the cell's depth, has the residual z = (x - m) / √(m + φ
/// m²). Depth and the covariates are projected out of z. Counting noise leaves a share φ m² / (m +
/// φ m²) of its variance to expression, and the residuals' correlation is divided by what that
/// leaves of it. So neither depth nor mean expression passes for a change. The dispersion φ is the
/// pool's.

namespace scena::inline SCENA_ABI {

/// Counts that can be read one sample at a time.
struct SampleCounts {
    RegroupedCells cells;
    Index genes = 0;
    /// Of each cell.
    VectorD depth;
    std::vector<Covariate> covariates;
};

/// Lower triangles of sums over one sample's cells.
struct ResidualProducts {
    /// Of z_g z_h: the residuals' correlation.
    Matrix second;
    /// Of z_g² z_h².
    Matrix fourth;
};

class SampleResiduals {
public:
    /// One sample's genes.
    struct Fit {
        /// Counts for each unit of depth.
        Vector rate;
        /// Genes x directions of `basis`.
        Matrix effects;
        /// What gives the residuals unit length.
        Vector scale;
        /// The mean and the standard deviation, over the cells, of the root of expression's share.
        Vector signal;
        Vector signal_spread;
        float degrees_of_freedom = 0;

        /// What counting noise leaves of a pair's correlation.
        [[nodiscard]] float attenuation(Index a, Index b) const {
            return signal[a] * signal[b] + signal_spread[a] * signal_spread[b];
        }
    };

    /// The mean of the pools' dispersions, on the log scale.
    Vector dispersion;
    /// The least of the pools' shares of expression in the variance; 0 for a gene that some pool
    /// hardly counts.
    Vector reliability;
    /// What the errors of the gene's dispersions add to the variance of a difference, over r².
    Vector error_variance;
    /// The cells that count the gene in an average sample of the pool that has fewest.
    Vector detected;

    /// The ranks of a team each fit their own donors.
    SCENA_DECLARED SampleResiduals(const SampleCounts& counts, const Contrast& contrast,
                                   const SampleRegression& regression, const Context& context)
        : counts_(counts), contrast_(contrast), context_(context), fits_(contrast.size()) {
        const auto donors = contrast.donors();
        const Range share = context.team.share(std::ssize(donors));
        donors_.assign(donors.begin() + share.first, donors.begin() + share.end());
        dispersion.setOnes(counts.genes);
        reliability.setOnes(counts.genes);
        error_variance.setZero(counts.genes);
        detected.setConstant(counts.genes, HUGE_VALF);
        starts_.resize(1 + std::ranges::max(contrast.samples, {}, &DonorSample::pool).pool);
        ProgressReporter stage(context, "fitting samples", contrast.size() / context.team.ranks());
        for (Index pool = 0; pool < std::ssize(starts_); ++pool) fit_pool(pool, regression, stage);
    }

    /// This rank's.
    [[nodiscard]] const std::vector<Range>& donors() const { return donors_; }
    [[nodiscard]] const Fit& fit(Index sample) const { return fits_[sample]; }

    /// `genes` are increasing positions.
    SCENA_DECLARED void multiply(Index sample, const Indices& genes,
                                 ResidualProducts& products) const {
        const Reader reader(*this, sample);
        const Fit& fitted = fits_[sample];
        const Index size = std::ssize(genes);
        products.second.resize(size, size);
        products.fourth.resize(size, size);
        for (const Range chunk : split_range(reader.depth.size(), chunk_cells)) {
            Matrix z(size, chunk.size);
            parallel_ranges(context_, chunk.size, part_cells, [&](Range part, int) {
                const Range cells{chunk.first + part.first, part.size};
                Matrix all = reader.residuals(cells, [](auto&&...) {});
                multiply_into(all, fitted.effects, reader.basis.middleCols(cells.first, cells.size),
                              context_, {-1, 1});
                for (Index c = 0; c < part.size; ++c) {
                    for (Index g = 0; g < size; ++g)
                        z(g, part.first + c) = all(genes[g], c) * fitted.scale[genes[g]];
                }
            });
            const Scaling add{1, chunk.first == 0 ? 0.0 : 1.0};
            multiply_lower_into(products.second, z, z.transpose(), context_, add);
            multiply_entries(z.data(), 1, z.data(), z.size());
            multiply_lower_into(products.fourth, z, z.transpose(), context_, add);
        }
    }

    static constexpr Index chunk_cells = 2048;

private:
    using Array = Eigen::ArrayXf;
    static constexpr Index part_cells = 64;

    /// Sums over one sample's cells, with V the variance that scales the residuals.
    struct Sums {
        /// Of z², after the projection.
        Array squares;
        /// Of x / V and m / V, which counting noise adds to that, as seen and as expected.
        Array noise;
        Array expected_noise;
        /// Of m² / V, which φ multiplies, and of its root.
        Array signal;
        Array root_signal;
        /// Of (z² - x / V)².
        Array excess_squares;
    };

    struct Reader {
        Cells cells;
        Vector depth;
        /// Directions x cells, orthonormal: a constant, log depth and the covariates.
        Matrix basis;
        const Vector& rate;
        const Vector& start;

        SCENA_DECLARED Reader(const SampleResiduals& all, Index sample)
            : cells(all.counts_.cells.group(all.contrast_.samples[sample].cells)),
              rate(all.fits_[sample].rate),
              start(all.starts_[all.contrast_.samples[sample].pool]) {
            const Indices& members = all.contrast_.samples[sample].cells;
            const Index size = std::ssize(members);
            depth = tabulate(size, [&](Index c) { return all.counts_.depth[members[c]]; });
            std::vector<VectorD> columns;
            detail::extend_basis(columns, VectorD::Ones(size));
            detail::extend_basis(
                columns, tabulate<double>(size, [&](Index c) { return std::log(depth[c]); }));
            for (const Covariate& covariate : all.counts_.covariates) {
                for (VectorD& column : detail::covariate_columns(covariate, members))
                    detail::extend_basis(columns, std::move(column));
            }
            basis = tabulate(std::ssize(columns), size,
                             [&](Index k, Index c) { return columns[k][c]; });
        }

        /// Genes x cells. `watch(x, m, 1 / √V)` sees each cell.
        template <class Watch>
        [[nodiscard]] Matrix residuals(Range range, const Watch& watch) const {
            SparseCells chunk;
            cells.read(range, chunk);
            Matrix z = to_dense(chunk);
            Array x;
            Array mean;
            Array inverse;
            for (Index c = 0; c < range.size; ++c) {
                x = z.col(c);
                mean = depth[range.first + c] * rate.array();
                inverse = (mean + start.array() * mean * mean).sqrt().inverse();
                z.col(c) = (x - mean) * inverse;
                watch(x, mean, inverse);
            }
            return z;
        }
    };

    /// Sets the rates. Gives for each gene the numerator and the denominator of a first φ, and the
    /// cells that count it.
    [[nodiscard]] Matrix fit_rates(Index sample) {
        const Indices& members = contrast_.samples[sample].cells;
        const Cells cells = counts_.cells.group(members);
        const VectorD depth = gather(counts_.depth, members);
        MatrixD sums = MatrixD::Zero(4, counts_.genes);
        SparseCells chunk;
        for (const Range range : split_range(depth.size(), chunk_cells)) {
            cells.read(range, chunk);
            for (Index c = 0; c < range.size; ++c) {
                for (auto k = chunk.offsets[c]; k < chunk.offsets[c + 1]; ++k) {
                    const double x = chunk.values[k];
                    double* gene = &sums(0, chunk.genes[k]);
                    gene[0] += x;
                    gene[1] += x * (x - 1);
                    gene[2] += x * depth[range.first + c];
                    gene[3] += 1;
                }
            }
        }
        const double total = depth.sum();
        const double squares = depth.squaredNorm();
        const Vector& rate = fits_[sample].rate =
            tabulate(counts_.genes, [&](Index g) { return std::max(sums(0, g), 0.5) / total; });
        return tabulate(counts_.genes, 3, [&](Index g, Index k) {
            const double expected = squared<double>(rate[g]) * squares;
            if (k == 2) return sums(3, g);
            return (k == 0 ? sums(1, g) - 2 * rate[g] * sums(2, g) + expected : expected) /
                   (rate[g] * depth.mean());
        });
    }

    SCENA_DECLARED [[nodiscard]] Sums fit_effects(Index sample) {
        const Reader reader(*this, sample);
        const Index cells = reader.depth.size();
        const Array zero = Array::Zero(counts_.genes);
        Sums sums{zero, zero, zero, zero, zero, zero};
        Fit& fitted = fits_[sample];
        fitted.degrees_of_freedom = static_cast<float>(cells - reader.basis.rows());
        fitted.effects.setZero(counts_.genes, reader.basis.rows());
        for (const Range range : split_range(cells, part_cells)) {
            const Matrix z = reader.residuals(
                range, [&](const Array& x, const Array& mean, const Array& inverse) {
                    sums.noise += x * inverse.square();
                    sums.expected_noise += mean * inverse.square();
                    sums.signal += (mean * inverse).square();
                    sums.root_signal += mean * inverse;
                    sums.excess_squares += (((x - mean).square() - x) * inverse.square()).square();
                });
            sums.squares += row_squares(z).array();
            multiply_into(fitted.effects, z,
                          reader.basis.middleCols(range.first, range.size).transpose(), context_,
                          {1, 1});
        }
        sums.squares -= row_squares(fitted.effects).array();
        return sums;
    }

    SCENA_DECLARED void fit_pool(Index pool, const SampleRegression& regression,
                                 ProgressReporter& stage) {
        const Index genes = counts_.genes;
        const Indices all = indices_where(
            contrast_.size(), [&](Index s) { return contrast_.samples[s].pool == pool; });
        Indices own = all;
        std::erase_if(own, [&](Index s) {
            return donors_.empty() || s < donors_.front().first || s >= donors_.back().end();
        });
        const Index count = std::ssize(own);
        const auto over_pool = [&](const std::function<double(Index)>& term) {
            return sum_of(std::ssize(all), [&](Index i) { return term(all[i]); });
        };
        const auto sum_over_ranks = [&](const std::function<double(Index, Index)>& term) {
            VectorD sums = VectorD::Zero(genes);
            for (Index i = 0; i < count; ++i) {
                for (Index g = 0; g < genes; ++g) sums[g] += term(i, g);
            }
            context_.team.all_reduce_sum(sums.data(), genes);
            return sums;
        };

        std::vector<Matrix> first(count);
        parallel_for(context_, count, [&](Index i, int) { first[i] = fit_rates(own[i]); });
        const auto column = [&](Index k) {
            return sum_over_ranks([&](Index i, Index g) { return first[i](g, k); });
        };
        const VectorD rough = column(0).cwiseQuotient(column(1));
        const VectorD seen = column(2);
        starts_[pool] = tabulate(genes, [&](Index g) { return std::clamp(rough[g], 0.05, 20.0); });

        std::vector<Sums> sums(count);
        parallel_for(context_, count, [&](Index i, int) {
            sums[i] = fit_effects(own[i]);
            stage.advance();
        });
        const auto share = [&](Index s) {
            return regression.linear(SampleRegression::mean_row, s);
        };
        const double pool_share = over_pool(share);
        const auto cells = [&](Index i) {
            return static_cast<double>(contrast_.samples[own[i]].cells.size());
        };
        const auto weight = [&](Index i) { return share(own[i]) / pool_share / cells(i); };
        const auto kept = [&](Index i) { return fits_[own[i]].degrees_of_freedom / cells(i); };
        const VectorD signal = sum_over_ranks(
            [&](Index i, Index g) { return weight(i) * kept(i) * sums[i].signal[g]; });
        const VectorD excess = sum_over_ranks([&](Index i, Index g) {
            return weight(i) * (sums[i].squares[g] - kept(i) * sums[i].noise[g]);
        });
        const VectorD variance = sum_over_ranks([&](Index i, Index g) {
            const double mean_part = squared<double>(sums[i].squares[g] - sums[i].noise[g]);
            return squared(weight(i)) *
                   std::max(sums[i].excess_squares[g] - mean_part / cells(i),
                            2 * squared<double>(sums[i].expected_noise[g]) / cells(i));
        });
        // A dispersion within its error of zero would make correlations without bound.
        const VectorD phi = tabulate<double>(genes, [&](Index g) {
            return std::max(std::max(excess[g], std::sqrt(variance[g])) / signal[g], 0.01);
        });
        const auto total = [&](Index i, Index g) {
            return sums[i].expected_noise[g] + phi[g] * sums[i].signal[g];
        };
        const auto reliable = [&](Index i, Index g) {
            return phi[g] * sums[i].signal[g] / total(i, g);
        };
        const VectorD typical =
            sum_over_ranks([&](Index i, Index g) { return weight(i) * cells(i) * reliable(i, g); });

        for (Index i = 0; i < count; ++i) {
            Fit& fitted = fits_[own[i]];
            fitted.scale = fitted.signal = fitted.signal_spread = Vector(genes);
            for (Index g = 0; g < genes; ++g) {
                // One sample that lacks the gene must not drown the others in its noise.
                const double root = std::sqrt(std::max(reliable(i, g), typical[g] / 4));
                const double even =
                    std::min(sums[i].root_signal[g] / std::sqrt(cells(i) * sums[i].signal[g]), 1.0);
                fitted.signal[g] = static_cast<float>(root * even);
                fitted.signal_spread[g] = static_cast<float>(root * std::sqrt(1 - even * even));
                fitted.scale[g] = static_cast<float>(
                    1 / std::sqrt(std::max<double>(sums[i].squares[g], kept(i) * total(i, g) / 4)));
            }
        }
        constexpr double min_cells = 10;
        const double pull = over_pool([&](Index s) { return regression.coefficient(s); });
        for (Index g = 0; g < genes; ++g) {
            const double error = std::sqrt(variance[g]) / signal[g] / phi[g];
            error_variance[g] += static_cast<float>(squared(pull * (1 - typical[g]) * error / 2));
            dispersion[g] *=
                static_cast<float>(std::pow(phi[g], 1 / static_cast<double>(starts_.size())));
            reliability[g] =
                std::min(reliability[g], seen[g] < min_cells ? 0 : static_cast<float>(typical[g]));
            detected[g] = std::min(detected[g],
                                   static_cast<float>(seen[g] / static_cast<double>(all.size())));
        }
    }

    const SampleCounts& counts_;
    const Contrast& contrast_;
    const Context& context_;
    std::vector<Range> donors_;
    std::vector<Fit> fits_;
    /// Each pool's first φ, which scales its residuals.
    std::vector<Vector> starts_;
};

}  // namespace scena::inline SCENA_ABI
