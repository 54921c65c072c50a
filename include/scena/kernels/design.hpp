#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "scena/data/covariates.hpp"
#include "scena/data/sparse_cells.hpp"
#include "scena/kernels/knots.hpp"
#include "scena/linalg/symmetric.hpp"
#include "scena/linalg/vectors.hpp"

namespace scena::inline SCENA_ABI {

/// The design matrix D, a sparse terms x cells matrix. The first terms interpolate any smooth
/// function of log depth, and sum to 1. The rest are the covariates, each crossed with a coarser
/// set of knots, since a batch shifts the counts of deep cells more.
class Design {
public:
    SCENA_DECLARED Design(const VectorD& log_depth, Index depth_knots,
                          const std::vector<Covariate>& covariates, const Context& context);

    [[nodiscard]] Index size() const { return terms_.gene_count; }
    [[nodiscard]] const Knots& knots() const { return knots_; }
    /// The terms of cell `c`; the `genes` of the result hold the terms' indices.
    [[nodiscard]] CellEntries cell(Index c) const { return terms_.cell(c); }
    [[nodiscard]] const SparseCells& terms() const { return terms_; }
    /// The Gram matrix D Dᵀ.
    [[nodiscard]] const MatrixD& gram() const { return gram_; }
    /// Q, such that the rows of Qᵀ D are an orthonormal basis of the intercept and covariates.
    [[nodiscard]] const MatrixD& covariate_basis() const { return covariates_; }

    /// As `covariate_basis`, but also spanning every function of depth.
    [[nodiscard]] MatrixD full_basis(const Context& context) const {
        return orthonormalized(tabulate<double>(size(), size(), std::equal_to<Index>{}), context);
    }

    /// An orthonormal basis of the polynomials in log depth up to `degree`, after regressing out
    /// the covariates.
    [[nodiscard]] MatrixD trend_basis(Index degree, const Context& context) const {
        MatrixD powers = tabulate<double>(size(), degree, [&](Index j, Index k) {
            return j < knots_.count ? std::pow(knots_[j], k + 1) : 0;
        });
        multiply_into(powers, covariates_,
                      product(covariates_.transpose(), product(gram_, powers, context), context),
                      context, {-1, 1});
        return orthonormalized(powers, context);
    }

private:
    /// The terms of one covariate.
    struct Crossed {
        Knots knots;
        Index first;
        /// The fraction of the cells at each level.
        VectorD shares;
        /// The mean of a numeric covariate.
        float centre = 0;

        Crossed(const Covariate& covariate, const VectorD& sorted_log_depth, Index first_term)
            : first(first_term), shares(VectorD::Zero(covariate.levels)) {
            constexpr Index cells_per_knot = 25;
            constexpr Index max_knots = 3;
            const Index cells = sorted_log_depth.size();
            for (const Index level : covariate.level) ++shares[level];
            const Index present = std::max<Index>(count_above(shares, 0), 1);
            for (double& share : shares) share /= static_cast<double>(cells);
            // The tails are trimmed, since an outer knot supported by a few cells of extreme depth
            // would fit them exactly.
            const Index tail = std::min(present * cells_per_knot, cells / 4);
            knots = Knots::spanning(
                tabulate<double>(cells - 2 * tail,
                                 [&](Index c) { return sorted_log_depth[tail + c]; }),
                std::min(cells / present / cells_per_knot, max_knots));
            if (covariate.levels > 1) return;
            centre = static_cast<float>(sum_of(cells, [&](Index c) { return covariate.value[c]; }) /
                                        static_cast<double>(cells));
        }

        [[nodiscard]] Index term(Index level, Index knot) const {
            return first + level * knots.count + knot;
        }
    };

    /// The intercept, and each level's difference from the mean level. The levels themselves would
    /// add up to the trend in depth, which is signal where cell types differ in depth.
    [[nodiscard]] MatrixD contrasts(const std::vector<Crossed>& covariates) const {
        const Index skipped = knots_.count - 1;
        MatrixD columns = tabulate<double>(size(), size() - skipped, [&](Index j, Index k) {
            return j == k + skipped || (k == 0 && j < knots_.count);
        });
        for (const Crossed& crossed : covariates) {
            const Index levels = crossed.shares.size();
            if (levels == 1) continue;
            for (Index level = 0; level < levels; ++level) {
                for (Index knot = 0; knot < crossed.knots.count; ++knot) {
                    for (Index other = 0; other < levels; ++other) {
                        columns(crossed.term(other, knot), crossed.term(level, knot) - skipped) -=
                            crossed.shares[level];
                    }
                }
            }
        }
        return columns;
    }

    void push(Index first, Knots::Interpolation index, float value) {
        terms_.push(first + index.knot, value * (1 - index.next));
        terms_.push(first + index.knot + 1, value * index.next);
    }

    [[nodiscard]] MatrixD orthonormalized(const MatrixD& terms, const Context& context) const {
        const auto spectrum = symmetric_eigen(
            product(terms.transpose(), product(gram_, terms, context), context), context);
        const VectorD& values = spectrum.values;
        Index rank = 0;
        while (rank < values.size() && values[rank] > 1e-6 + 1e-11 * values[0]) ++rank;
        const auto scaled = [&](Index j, Index k) {
            return spectrum.vectors(j, k) / std::sqrt(values[k]);
        };
        return product(terms, tabulate<double>(values.size(), rank, scaled), context);
    }

    Knots knots_;
    SparseCells terms_;
    MatrixD gram_;
    MatrixD covariates_;
};

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/kernels/design.ipp"
#endif
