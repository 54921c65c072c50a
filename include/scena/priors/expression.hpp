#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "scena/core/random.hpp"
#include "scena/linalg/correlation.hpp"
#include "scena/priors/auxiliary.hpp"

namespace scena::inline SCENA_ABI {

/// Other expression data as a prior: Pearson's correlation of its log2(1 + x).
template <class Derived>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): as in Auxiliary
class ExpressionPrior : public Auxiliary<Derived, Counts> {
public:
    using Auxiliary<Derived, Counts>::Auxiliary;

    /// A larger set is sampled: its correlations are then known to about 0.02.
    static constexpr Index max_samples = 3000;

    [[nodiscard]] SingleEstimate convert(const Indices& positions, const Context& context) const {
        return factor_estimate(Derived::name, standardized(positions, context));
    }

    /// Without the profile that all genes share, which reflects how the source was normalised.
    [[nodiscard]] SingleEstimate semidefinite(const Indices& positions,
                                              const Context& context) const {
        Matrix factor = standardized(positions, context);
        const Vector present = row_squares(factor);
        const Index genes = factor.rows();
        const float count = std::max(inner_product(present.data(), present.data(), genes), 1.0F);
        for (Index s = 0; s < factor.cols(); ++s) {
            add_scaled(&factor(0, s), -inner_product(&factor(0, s), present.data(), genes) / count,
                       present.data(), genes);
        }
        return factor_estimate(Derived::name, std::move(factor));
    }

    [[nodiscard]] double kernel_bytes(Index genes) const {
        return bytes_of(genes, std::min(max_samples, this->data().cell_count()));
    }

private:
    [[nodiscard]] Matrix standardized(const Indices& positions, const Context& context) const {
        const Counts& source = this->data();
        const Indices requested = detail::invert_positions(positions, source.gene_count());
        const Indices samples =
            sample_indices(source.cell_count(), max_samples, Random(context.seed, "prior samples"));
        Matrix logs = Matrix::Zero(std::ssize(positions), std::ssize(samples));
        for (Index s = 0; s < logs.cols(); ++s) {
            const auto [genes, values] = source.matrix().cell(samples[s]);
            for (std::size_t k = 0; k < genes.size(); ++k) {
                if (requested[genes[k]] != absent)
                    logs(requested[genes[k]], s) = std::log2(1 + values[k]);
            }
        }
        return standardize_rows(std::move(logs));
    }
};

/// Bulk RNA-seq, genes x tissues.
struct Bulk : ExpressionPrior<Bulk> {
    using ExpressionPrior::ExpressionPrior;
    static constexpr const char* name = "bulk";
};

/// A second single-cell set.
struct SingleCell : ExpressionPrior<SingleCell> {
    using ExpressionPrior::ExpressionPrior;
    static constexpr const char* name = "single_cell";
};

}  // namespace scena::inline SCENA_ABI
