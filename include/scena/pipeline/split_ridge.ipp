#include "scena/linalg/nnls.hpp"
#include "scena/pipeline/split_ridge.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// 1 for the genes that a member has.
[[nodiscard]] inline Vector get_coverage(const SingleEstimate& member) {
    return tabulate(member.diagonal.size(), [&](Index g) { return member.diagonal[g] > 0; });
}

SCENA_DECLARED [[nodiscard]] inline Estimates select_free_members(Estimates members) {
    std::erase_if(members, [](const SingleEstimate& member) { return member.model_weight > 0; });
    return members;
}

/// The free members; M on the genes of each that is independent; a constant; M.
SCENA_DECLARED [[nodiscard]] inline Estimates make_regressors(const Estimates& members,
                                                              Index genes) {
    Stack modelled;
    for (const SingleEstimate& member : members) {
        if (member.model_weight <= 0) continue;
        modelled.members.push_back(member);
        modelled.fitted.weights.push_back(member.model_weight);
    }
    const SingleEstimate model = modelled.members.empty()
                                     ? factor_estimate("", Matrix::Zero(genes, 1))
                                     : stacked_estimate(modelled, genes);
    const Estimates free = select_free_members(members);
    Estimates columns = free;
    for (const SingleEstimate& member : free) {
        if (member.independent_sample)
            columns.push_back(scaled_estimate(model, get_coverage(member)));
    }
    columns.insert(columns.end(), {factor_estimate("", Matrix::Ones(genes, 1)), model});
    return columns;
}

/// β, from the products of `make_regressors` and of `HeldOutSplits`' three last columns.
SCENA_DECLARED [[nodiscard]] inline VectorD solve_free_weights(const MatrixD& products, Index free,
                                                               double penalty) {
    // The constant and the columns of M may have any sign, so they are projected out first.
    const Index size = products.rows();
    MatrixD left = products;
    for (Index k = free; k < size - 3; ++k) {
        if (left(k, k) > 1e-9 * products(k, k))
            left = tabulate<double>(size, size, [&](Index i, Index j) {
                return left(i, j) - left(i, k) * left(k, j) / left(k, k);
            });
    }
    const VectorD weights = nonnegative_least_squares(
        tabulate<double>(
            free, free,
            [&](Index i, Index j) { return left(i, j) + (i == j ? penalty * products(i, i) : 0); }),
        tabulate<double>(free, [&](Index i) { return left(i, size - 1); }), VectorD::Zero(free),
        VectorD::Ones(free));
    return weights / std::max(weights.sum(), 1.0);
}

}  // namespace detail

SCENA_DEFINED Stack SplitRidge::fit_stack(const std::function<Estimates(Sample&)>& fit,
                                          Sample& sample) const {
    Stack stack{fit(sample), {.penalty = options_.penalty, .prior_share = 0}, true};
    const Estimates free = detail::select_free_members(stack.members);
    const Index free_count = std::ssize(free);
    VectorD weights = VectorD::Zero(free_count);
    MatrixD products;
    if (sample.cell_count() >= HeldOutSplits::min_cells) {
        const HeldOutSplits splits(sample, options_.max_genes, options_.max_cells);
        products = splits.compute_products(
            [&](Sample& half) { return detail::make_regressors(fit(half), half.gene_count()); },
            free.empty() ? 1 : splits.choose_split_count());
        weights = detail::solve_free_weights(products, free_count, options_.penalty);
        VectorD columns = VectorD::Unit(products.rows() - 3, products.rows() - 4);
        for (Index m = 0, k = free_count; m < free_count; ++m) {
            columns[m] = weights[m];
            if (free[m].independent_sample) columns[k++] = -weights[m];
        }
        stack.fitted.held_out = splits.compute_errors(products, columns);
        const double half = static_cast<double>(splits.sample().cell_count()) / 2;
        for (Index m = 0; m < free_count && free.size() < stack.members.size(); ++m) {
            // However good a prior, the sample's own cells know something that it does not.
            const double weight = std::min(weights[m], 0.9);
            weights[m] = weight * half /
                         (weight * half + (1 - weight) * static_cast<double>(sample.cell_count()));
        }
    }

    Vector model_weights = Vector::Ones(sample.gene_count());
    for (Index m = 0; m < free_count; ++m) {
        if (free[m].independent_sample)
            add_scaled(model_weights.data(), static_cast<float>(-weights[m]),
                       detail::get_coverage(free[m]).data(), model_weights.size());
    }
    const float min_weight = model_weights.minCoeff();
    Index next = 0;
    for (auto& member : stack.members) {
        stack.fitted.weights.push_back(member.model_weight > 0 ? member.model_weight * min_weight
                                                               : weights[next++]);
        if (member.model_weight > 0 && min_weight < 1)
            member = scaled_estimate(member, (model_weights / min_weight).cwiseSqrt());
    }
    if (products.size() == 0) return stack;
    const Index model = products.rows() - 4;
    const VectorD all = tabulate<double>(model + 1, [&](Index m) {
        return m < free_count ? weights[m] : m == model ? min_weight : 0;
    });
    const VectorD priors =
        tabulate<double>(free_count, [&](Index m) { return free[m].prior ? weights[m] : 0; });
    stack.fitted.prior_share = std::clamp(
        bilinear(priors, products, all) / std::max(bilinear(all, products, all), 1e-300), 0.0, 1.0);
    return stack;
}

}  // namespace scena::inline SCENA_ABI
