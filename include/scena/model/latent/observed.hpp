#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "scena/data/sparse_products.hpp"
#include "scena/model/latent/factors.hpp"
#include "scena/model/latent/posterior_genes.hpp"
#include "scena/model/pair_sums.hpp"

/// C = Z Zᵀ, where Z holds each gene's u at length 1: as a table, and as a map.

namespace scena::inline SCENA_ABI {
namespace detail {

[[nodiscard]] inline PairTable observed_correlations(const PosteriorGenes& genes,
                                                     const Sample& sample) {
    PairTable table = full_gram(sample, genes.log_feature);
    const Vector scale = genes.log_scales();
    const auto tiles = upper_tiles(genes.size(), {0, genes.size()});
    parallel_for(sample.context(), std::ssize(tiles),
                 [&](Index t, int) { scale_tile(tiles[t], scale, table[tiles[t]]); });
    return table;
}

/// X to Z (Zᵀ X), through the non-zeros: Z = S + T D.
class MatrixFreeOperator {
public:
    /// Where this is quicker than the table, its copy of the counts is also no larger.
    [[nodiscard]] static bool is_cheaper(const Sample& sample) {
        return 8 * sample.totals().nonzeros() < sample.gene_count() * sample.gene_count();
    }

    MatrixFreeOperator(const PosteriorGenes& genes, const Sample& sample)
        : design_(genes.log_feature.design),
          baseline_(to_float(genes.log_feature.baseline)),
          scale_(genes.log_scales()),
          context_(sample.context()),
          ranges_(even_chunks(sample)),
          sparse_term_(ranges_.size()) {
        parallel_for(context_, std::ssize(ranges_), [&](Index r, int) {
            SparseCells chunk;
            sample.cells().read(ranges_[r], chunk);
            sparse_term_[r] =
                transpose(chunk, genes.log_feature.sparse_term(chunk, ranges_[r]).data());
        });
    }

    [[nodiscard]] Matrix operator()(const Matrix& block) const {
        const Index genes = block.rows();
        const Index terms = baseline_.rows();
        const Matrix scaled = scaled_rows(block, scale_);
        const auto by_gene = AlignedMatrix::of_rows(scaled);
        const auto by_term = AlignedMatrix::of_rows(product(baseline_, scaled, context_));
        const Index lanes = std::clamp<Index>(std::ssize(ranges_), 1, thread_count(context_));
        std::vector<AlignedMatrix> sums(lanes);
        parallel_for(context_, lanes, [&](Index lane, int) {
            sums[lane] = AlignedMatrix(block.cols(), genes + terms);
            for (Index r = lane; r < std::ssize(ranges_); r += lanes) {
                const SparseColumns sparse_term(sparse_term_[r], Range{0, genes});
                const SparseColumns design(design_->terms(), ranges_[r]);
                AlignedMatrix scores(block.cols(), ranges_[r].size);
                add_transposed_sparse_product(*scores, *by_gene, sparse_term);
                add_sparse_product(*scores, *by_term, design);
                add_sparse_product((*sums[lane]).leftCols(genes), *scores, sparse_term);
                add_transposed_sparse_product((*sums[lane]).rightCols(terms), *scores, design);
            }
        });
        auto sum = *sums[0];
        for (Index lane = 1; lane < lanes; ++lane) sum += *sums[lane];
        context_.team.all_reduce_sum(sum.data(), sum.size());
        Matrix image = sum.topLeftCorner(block.cols(), genes).transpose();
        multiply_into(image, baseline_.transpose(),
                      sum.topRightCorner(block.cols(), terms).transpose(), context_, {1, 1});
        return scaled_rows(std::move(image), scale_);
    }

private:
    /// As many for each thread, of like work, and small enough for their scores to stay in cache.
    [[nodiscard]] static std::vector<Range> even_chunks(const Sample& sample) {
        const Range cells = sample.context().team.share(sample.cell_count());
        const Index threads = thread_count(sample.context());
        const Index count =
            std::min(threads * (cells.size / (threads * product_chunk) + 1), cells.size / 128 + 1);
        const auto detected = sample.totals().cell_detected.segment(cells.first, cells.size);
        const double each = (detected.sum() + 1) / static_cast<double>(count);
        std::vector<Range> chunks;
        double done = 0;
        for (Index c = 0; c < cells.size; done += detected[c++]) {
            if (done >= each * static_cast<double>(chunks.size()))
                chunks.push_back({cells.first + c, 0});
            ++chunks.back().size;
        }
        return chunks;
    }

    std::shared_ptr<const Design> design_;
    Matrix baseline_;
    Vector scale_;
    Context context_;
    std::vector<Range> ranges_;
    /// S of each chunk, with a column for each gene.
    std::vector<SparseCells> sparse_term_;
};

/// The factors of C, by the quicker route. If that makes the table, it is left in `table`.
[[nodiscard]] inline WhitenedFactors observed_factors(const PosteriorGenes& genes,
                                                      const Sample& sample, PairTable& table) {
    const Context& context = sample.context();
    const auto factors_of = [&](const BlockOperator& correlations) {
        return whitened_factors(correlations, genes.gamma.order, genes.informative(),
                                genes.free_cells, sample.model_options().factor_rounds, context);
    };
    if (MatrixFreeOperator::is_cheaper(sample))
        return factors_of(MatrixFreeOperator(genes, sample));
    table = observed_correlations(genes, sample);
    return factors_of([&](const Matrix& block) { return table.times(block, context); });
}

}  // namespace detail
}  // namespace scena::inline SCENA_ABI
