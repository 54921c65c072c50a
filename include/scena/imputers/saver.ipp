#include "scena/imputers/saver.hpp"
#include "scena/imputers/saver_means.hpp"
#include "scena/imputers/saver_prior.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// Sets row `gene` of `fit` to the posterior means and standard errors of the non-empty `cells`,
/// and to their averages in the other cells.
template <class Real>
void store_saver_posterior(const Column<Real>& observed, const Column<Real>& size_factors,
                           Column<Real> mean, const Indices& cells, Index gene, SaverFit& fit) {
    if (observed.isZero(0)) return;
    const auto store = [&](const Eigen::ArrayX<Real>& values, Dense<Real>& to) {
        if (values.size() < to.cols()) to.row(gene).setConstant(values.mean());
        for (Index k = 0; k < values.size(); ++k) to(gene, cells[k]) = values[k];
    };
    mean = mean.cwiseMax(1e-12F);
    const SaverPrior prior(observed, size_factors, mean);
    const Eigen::ArrayX<Real> prior_rate = prior.rate().template cast<Real>();
    const Eigen::ArrayX<Real> shape = mean.array() * prior_rate + observed.array();
    const Eigen::ArrayX<Real> rate = prior_rate + size_factors.array();
    store(shape / rate, fit.estimate);
    store(shape.sqrt() / rate, fit.standard_error);
}

/// The rows of `estimate` over `cells`, centred and divided by the root of their variance plus
/// their mean squared `standard_error`, up to a constant.
template <class Real>
[[nodiscard]] Dense<Real> compute_saver_factor(const Dense<Real>& estimate,
                                               const Dense<Real>& standard_error,
                                               const Indices& cells) {
    const auto count = static_cast<Real>(cells.size());
    Dense<Real> factor = estimate(Eigen::indexing::all, cells);
    factor.colwise() -= Column<Real>(factor.rowwise().mean());
    Column<Real> squares = Column<Real>::Zero(factor.rows());
    for (Index k = 0; k < factor.cols(); ++k) {
        squares += factor.col(k).cwiseAbs2() +
                   (count - 1) / count * standard_error.col(cells[k]).cwiseAbs2();
    }
    factor.array().colwise() /= squares.array().sqrt().max(1e-20F).eval();
    return factor;
}

}  // namespace detail

SCENA_DEFINED SaverFit Saver::fit(const Counts& counts, const Context& context) const {
    detail::require_imputable("SAVER", counts, needs, context);
    const Indices cells = occupied_cells(counts);
    detail::require_imputable("SAVER", counts.gene_count(), std::ssize(cells), 1);
    Matrix observed = Matrix::Zero(std::ssize(cells), counts.gene_count());
    const Vector depth = tabulate(std::ssize(cells), [&](Index c) {
        const CellEntries cell = counts.matrix().cell(cells[c]);
        for (Index k = 0; k < cell.size(); ++k) observed(c, cell.genes[k]) = cell.values[k];
        return sum_of(cell.size(), [&](Index k) { return cell.values[k]; });
    });
    const Vector size_factors = depth / depth.mean();
    const Matrix means = prior_means(observed, size_factors, context);

    SaverFit fit{Matrix::Zero(counts.gene_count(), counts.cell_count()),
                 Matrix::Zero(counts.gene_count(), counts.cell_count()),
                 {.total = depth.mean(), .log = false}};
    ProgressReporter stage(context, "SAVER's posteriors", counts.gene_count());
    parallel_ranges(context, counts.gene_count(), 16, [&](Range genes, int) {
        for (Index g = genes.first; g < genes.end(); ++g) {
            detail::store_saver_posterior<float>(observed.col(g), size_factors, means.col(g), cells,
                                                 g, fit);
        }
        stage.advance(genes.size);
    });
    return fit;
}

SCENA_DEFINED Matrix Saver::correlation_factor(const Counts& counts, const Context& context) const {
    const SaverFit found = fit(counts, context);
    return detail::compute_saver_factor(found.estimate, found.standard_error,
                                        occupied_cells(counts));
}

SCENA_DEFINED Matrix Saver::prior_means(const Matrix& observed, const Vector& size_factors,
                                        const Context& context) const {
    detail::SaverMeans means(observed, size_factors, context);
    options.fast ? means.extrapolate_from_sample() : means.cross_validate_all();
    return means.predict();
}

}  // namespace scena::inline SCENA_ABI
