#include "scena/data/sparse_products.hpp"
#include "scena/imputers/prime.hpp"
#include "scena/imputers/prime_walk.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// Adds 1/4 to both directions of the link from each cell to its most similar ones.
template <class Real = float>
void add_similar_cells(const Dense<Real>& similarity, Dense<Real>& links, const Context& context) {
    Column<Real> cut(similarity.cols());
    parallel_for(context, cut.size(), [&](Index c, int) {
        cut[c] = std::min(0.85F, static_cast<float>(quantile(similarity.col(c), 0.9)));
    });
    parallel_for(context, cut.size(), [&](Index c, int) {
        const auto column = similarity.col(c).array();
        links.col(c).array() += ((column > cut[c]).template cast<float>() +
                                 (column > cut.array()).template cast<float>()) /
                                4;
    });
}

/// Cells x cells, from scores that are cells x components.
template <class Real = float>
[[nodiscard]] Dense<Real> build_prime_network(const Dense<Real>& scores, const Context& context) {
    Dense<Real> links = Dense<Real>::Zero(scores.rows(), scores.rows());
    Dense<Real> kernel = gram(scores, context);
    {
        // The original's Pearson correlation of scores depends on the arbitrary signs of the
        // components. The cosine, which is about its mean over all signs, does not.
        Dense<Real> cosine = kernel;
        scale_to_correlation(cosine);
        add_similar_cells(cosine, links, context);
    }
    const Column<Real> lengths = kernel.diagonal();
    for (Index c = 0; c < kernel.cols(); ++c) {
        kernel.col(c) = ((lengths - 2 * kernel.col(c)).array() + lengths[c]).max(0);
    }
    kernel = (kernel.array() * (-4 / std::max(kernel.maxCoeff(), 1e-20F))).exp();
    add_similar_cells(kernel, links, context);
    return links.cwiseAbs2();
}

/// Column c lists the neighbours of cell c: those that six steps of the walk reach most often.
template <class Real>
[[nodiscard]] SparseCells find_prime_neighbours(Dense<Real> links, const Context& context) {
    const Index cells = links.cols();
    Indices requested(cells);
    for (Index c = 0; c < cells; ++c) {
        const Index strong = (links.col(c).array() >= 0.5F).count();
        requested[c] = std::min((5 * strong + 3) / 4, (cells + 4) / 5);
    }
    const Dense<Real> walk = compute_six_step_walk(std::move(links), context);
    Column<Real> cut(cells);
    parallel_for(context, cells, [&](Index c, int) {
        Column<Real> sorted = walk.col(c);
        std::nth_element(sorted.begin(), sorted.begin() + requested[c], sorted.end(),
                         std::greater{});
        // The cut includes cells that tie up to rounding, and excludes cells that the walk never
        // reaches.
        cut[c] = 0.99999F * sorted[requested[c]];
    });
    SparseCells neighbours{.gene_count = cells};
    for (Index c = 0; c < cells; ++c) {
        for (Index other = 0; other < cells; ++other) {
            if (walk(other, c) > cut[c]) neighbours.push(other, 1);
        }
        neighbours.finish_cell();
    }
    return neighbours;
}

/// Shrinks each value towards its mean over the cell's neighbours. Returns the mean squared change.
template <class Real>
double smooth_over_neighbours(Dense<Real>& values, const SparseCells& neighbours,
                              const Context& context) {
    constexpr Index height = line_floats;
    using Genes = Eigen::Array<Real, height, 1>;
    const Index cells = values.cols();
    VectorD change = VectorD::Zero(values.rows() / height + 1);
    parallel_ranges(context, values.rows(), height, [&](Range genes, int) {
        AlignedMatrix powers(2 * height, cells);
        AlignedMatrix sums(2 * height, cells);
        Eigen::Map<Dense<Real>> block = *powers;
        block.topRows(genes.size) = values.middleRows(genes.first, genes.size);
        block.bottomRows(height) = block.topRows(height).cwiseAbs2();
        add_sparse_product(*sums, *powers, {neighbours, Range{0, cells}});
        for (Index c = 0; c < cells; ++c) {
            const auto count = static_cast<float>(neighbours.cell(c).size());
            const Genes mean = Genes::Map(&(*sums)(0, c)) / count;
            const Genes variance = (Genes::Map(&(*sums)(height, c)) - count * mean.square()) /
                                   std::max(count - 1, 1.0F);
            const Genes gap = Genes::Map(&(*powers)(0, c)) - mean;
            const Genes slope = (2 * (-0.05F * (variance + 0.001F)).exp()).max(1);
            const Genes step = gap / (1 + (slope * gap).exp());
            for (Index g = 0; g < genes.size; ++g) values(genes.first + g, c) -= step[g];
            change[genes.first / height] += step.square().sum();
        }
    });
    return change.sum() / static_cast<double>(values.size());
}

/// Replaces each value x by 10ˣ - 1, and scales each cell to the sum `total`.
template <class Real>
void undo_log10(Dense<Real>& values, Real total, const Context& context) {
    parallel_for(context, values.cols(), [&](Index c, int) {
        values.col(c) = (std::numbers::ln10_v<Real> * values.col(c).array()).expm1().max(0);
        const Real sum = values.col(c).sum();
        if (sum > 0) values.col(c) *= total / sum;
    });
}

}  // namespace detail

SCENA_DEFINED Imputation Prime::impute(const Counts& counts, const Context& context) const {
    detail::require_imputable("PRIME", counts, needs, context);
    constexpr float ln10 = std::numbers::ln10_v<float>;
    Imputation result{.values = dense_on_scale(counts, {.total = scale.total}) / ln10,
                      .scale = scale,
                      .converged = false};
    Matrix& values = result.values;
    ProgressReporter stage(context, "PRIME", options.max_iterations);
    for (; !result.converged && result.iterations < options.max_iterations; stage.advance()) {
        const SparseCells neighbours = detail::find_prime_neighbours(
            detail::build_prime_network(scores(values, context), context), context);
        result.converged =
            detail::smooth_over_neighbours(values, neighbours, context) <= options.tolerance;
        ++result.iterations;
    }
    stage.finish();
    detail::undo_log10(values, static_cast<float>(scale.total), context);
    return result;
}

}  // namespace scena::inline SCENA_ABI
