#pragma once

#include <algorithm>
#include <numeric>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "scena/imputers/imputer.hpp"
#include "scena/model/single_estimate.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// A sample's counts, with the rest of each cell's depth as one more gene, so that an imputer that
/// scales cells by their sums sees the depth over all genes. A `CellSource`.
class WithRestOfDepth {
public:
    explicit WithRestOfDepth(const Sample& sample) : sample_(&sample), genes_(sample.genes()) {
        for (std::string name = "other genes"; genes_.add(name) < sample.gene_count();) name += '_';
    }

    [[nodiscard]] const GeneIndex& genes() const { return genes_; }
    [[nodiscard]] const std::vector<std::string>& cells() const { return sample_->cells().cells(); }

    SCENA_DECLARED void read(Range cells, SparseCells& chunk) const {
        SparseCells own;
        sample_->cells().read(cells, own);
        chunk.reset(genes_.size());
        for (Index c = 0; c < cells.size; ++c) {
            const auto [genes, values] = own.cell(c);
            chunk.genes.insert(chunk.genes.end(), genes.begin(), genes.end());
            chunk.values.insert(chunk.values.end(), values.begin(), values.end());
            const double rest = sample_->totals().depth[cells.first + c] -
                                std::reduce(values.begin(), values.end(), 0.0);
            chunk.push(own.gene_count, static_cast<float>(std::max(rest, 0.0)));
            chunk.finish_cell();
        }
    }

private:
    const Sample* sample_;
    GeneIndex genes_;
};

}  // namespace detail

/// An imputer as an estimator: the genes' correlations after imputation, kept as a thin factor.
template <class I>
struct Imputed {
    static_assert(Imputer<I>,
                  "an imputer needs the const members `std::string name()` and "
                  "`scena::Imputation impute(const scena::Counts&, const scena::Context&)`");

    I imputer;

    [[nodiscard]] Estimates fit(Sample& sample) const {
        const std::string name = imputer.name();
        sample.require_counts(name);
        sample.require_no_covariates(name);
        const Context& context = sample.context();
        const Cells counts = input(sample);
        Matrix factor;
        bool converged = true;
        if constexpr (requires { imputer.imputed_factor(counts, context); }) {
            std::tie(factor, converged) = imputer.imputed_factor(counts, context);
        } else if constexpr (requires { imputer.correlation_factor(counts, context); }) {
            factor = imputer.correlation_factor(counts, context);
        } else {
            std::tie(factor, converged) = imputed_factor(imputer, held(counts, sample), context);
        }
        if (!converged) context.note(name, " stopped at its limit of rounds, before it converged");
        SingleEstimate estimate = factor_estimate(name, factor.topRows(sample.gene_count()));
        estimate.converged = converged;
        return {estimate};
    }

    [[nodiscard]] static double peak_bytes(Index genes, Index cells, const Context& /*context*/) {
        if constexpr (requires { I::needs; }) return I::needs.bytes(genes, cells);
        return 0;
    }

private:
    static constexpr bool equalized = requires { requires I::scale.total == 0; };
    static constexpr bool declares_depth = requires { requires I::scales_by_depth; };

    static Counts held(const Cells& counts, const Sample& sample) {
        Counts copy = collect(counts, sample.context());
        const VectorD& depth = sample.totals().depth;
        if (sample.normalizes_depth() && !equalized && !declares_depth)
            copy.set_full_depth({depth.data(), depth.data() + depth.size()});
        return copy;
    }

    /// The imputer's input. If the sample is depth-normalised and the imputer's `scale` is not, the
    /// counts are normalised here. An imputer with `scales_by_depth` gets the remaining depth as a
    /// last gene; any other gets it in `Counts::full_depth`.
    static Cells input(const Sample& sample) {
        if (!sample.normalizes_depth()) return sample.cells();
        if constexpr (equalized) {
            const Cells equal = Rescaled{detail::WithRestOfDepth(sample),
                                         {.total = median(sample.totals().depth), .log = false}};
            return select_genes(equal, all_indices(sample.gene_count()));
        } else if constexpr (declares_depth) {
            if (sample.totals().depth.sum() > (1 + 1e-6) * sample.totals().gene_sum.sum())
                return detail::WithRestOfDepth(sample);
        }
        return sample.cells();
    }
};

template <class I>
Imputed(I) -> Imputed<I>;

}  // namespace scena::inline SCENA_ABI
