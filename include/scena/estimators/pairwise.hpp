#pragma once

#include <cmath>
#include <limits>
#include <memory>

#include "scena/estimators/observed_moments.hpp"

namespace scena::inline SCENA_ABI {

/// Pearson's correlation of each pair over the cells in which both genes are non-zero. With B the
/// mask of non-zeros, it follows from X Xᵀ, B Bᵀ, X Bᵀ and (X∘X) Bᵀ.
class PairwiseMoments {
public:
    SCENA_DECLARED [[nodiscard]] static std::shared_ptr<const PairwiseMoments> of(Sample& sample) {
        return sample.cache().get([&] { return PairwiseMoments(sample); });
    }

    /// The number of cells in which both genes of each pair are non-zero.
    [[nodiscard]] Matrix together(Tile tile) const { return (*together_)[tile]; }

    [[nodiscard]] PairSumsList sums() const {
        return {observed_->products, together_,    row_sums_,
                column_sums_,        row_squares_, column_squares_};
    }

    /// `undefined` goes where fewer than two cells are shared or a gene is constant in them.
    void fill(Tile tile, MatrixSpan values, float undefined) const {
        const Matrix count = together(tile);
        const Matrix products = (*observed_->products)[tile];
        const Matrix row_sums = (*row_sums_)[tile];
        const Matrix column_sums = (*column_sums_)[tile];
        const Matrix row_squares = (*row_squares_)[tile];
        const Matrix column_squares = (*column_squares_)[tile];
        for (Index j = 0; j < values.cols(); ++j) {
            for (Index i = 0; i < values.rows(); ++i) {
                const double n = count(i, j);
                const double a = row_sums(i, j);
                const double b = column_sums(i, j);
                const double spread_a = n * row_squares(i, j) - a * a;
                const double spread_b = n * column_squares(i, j) - b * b;
                const double r = (n * products(i, j) - a * b) /
                                 std::sqrt(std::abs(spread_a * spread_b) + 1e-300);
                // The rounding error that float sums leave in a variance of zero.
                const double rounding = n * (4e-7 + 2e-8 * n) / (1 + 1e-3 * n);
                const int defined = static_cast<int>(spread_a > rounding * row_squares(i, j)) &
                                    static_cast<int>(spread_b > rounding * column_squares(i, j));
                // The correlation of two points is exactly ±1.
                const double bounded =
                    n == 2 ? std::copysign(1.0, r) : std::min(std::max(r, -1.0), 1.0);
                values(i, j) = defined != 0 ? static_cast<float>(bounded) : undefined;
            }
        }
    }

private:
    SCENA_DECLARED explicit PairwiseMoments(Sample& sample)
        : observed_(detail::observed_values(sample)) {
        const auto& centred = observed_->centred;
        const auto mask =
            std::make_shared<const Feature>(Feature{[](const SparseCells& chunk, Range) {
                return map_entries(chunk, [](Index, float) { return 1; });
            }});
        const auto squares = std::make_shared<const Feature>(
            Feature{[centred](const SparseCells& chunk, Range cells) {
                const Entries values = centred->sparse_term(chunk, cells);
                return tabulate(values.size(), [&](Index k) { return values[k] * values[k]; });
            }});
        together_ = pair_sums(sample, mask, mask);
        row_sums_ = pair_sums(sample, centred, mask);
        column_sums_ = pair_sums(sample, mask, centred);
        row_squares_ = pair_sums(sample, squares, mask);
        column_squares_ = pair_sums(sample, mask, squares);
    }

    std::shared_ptr<const detail::ObservedValues> observed_;
    std::shared_ptr<const PairSums> together_;
    std::shared_ptr<const PairSums> row_sums_;
    std::shared_ptr<const PairSums> column_sums_;
    std::shared_ptr<const PairSums> row_squares_;
    std::shared_ptr<const PairSums> column_squares_;
};

/// Pairwise-complete Pearson, taking zeros as missing.
struct Pairwise {
    /// The value for a pair whose correlation is undefined. Use NaN to identify such pairs.
    float undefined = 0;

    SCENA_DECLARED [[nodiscard]] Estimates fit(Sample& sample) const {
        const auto moments = PairwiseMoments::of(sample);
        const auto fill = [moments, *this](Tile tile, MatrixSpan values) {
            moments->fill(tile, values, undefined);
        };
        return {{.name = "pairwise", .fill = fill, .sums = moments->sums()}};
    }

    [[nodiscard]] static double peak_bytes(Index genes, Index cells, const Context& context) {
        return pair_sums_bytes(6, genes, cells, context);
    }
};

}  // namespace scena::inline SCENA_ABI
