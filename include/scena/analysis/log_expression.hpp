#pragma once

#include <utility>
#include <vector>

#include "scena/model/sample.hpp"

namespace scena::inline SCENA_ABI {

/// A sample's log values, less each gene's mean and the covariates' effects. They are expanded a
/// chunk of cells at a time and never held whole.
class LogExpression {
public:
    SCENA_DECLARED explicit LogExpression(const Sample& sample)
        : cells_(sample.cells()), context_(sample.context()) {
        require_memory(context_, peak_bytes(cells_, sample.density(), context_),
                       "reading the cells' log values", "raise " + setting("memory"));
        const auto design = sample.design(1);
        auto measured = measure(cells_, {sample.log_values()}, design, context_);
        measured.features[0].regress_out(design->covariate_basis(), context_);
        const auto degrees_of_freedom = static_cast<double>(cells_.cell_count() - 1);
        const Vector inverse_lengths = measured.inverse_length(0, context_);
        variance_ = tabulate<double>(inverse_lengths.size(), [&](Index g) {
            const double inverse = inverse_lengths[g];
            return inverse > 0 ? 1 / (inverse * inverse * degrees_of_freedom) : 0;
        });
        logs_ = std::move(measured.features[0]);
    }

    /// A chunk is held dense, and about six times over as its non-zeros.
    [[nodiscard]] static double peak_bytes(const Cells& cells, double density,
                                           const Context& context) {
        return thread_count(context) * (1 + 6 * density) *
               bytes_of(cells.gene_count(), chunk_size(cells));
    }

    [[nodiscard]] Index gene_count() const { return cells_.gene_count(); }
    [[nodiscard]] Index cell_count() const { return cells_.cell_count(); }
    [[nodiscard]] const Context& context() const { return context_; }
    /// Of each gene; exactly 0 for a constant one.
    [[nodiscard]] const VectorD& variance() const { return variance_; }

    void require_genes(Index count) const {
        if (count == gene_count()) return;
        throw InputError("the correlations are of ", count, " genes and the counts of ",
                         gene_count(), "; give the same genes in both");
    }

    /// Cells x columns: Zᵀ `weights`, where Z holds these values, if asked at unit variance.
    SCENA_DECLARED [[nodiscard]] Matrix scores(Matrix weights, bool standardize = true) const;

    /// Genes x (groups + 1): each gene's sum over the cells of each group, then its sum of squares
    /// over all of those. A cell with a negative label is left out.
    SCENA_DECLARED [[nodiscard]] MatrixD group_sums(const Indices& labels, Index groups) const;

private:
    Cells cells_;
    Context context_;
    Feature logs_;
    VectorD variance_;
};

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/analysis/log_expression.ipp"
#endif
