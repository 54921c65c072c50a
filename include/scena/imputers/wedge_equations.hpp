#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "scena/data/sparse_products.hpp"

/// The least-squares problem of one cell, or of one gene, with the other factor F fixed: minimise
/// xᵀQx - 2bᵀx over x >= 0, where, with sums over the non-zeros a_k alone,
///     Q = λ² F Fᵀ + (1 - λ²) Σ f_k f_kᵀ   and   b = Σ a_k f_k.

namespace scena::inline SCENA_ABI {
namespace detail {

/// Adds to `sums` the tile of Σ f fᵀ that starts at row i and column j, and is held in registers:
/// `height` of them to a column.
template <class Vectors, Index height, Index width>
void add_outer_tile(CellEntries entries, const MatrixView& factor, Index i, Index j, float* sums) {
    const Index stride = factor.rows();
    RegisterBlock<Vectors, height * Vectors::floats> tile[width];
    for (const Index position : entries.genes) {
        const float* const column = factor.data() + position * stride;
#pragma GCC unroll 8
        for (Index t = 0; t < width; ++t) tile[t].add(column[j + t], column + i);
    }
#pragma GCC unroll 8
    for (Index t = 0; t < width; ++t) tile[t].add_to(1, sums + (j + t) * stride + i);
}

/// Adds the entries to `sums`: Σ f fᵀ to the lower triangle of its square part, and Σ a f to the
/// column after it. `factor` has padded rows.
inline void add_wedge_sums(CellEntries entries, const MatrixView& factor, Index rank, float* sums) {
    constexpr Index entries_in_cache = 128;
    const Index rows = factor.rows();
    for (Index begin = 0; begin < entries.size(); begin += entries_in_cache) {
        const Index size = std::min(entries_in_cache, entries.size() - begin);
        const CellEntries part{entries.genes.subspan(begin, size),
                               entries.values.subspan(begin, size)};
        const std::array<std::int64_t, 2> ends{0, size};
        add_sparse_product(Matrix::Map(sums + rows * rows, rows, 1), factor, {ends, part});
        dispatch([&]<class Vectors>(Vectors) {
            constexpr Index floats = Vectors::floats;
            for (Index j = 0; j < rank; j += 8) {
                Index i = j / floats * floats;
                // The loop is bound by loads, and a squarer tile needs fewer.
                for (; i + floats < rank; i += 2 * floats) {
                    add_outer_tile<Vectors, 2, 4>(part, factor, i, j, sums);
                    add_outer_tile<Vectors, 2, 4>(part, factor, i, j + 4, sums);
                }
                if (i < rank) add_outer_tile<Vectors, 1, 8>(part, factor, i, j, sums);
            }
        });
    }
}

inline constexpr Index lane_count = BaselineRegisters::floats;

/// Solves `lane_count` problems at once by coordinate descent, one in each SIMD lane. A single
/// problem's chain of dependent steps would be latency-bound.
class WedgeEquations {
    /// A register of one value from each problem.
    using Lanes = BaselineRegisters::Register;

public:
    explicit WedgeEquations(Index rank)
        : rank_(rank), q_(rank * rank), b_(rank), x_(rank), gradient_(rank), inverse_(rank) {}

    /// The floats that `add_wedge_sums` fills for one problem.
    [[nodiscard]] static Index sums_size(Index rank) {
        return pad_to_cache_lines(rank) * (pad_to_cache_lines(rank) + 1);
    }

    /// Each column of `sums` is a problem; `shared` is F Fᵀ.
    void load(const MatrixView& sums, const Matrix& shared, float zero_weight) {
        const Index stride = pad_to_cache_lines(rank_);
        const auto gather = [&](Index offset) {
            Lanes across{};
            for (Index lane = 0; lane < sums.cols(); ++lane) across[lane] = sums(offset, lane);
            return across;
        };
        for (Index j = 0; j < rank_; ++j) {
            for (Index i = j; i < rank_; ++i) {
                q_[j * rank_ + i] = q_[i * rank_ + j] =
                    (1 - zero_weight) * gather(j * stride + i) + zero_weight * shared(i, j);
            }
            b_[j] = gather(stride * stride + j);
            const Lanes curvature = q_[j * rank_ + j];
            inverse_[j] = curvature > 1e-30F ? 1 / curvature : Lanes{};
        }
    }

    /// Improves the columns of `solutions` until a sweep gains less than `tolerance` of bᵀx.
    SCENA_DECLARED void solve(MatrixSpan solutions, int max_sweeps, float tolerance) {
        for (Index k = 0; k < rank_; ++k) {
            x_[k] = Lanes{};
            for (Index lane = 0; lane < solutions.cols(); ++lane) x_[k][lane] = solutions(k, lane);
            gradient_[k] = -b_[k];
        }
        for (Index k = 0; k < rank_; ++k) add_column(k, x_[k]);
        for (int sweep = 0; sweep < max_sweeps; ++sweep) {
            Lanes excess{};
            for (Index k = 0; k < rank_; ++k) {
                const Lanes unbounded = x_[k] - gradient_[k] * inverse_[k];
                const Lanes next = unbounded > 0 ? unbounded : Lanes{};
                const Lanes step = next - x_[k];
                x_[k] = next;
                add_column(k, step);
                excess += step * step * q_[k * rank_ + k] - tolerance * b_[k] * next;
            }
            bool converged = true;
            for (Index lane = 0; lane < solutions.cols(); ++lane) converged &= excess[lane] <= 0;
            if (converged) break;
        }
        for (Index lane = 0; lane < solutions.cols(); ++lane) {
            for (Index k = 0; k < rank_; ++k) solutions(k, lane) = x_[k][lane];
        }
    }

    /// xᵀQx - 2bᵀx at the last solution.
    [[nodiscard]] double value(Index lane) const {
        double sum = 0;
        for (Index k = 0; k < rank_; ++k) {
            sum += x_[k][lane] * (double{gradient_[k][lane]} - b_[k][lane]);
        }
        return sum;
    }

private:
    void add_column(Index k, Lanes step) {
        const Lanes* const column = &q_[k * rank_];
        Lanes* const gradient = gradient_.data();
        const Index rank = rank_;
#pragma GCC unroll 4
        for (Index i = 0; i < rank; ++i) gradient[i] += column[i] * step;
    }

    Index rank_;
    std::vector<Lanes> q_;
    std::vector<Lanes> b_;
    std::vector<Lanes> x_;
    std::vector<Lanes> gradient_;
    std::vector<Lanes> inverse_;
};

}  // namespace detail
}  // namespace scena::inline SCENA_ABI
