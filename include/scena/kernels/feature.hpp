#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "scena/data/cell_sums.hpp"
#include "scena/kernels/design.hpp"

namespace scena::inline SCENA_ABI {

/// One number for each non-zero of a chunk.
using Entries = Vector;

/// The entries `value(gene, count)`.
template <class Value>
[[nodiscard]] Entries map_entries(const SparseCells& chunk, const Value& value) {
    return tabulate(chunk.nonzeros(),
                    [&](Index k) { return value(chunk.genes[k], chunk.values[k]); });
}

/// A dense genes x cells function of the counts that is never stored: Z = S + T D. The sparse term
/// S is zero wherever the count is, and the baseline T is what the design D predicts, so that
/// centring and regression keep the counts sparse.
struct Feature {
    /// S at the non-zeros of a chunk, which holds the given cells.
    std::function<Entries(const SparseCells& chunk, Range cells)> sparse_term;
    /// D, or null for Z = S.
    std::shared_ptr<const Design> design = {};
    /// Tᵀ: terms x genes.
    MatrixD baseline = {};
    /// D Sᵀ: terms x genes. `measure` fills it.
    MatrixD design_sums = {};
    /// An optional final transform of a dense block of all genes x `cells`. If set, the sparse
    /// kernels cannot be used.
    std::function<void(MatrixSpan block, Range cells)> finish = {};

    /// Returns D Zᵀ: terms x genes.
    [[nodiscard]] MatrixD design_products(const Context& context) const {
        MatrixD products = design_sums;
        multiply_into(products, design->gram(), baseline, context, {1, 1});
        return products;
    }

    /// Subtracts from each gene its least-squares fit on `basis`, one of the design's bases.
    void regress_out(const MatrixD& basis, const Context& context) {
        multiply_into(baseline, basis,
                      product(basis.transpose(), design_products(context), context), context,
                      {-1, 1});
    }
};

/// The feature that equals the raw counts.
[[nodiscard]] inline Feature count_feature() {
    return {[](const SparseCells& chunk, Range) {
        return map_entries(chunk, [](Index, float count) { return count; });
    }};
}

/// Features on one design, with the sums that give each gene's inner products among them.
struct MeasuredFeatures {
    std::vector<Feature> features;
    /// Row i * features + j, for j <= i, holds each gene's sum of S_i S_j.
    MatrixD sparse_term_products;

    /// Each gene's sum over the cells of Z_i Z_j, for j <= i, under the present baselines.
    [[nodiscard]] VectorD inner(Index i, Index j, const Context& context) const {
        const Feature& a = features[i];
        const Feature& b = features[j];
        const MatrixD products = b.design_products(context);
        return tabulate<double>(products.cols(), [&](Index g) {
            return sparse_term_products(i * std::ssize(features) + j, g) +
                   sum_of(products.rows(), [&](Index t) {
                       return a.design_sums(t, g) * b.baseline(t, g) +
                              products(t, g) * a.baseline(t, g);
                   });
        });
    }

    /// 1 / |Z_i| for each gene, or 0 if |Z_i| is within rounding error of zero.
    [[nodiscard]] Vector inverse_length(Index i, const Context& context) const {
        const VectorD squares = inner(i, i, context);
        return tabulate(squares.size(), [&](Index g) {
            const double rounding =
                1e-9 * sparse_term_products(i * std::ssize(features) + i, g) + 1e-20;
            return squares[g] > rounding ? 1 / std::sqrt(squares[g]) : 0;
        });
    }
};

/// Computes the sums of `features` on `design`, in one pass for each pair of features. A missing
/// baseline is set to zeros.
SCENA_DECLARED [[nodiscard]] MeasuredFeatures measure(const Cells& source,
                                                      std::vector<Feature> features,
                                                      const std::shared_ptr<const Design>& design,
                                                      const Context& context);

/// The feature whose gene g is `a_weight[g] * a + b_weight[g] * b`, for two measured features.
[[nodiscard]] inline Feature combine(const Feature& a, const Vector& a_weight, const Feature& b,
                                     const Vector& b_weight) {
    const auto sparse_term = [of_a = a.sparse_term, of_b = b.sparse_term, a_weight, b_weight](
                                 const SparseCells& chunk, Range cells) {
        Entries sum = of_a(chunk, cells);
        const Entries other = of_b(chunk, cells);
        for (Index k = 0; k < sum.size(); ++k) {
            sum[k] = a_weight[chunk.genes[k]] * sum[k] + b_weight[chunk.genes[k]] * other[k];
        }
        return sum;
    };
    const auto mix = [&](const MatrixD& x, const MatrixD& y) {
        return tabulate<double>(x.rows(), x.cols(), [&](Index t, Index g) {
            return x(t, g) * a_weight[g] + y(t, g) * b_weight[g];
        });
    };
    return {sparse_term, a.design, mix(a.baseline, b.baseline), mix(a.design_sums, b.design_sums)};
}

/// Expands a feature to dense blocks, a chunk at a time.
class FeatureExpander {
public:
    explicit FeatureExpander(const Feature& feature)
        : feature_(&feature),
          baseline_(tabulate(feature.baseline.cols(), feature.baseline.rows(),
                             [&](Index g, Index t) { return feature.baseline(t, g); })) {}

    /// Writes T D for `cell` to `out`. The feature must have a design.
    void fill_baseline(Index cell, float* out) const {
        std::fill_n(out, baseline_.rows(), 0.0F);
        const auto [terms, weights] = feature_->design->cell(cell);
        for (std::size_t t = 0; t < terms.size(); ++t)
            add_scaled(out, weights[t], &baseline_(0, terms[t]), baseline_.rows());
    }

    /// Z for all genes of the chunk's cells.
    void fill(const SparseCells& chunk, Range cells, Matrix& block) const {
        block.resize(chunk.gene_count, cells.size);
        if (!feature_->design) block.setZero();
        const Entries sparse_term = feature_->sparse_term(chunk, cells);
        for (Index c = 0; c < cells.size; ++c) {
            if (feature_->design) fill_baseline(cells.first + c, &block(0, c));
            for (auto k = chunk.offsets[c]; k < chunk.offsets[c + 1]; ++k) {
                block(chunk.genes[k], c) += sparse_term[k];
            }
        }
        if (feature_->finish) feature_->finish(block, cells);
    }

private:
    const Feature* feature_;
    Matrix baseline_;
};

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/kernels/feature.ipp"
#endif
