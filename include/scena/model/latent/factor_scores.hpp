#pragma once

#include <algorithm>
#include <vector>

#include "scena/data/sparse_products.hpp"
#include "scena/model/latent/factors.hpp"
#include "scena/model/latent/posterior_genes.hpp"

namespace scena::inline SCENA_ABI {
namespace detail {

/// What one pass learns from the cells' scores V, which are not kept.
struct ScoreSums {
    /// (v / |v|) V: genes x factors.
    Matrix linear_projections;
    /// How much noisier a gene's projection is than if noise were even over the cells: a factor
    /// that rests on a few cells is easily matched by one stray count. Genes x factors.
    Matrix noise_inflation;
    /// Vᵀ Dᵀ: factors x terms.
    MatrixD design_projections;
    /// Cells of uneven noise count as fewer: (Σ noise)² / Σ noise².
    double effective_cells = 1;
};

class ScorePass {
public:
    ScorePass(const PosteriorGenes& genes, const WhitenedFactors& factors, const Context& context)
        : genes_(genes),
          factors_(factors),
          whitening_(factors.whitening.cwiseProduct(genes.log_scales())),
          rank_(factors.weights.cols()),
          padded_(pad_to_cache_lines(rank_ + 1)),
          weights_(AlignedMatrix::of_rows(padded_weights())),
          baseline_(tabulate(genes.size(), genes.log_feature.baseline.rows(),
                             [&](Index g, Index j) { return genes.log_feature.baseline(j, g); })),
          baseline_scores_(product(*weights_, baseline_, context)),
          baseline_gram_(gram(scaled_rows(baseline_, whitening_).transpose(), context)) {}

    [[nodiscard]] ScoreSums run(const Sample& sample) const {
        const Index genes = sample.gene_count();
        const Index terms = baseline_.cols();
        const auto add = [&](const SparseCells& chunk, Range cells, MatrixD& total) {
            total += (*sum_chunk(chunk, cells)).cast<double>();
        };
        const MatrixD sums = sum_over_cells(sample.cells(), sample.context(), "factor scores",
                                            2 * padded_, genes + terms + 1, add);
        ScoreSums result;
        result.design_projections =
            tabulate<double>(rank_, terms, [&](Index k, Index j) { return sums(k, genes + j); });
        const MatrixD from_baseline =
            product(result.design_projections, genes_.linear_feature.baseline, sample.context());
        result.linear_projections = tabulate(genes, rank_, [&](Index g, Index k) {
            return (sums(k, g) + from_baseline(k, g)) * genes_[g].linear_scale;
        });
        result.noise_inflation = tabulate(genes, rank_, [&](Index g, Index k) {
            const double scale = squared(genes_[g].log_scale);
            const double at_zeros = std::max(1 - scale * sums(padded_ + rank_, g), 0.0);
            return std::max(
                at_zeros + scale * static_cast<double>(sample.cell_count()) * sums(padded_ + k, g),
                0.5);
        });
        if (sums(1, genes + terms) > 0)
            result.effective_cells = squared(sums(0, genes + terms)) / sums(1, genes + terms);
        return result;
    }

private:
    /// A gene's column sums, over its non-zeros, v's excess times V, then u² V² and u². A term's
    /// column sums its weight times V. The last column sums each cell's noise and its square.
    [[nodiscard]] AlignedMatrix sum_chunk(const SparseCells& chunk, Range cells) const {
        const Index genes = chunk.gene_count;
        const SparseColumns design(genes_.log_feature.design->terms(), cells);
        Entries logs = genes_.log_feature.sparse_term(chunk, cells);
        AlignedMatrix aligned_scores(padded_, cells.size);
        auto scores = *aligned_scores;
        add_sparse_product(scores, *weights_, {chunk, logs});
        add_sparse_product(scores, baseline_scores_, design);
        AlignedMatrix aligned_squares(padded_, cells.size);
        auto squares = *aligned_squares;
        squares = scores.cwiseAbs2();
        for (Index c = 0; c < cells.size; ++c) squares(rank_, c) = 1;
        AlignedMatrix aligned_sums(2 * padded_, genes + baseline_.cols() + 1);
        auto sums = *aligned_sums;
        Vector at_zero(genes);
        for (Index c = 0; c < cells.size; ++c) {
            const CellEntries cell = chunk.cell(c);
            const CellEntries terms = genes_.log_feature.design->cell(cells.first + c);
            float noise = -inner_product(&squares(0, c), factors_.eigenvalues.data(), rank_);
            std::fill_n(at_zero.data(), cell.size(), 0.0F);
            for (Index t = 0; t < terms.size(); ++t) {
                const float weight = terms.values[t];
                const float* const term = &baseline_(0, terms.genes[t]);
                for (Index k = 0; k < cell.size(); ++k) at_zero[k] += weight * term[cell.genes[k]];
                for (Index s = 0; s < terms.size(); ++s)
                    noise +=
                        weight * terms.values[s] * baseline_gram_(terms.genes[s], terms.genes[t]);
            }
            // From here on `logs` holds u².
            float* const own = logs.data() + chunk.offsets[c];
            for (Index k = 0; k < cell.size(); ++k) {
                own[k] = squared(at_zero[k] + own[k]);
                noise += (own[k] - squared(at_zero[k])) * squared(whitening_[cell.genes[k]]);
            }
            sums(0, sums.cols() - 1) += noise;
            sums(1, sums.cols() - 1) += noise * noise;
        }
        // By gene, so that only the scores, which are few, are read at random.
        const Entries linear = genes_.linear_feature.sparse_term(chunk, cells);
        Entries logs_by_gene(logs.size());
        const SparseCells by_gene = transpose(
            chunk, linear.data(), [&](Index from, Index to) { logs_by_gene[to] = logs[from]; });
        add_sparse_product(sums.block(0, 0, padded_, genes), scores, {by_gene, Range{0, genes}});
        add_sparse_product(sums.block(padded_, 0, padded_, genes), squares,
                           {by_gene, logs_by_gene});
        add_transposed_sparse_product(sums.block(0, genes, padded_, baseline_.cols()), scores,
                                      design);
        return aligned_sums;
    }

    [[nodiscard]] Matrix padded_weights() const {
        return tabulate(genes_.size(), padded_, [&](Index g, Index k) {
            return k < rank_ ? factors_.weights(g, k) * whitening_[g] : 0;
        });
    }

    const PosteriorGenes& genes_;
    const WhitenedFactors& factors_;
    /// What turns a gene's u into its whitened row.
    Vector whitening_;
    Index rank_;
    /// Whole cache lines, with room for one more entry.
    Index padded_;
    AlignedMatrix weights_;
    Matrix baseline_;
    Matrix baseline_scores_;
    Matrix baseline_gram_;
};

/// The factors that still stand out once cells of uneven noise count as fewer.
[[nodiscard]] inline std::vector<Spike> clear_spikes(const PosteriorGenes& genes,
                                                     const WhitenedFactors& factors,
                                                     const ScoreSums& scores,
                                                     const Sample& sample) {
    const auto cells = static_cast<double>(sample.cell_count());
    // With few genes, a cell's noise varies by chance alone: by 2 / genes if it is normal.
    const double share =
        std::min(scores.effective_cells * (1 + 2 / genes.informative()) / cells, 1.0);
    return find_spikes(factors.eigenvalues, genes.informative(),
                       share * static_cast<double>(genes.free_cells));
}

}  // namespace detail
}  // namespace scena::inline SCENA_ABI
