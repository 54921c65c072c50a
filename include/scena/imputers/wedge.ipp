#include "scena/imputers/sparse_svd.hpp"
#include "scena/imputers/wedge.hpp"
#include "scena/imputers/wedge_rounds.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

inline constexpr WedgeStoppingRule cold_start_rule{200, 1e-9F};
inline constexpr WedgeStoppingRule warm_start_rule{20, 1e-8F};

/// Each round extrapolates W along its last step (Ang and Gillis 2019), with a momentum that grows
/// while the objective decreases.
template <class Real>
void alternate(WedgeRounds<Real>& rounds, int max_rounds, double tolerance, WedgeFit& fit,
               ProgressReporter& stage) {
    Dense<Real>& genes = fit.gene_factors;
    Dense<Real> previous = genes;
    float momentum = 0.5F;
    constexpr int window = 10;
    std::vector<double> history(window, std::numeric_limits<double>::infinity());
    fit.converged = false;
    for (fit.rounds = 0; fit.rounds < max_rounds && !fit.converged; ++fit.rounds) {
        previous =
            std::exchange(genes, Matrix((genes + momentum * (genes - previous)).cwiseMax(0)));
        fit.objective = rounds.update_both(genes, fit.cell_factors,
                                           fit.rounds == 0 ? cold_start_rule : warm_start_rule,
                                           warm_start_rule);
        const bool has_increased = fit.objective > history.back();
        momentum = has_increased ? momentum / 1.5F : std::min(0.95F, 1.1F * momentum);
        if (has_increased) previous = genes;
        const double decrease = (history[fit.rounds] - fit.objective) / window;
        constexpr double rounding = 1e-8;
        fit.converged = decrease <= tolerance * fit.objective + rounding;
        history.push_back(fit.objective);
        stage.advance();
    }
    stage.finish();
}

/// R with R Rᵀ = X Xᵀ, where X is `rows` with each row centred.
template <class Real>
[[nodiscard]] Dense<Real> compute_scatter_root(const Dense<Real>& rows, const Context& context) {
    auto centred = rows.template cast<double>().eval();
    centred.colwise() -= centred.rowwise().mean().eval();
    const auto [values, vectors] = symmetric_eigen(gram(centred, context), context);
    return (vectors * values.cwiseMax(0).cwiseSqrt().asDiagonal()).template cast<Real>();
}

}  // namespace detail

SCENA_DEFINED double Wedge::peak_bytes(Index genes, Index cells, Index nonzeros) const {
    const double per_cell = static_cast<double>(nonzeros) / static_cast<double>(cells);
    const Index size = std::min(cells, std::max(options.start_cells, options.rank));
    const Index max_rank = options.rank > 0 ? options.rank : 50;
    return detail::WedgeRounds<>::bytes(genes, cells, per_cell, max_rank) +
           bytes_of(4, size) * per_cell +
           bytes_of(2 * detail::pad_to_cache_lines(max_rank) + 32, cells) +
           bytes_of(12 * (max_rank + 8), genes + size);
}

