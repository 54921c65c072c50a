#include <algorithm>
#include <cmath>

#include "scena/model/latent/factor_scores.hpp"
#include "scena/model/latent/observed.hpp"
#include "scena/model/latent_model.hpp"
#include "scena/model/posterior_expression.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// Factors x cells: the feature's values on `weights`, which are genes x factors.
SCENA_DECLARED [[nodiscard]] inline Matrix project_cells(const Feature& feature,
                                                         const Matrix& weights,
                                                         const Sample& sample) {
    const auto of_genes = AlignedMatrix::of_rows(weights);
    const auto of_terms =
        AlignedMatrix::of_rows(product(to_float(feature.baseline), weights, sample.context()));
    Matrix scores(weights.cols(), sample.cell_count());
    for_each_chunk(sample.cells(), sample.context(), "factor scores",
                   [&](const SparseCells& chunk, Range cells, int) {
                       AlignedMatrix own(weights.cols(), cells.size);
                       add_sparse_product(*own, *of_genes,
                                          {chunk, feature.sparse_term(chunk, cells)});
                       add_sparse_product(*own, *of_terms, {feature.design->terms(), cells});
                       scores.middleCols(cells.first, cells.size) = (*own).topRows(scores.rows());
                   });
    return scores;
}

/// Rows of `scores` x genes: the sums over the cells of the feature times the scores.
SCENA_DECLARED [[nodiscard]] inline MatrixD project_genes(const Feature& feature,
                                                          const Matrix& scores,
                                                          const Sample& sample) {
    const Index genes = sample.gene_count();
    const Index terms = feature.baseline.rows();
    const auto add = [&](const SparseCells& chunk, Range cells, MatrixD& sums) {
        AlignedMatrix own(scores.rows(), cells.size);
        (*own).topRows(scores.rows()) = scores.middleCols(cells.first, cells.size);
        AlignedMatrix part(scores.rows(), genes + terms);
        add_transposed_sparse_product(*part, *own, {chunk, feature.sparse_term(chunk, cells)});
        if (terms > 0)
            add_transposed_sparse_product((*part).rightCols(terms), *own,
                                          {feature.design->terms(), cells});
        sums += (*part).topRows(scores.rows()).cast<double>();
    };
    const MatrixD sums = sum_over_cells(sample.cells(), sample.context(), "loadings", scores.rows(),
                                        genes + terms, add);
    MatrixD projections = sums.leftCols(genes);
    if (terms > 0)
        multiply_into(projections, sums.rightCols(terms), feature.baseline, sample.context(),
                      {1, 1});
    return projections;
}

/// The values are scaled by totals, as those that users compare them with are. Amplified ones have
/// no totals in molecules, and keep the model's depth.
[[nodiscard]] inline Sample on_output_scale(const Sample& sample) {
    return sample.measurement().amplification ? sample.molecules() : sample;
}

/// Replaces the prior means `values`, on the log scale, by the posterior means given the counts.
template <class Real>
void update_with_counts(Dense<Real>& values, const PosteriorFactors& factors,
                        const Sample& molecules) {
    const Eigen::ArrayX<Real> dispersion = factors.dispersion;
    // A count must be able to move a gene that the factors put at zero.
    const Eigen::ArrayX<Real> minimum =
        tabulate(values.rows(), [&](Index g) { return 0.01F * factors.genes(g, 0); });
    for_each_chunk(
        molecules.cells(), molecules.context(), "imputing",
        [&](const SparseCells& chunk, Range cells, int) {
            for (Index c = 0; c < cells.size; ++c) {
                auto own = values.col(cells.first + c).array();
                own = own.max(0.0F).expm1() + minimum;
                own /= 1 + dispersion * own *
                               static_cast<Real>(std::exp(molecules.log_depth()[cells.first + c]));
                const CellEntries counts = chunk.cell(c);
                for (Index k = 0; k < counts.size(); ++k)
                    own[counts.genes[k]] *= 1 + dispersion[counts.genes[k]] * counts.values[k];
                own = own.log1p();
            }
        });
}

}  // namespace detail

SCENA_DEFINED PosteriorFactors fit_posterior_factors(const Sample& sample, Index factor_genes) {
    sample.require_counts("the method scena");
    const Context& context = sample.context();
    const auto held = posterior_genes(sample);
    const PosteriorGenes& all = *held;
    const Indices reliable = largest_positions(
        tabulate(all.size(),
                 [&](Index g) { return all[g].informative() ? all[g].sqrt_reliability : 0; }),
        factor_genes);
    const Sample some = std::ssize(reliable) == all.size()
                            ? sample
                            : sample.select({reliable, all_indices(sample.cell_count())});
    const auto genes = posterior_genes(some);
    PairTable unused;
    const auto factors = detail::observed_factors(*genes, some.molecules(), unused);
    unused = {};
    const auto spikes = detail::clear_spikes(
        *genes, factors, detail::ScorePass(*genes, factors, context).run(some.molecules()), some);
    const Index rank = std::ssize(spikes);

    const Sample molecules = detail::on_output_scale(sample);
    const auto cells = static_cast<double>(sample.cell_count());
    PosteriorFactors fit{{}, Matrix::Ones(1 + rank, sample.cell_count()), {}, 0, factors.converged};
    const Matrix weights = scaled_rows(factors.weights.leftCols(rank),
                                       factors.whitening.cwiseProduct(genes->log_scales()));
    if (rank > 0)
        fit.cells.bottomRows(rank) =
            detail::project_cells(genes->log_feature, weights, some.molecules());
    const VectorD shrinkage = tabulate<double>(
        1 + rank, [&](Index k) { return k == 0 ? 1 / cells : spikes[k - 1].overlap; });
    const MatrixD sums = detail::project_genes(molecules.log_values(), fit.cells, molecules);
    fit.genes = tabulate(sums.cols(), 1 + rank,
                         [&](Index g, Index k) { return sums(k, g) * shrinkage[k]; });
    const MatrixD projections = detail::project_genes(all.log_feature, fit.cells, molecules);
    fit.dispersion = tabulate(all.size(), [&](Index g) {
        const double communality =
            sum_of(rank, [&](Index k) { return squared(projections(1 + k, g)); }) *
            squared(all[g].log_scale / all[g].sqrt_reliability);
        // The scores are noisy, so no gene is taken to be wholly explained.
        return std::min(std::max(1 - communality, 0.1) / all.gamma.shape[g], 5.0);
    });
    fit.depth = sample.measurement().amplification
                    ? molecules.totals().gene_sum.sum() / molecules.log_depth().array().exp().sum()
                    : median(sample.totals().depth);
    return fit;
}

SCENA_DEFINED Matrix posterior_expression(const PosteriorFactors& factors, const Sample& sample) {
    const Context& context = sample.context();
    const Index genes = sample.gene_count();
    require_memory(context, bytes_of(genes, sample.cell_count()), "the imputed values",
                   "keep the factors only");
    const Sample molecules = detail::on_output_scale(sample);
    Matrix values = product(factors.genes, factors.cells, context);
    detail::update_with_counts(values, factors, molecules);
    return values;
}

SCENA_DEFINED double posterior_factors_bytes(Index genes, Index cells, const Context& context) {
    const Index used = std::min<Index>(genes, 2000);
    const Index rank = detail::max_factors(used, cells) + 1;
    return latent_model_bytes(used, cells, context) + bytes_of(cells, 2 * rank + 80) +
           bytes_of<double>(genes, (thread_count(context) + 3) * std::max<Index>(rank, 160));
}

}  // namespace scena::inline SCENA_ABI