SCENA_DEFINED WedgeFit Wedge::fit(const Cells& counts, const Context& context) const {
    const Index genes = counts.gene_count();
    const Index cells = counts.cell_count();
    const Index nonzeros = count_totals(counts, context).nonzeros();
    detail::require_imputable("WEDGE", genes, cells, nonzeros);
    detail::require_rank(options.rank, genes, cells);
    const double per_cell = static_cast<double>(nonzeros) / static_cast<double>(cells);
    WedgeFit fit;
    fit.lambda = choose_lambda(per_cell / static_cast<double>(genes));

    Index size = std::min(cells, std::max(options.start_cells, options.rank));
    const double working = peak_bytes(genes, cells, nonzeros);
    require_memory(context, working, concat("WEDGE on ", genes, " genes x ", cells, " cells"),
                   "use a lower rank, or fewer genes or cells");
    Cells values = Rescaled{counts, scale};
    if (working + sparse_bytes(nonzeros) < 0.9 * memory_budget(context)) {
        values = collect(values, context, nonzeros);
    }

    Index rank = 0;
    for (;; size = 16 * size > cells ? cells : 8 * size) {
        const Cells sample =
            select_cells(values, sample_indices(cells, size, Random(context.seed, "wedge")));
        const bool first = rank == 0;
        if (first) {
            const Matrix start = svd_start(sample, context);
            rank = start.rows();
            fit.cell_factors = *detail::AlignedMatrix::of_rows(start.transpose());
            fit.gene_factors.setZero(fit.cell_factors.rows(), genes);
        }
        detail::WedgeRounds rounds(sample, per_cell, rank, fit.lambda, context);
        const int max_rounds =
            first ? options.max_rounds : std::min(options.max_rounds, options.max_warm_rounds);
        ProgressReporter stage(context, concat("WEDGE on ", size, " cells"), max_rounds);
        if (first) {
            rounds.update_both(fit.gene_factors, fit.cell_factors, {}, detail::cold_start_rule);
        } else {
            fit.cell_factors.setZero(fit.gene_factors.rows(), size);
        }
        detail::alternate(rounds, max_rounds, options.tolerance, fit, stage);
        if (size == cells) break;
    }
    fit.gene_factors = Matrix(fit.gene_factors.topRows(rank).transpose());
    fit.cell_factors = Matrix(fit.cell_factors.topRows(rank));
    return fit;
}

SCENA_DEFINED Matrix Wedge::project(const WedgeFit& fit, const Cells& counts,
                                    const Context& context) {
    if (counts.gene_count() != fit.gene_factors.rows()) {
        throw InputError("the factors were fitted to ", fit.gene_factors.rows(),
                         " genes and the new cells have ", counts.gene_count(),
                         "; select the same genes in both");
    }
    const Index rank = fit.gene_factors.cols();
    Matrix cells = Matrix::Zero(detail::pad_to_cache_lines(rank), counts.cell_count());
    detail::WedgeRounds(Rescaled{counts, scale}, static_cast<double>(counts.gene_count()), rank,
                        fit.lambda, context)
        .update_cells(*detail::AlignedMatrix::of_rows(fit.gene_factors), cells, {2000, 1e-12F});
    return cells.topRows(rank);
}

SCENA_DEFINED std::pair<Matrix, bool> Wedge::imputed_factor(const Cells& counts,
                                                            const Context& context) const {
    const WedgeFit found = fit(counts, context);
    Matrix factor = product(found.gene_factors,
                            detail::compute_scatter_root(found.cell_factors, context), context);
    Vector scales = row_squares(factor);
    for (float& value : scales) value = value > 0 ? 1 / std::sqrt(value) : 1;
    return {scaled_rows(std::move(factor), scales), found.converged};
}

SCENA_DEFINED Index wedge_rank(const Vector& singular_values, Index genes) {
    const Index available = count_above(singular_values, 0);
    const Indices gaps = indices_where(available - 1, [&](Index i) {
        return singular_values[i] >= 1.085F * singular_values[i + 1];
    });
    Index position = 39;
    for (std::size_t k = 0; k < gaps.size() && position == 39; ++k) {
        if (k + 1 == gaps.size() || gaps[k + 1] > gaps[k] + 10) position = gaps[k] + 1;
    }
    return std::max<Index>(
        1, std::min<Index>({5 * std::max<Index>(position, 3), 50, genes / 20, available}));
}

SCENA_DEFINED Matrix Wedge::svd_start(const Cells& values, const Context& context) const {
    const PartialSvd svd =
        partial_svd(collect(values, context).matrix(), options.rank > 0 ? options.rank : 50,
                    {.tolerance = 0.03}, context);
    Matrix start(options.rank > 0 ? options.rank : wedge_rank(svd.values, values.gene_count()),
                 values.cell_count());
    for (Index k = 0; k < start.rows(); ++k) {
        const auto energy = sum_of(
            start.cols(), [&](Index c) { return svd.right(c, k) * std::abs(svd.right(c, k)); });
        const float sign = energy >= 0 ? 1 : -1;
        for (Index c = 0; c < start.cols(); ++c)
            start(k, c) = std::max(sign * svd.right(c, k), 0.0F);
    }
    return start;
}

}  // namespace scena::inline SCENA_ABI
