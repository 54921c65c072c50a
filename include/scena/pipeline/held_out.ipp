#include "scena/core/random.hpp"
#include "scena/estimators/blind.hpp"
#include "scena/estimators/latent.hpp"
#include "scena/model/latent/posterior_genes.hpp"
#include "scena/pipeline/held_out.hpp"
#include "scena/stackers/normal_equations.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// At most `max_count` of the indices that `order` lists, evenly spaced in it; increasing.
[[nodiscard]] inline Indices sample_evenly(const Indices& order, Index max_count) {
    const Index size = std::ssize(order);
    Indices chosen(std::min(size, max_count));
    for (Index i = 0; i < std::ssize(chosen); ++i) chosen[i] = order[i * size / std::ssize(chosen)];
    sort_indices(chosen);
    return chosen;
}

SCENA_DECLARED [[nodiscard]] inline Indices order_cells_by_depth(const Sample& sample) {
    Indices order = all_indices(sample.cell_count());
    const auto get_key = [&](Index c) {
        return std::tuple<double, const std::string&, Index>(sample.totals().depth[c],
                                                             sample.cells().cells()[c], c);
    };
    std::sort(order.begin(), order.end(),
              [&](Index a, Index b) { return get_key(a) < get_key(b); });
    return order;
}

/// Cells of neighbouring depths go to opposite halves, at random.
SCENA_DECLARED [[nodiscard]] inline std::array<Indices, 2> split_cells(const Sample& sample,
                                                                       Random random) {
    const Indices order = order_cells_by_depth(sample);
    std::array<Indices, 2> halves;
    for (std::size_t i = 0; i + 1 < order.size(); i += 2) {
        const auto side = static_cast<std::size_t>(random.below(2));
        halves[side].push_back(order[i]);
        halves[1 - side].push_back(order[i + 1]);
    }
    for (Indices& half : halves) sort_indices(half);
    return halves;
}

}  // namespace detail

SCENA_DEFINED HeldOutSplits::HeldOutSplits(const Sample& sample, Index gene_limit, Index cell_limit)
    : sample_(sample.select(
          {detail::sample_evenly(detail::genes_by_mean(sample), gene_limit),
           detail::sample_evenly(detail::order_cells_by_depth(sample), cell_limit)})) {}

SCENA_DEFINED MatrixD HeldOutSplits::compute_products(const std::function<Estimates(Sample&)>& fit,
                                                      Index split_count) const {
    const Indices genes = all_indices(sample_.gene_count());
    MatrixD products;
    for (Index split = 0; split < split_count; ++split) {
        const auto halves =
            detail::split_cells(sample_, Random(sample_.context().seed, "halves", split / 2));
        Sample training = sample_.select({genes, halves[split % 2]});
        const Sample held_out = sample_.select({genes, halves[1 - split % 2]});
        Estimates columns = fit(training);
        columns.insert(columns.end(),
                       {Blind::fit(training).front(), UnshrunkLatent::fit(training).front(),
                        UnshrunkLatent::fit(held_out).front()});
        // T is very noisy for weak genes.
        const auto posterior = posterior_genes(training);
        const Vector weights = tabulate(posterior->size(), [&](Index g) {
            return (*posterior)[g].informative() ? (*posterior)[g].sqrt_reliability : 0;
        });
        const MatrixD sums = normal_equations(columns, training, {.gene_weights = weights},
                                              memory_budget(training.context()) / 2)
                                 .front();
        products =
            tabulate<double>(std::ssize(columns), std::ssize(columns), [&](Index i, Index j) {
                return (split > 0 ? products(i, j) : 0) + sums(i + 1, j + 1) /
                                                              std::max(sums(0, 0), 1e-300) /
                                                              static_cast<double>(split_count);
            });
    }
    return products;
}

SCENA_DEFINED HeldOutError HeldOutSplits::compute_errors(const MatrixD& products,
                                                         const VectorD& weights) const {
    const Index target = products.rows() - 1;
    const Index pearson = target - 2;
    const double gain =
        2 * sum_of(weights.size(), [&](Index m) { return weights[m] * products(m, target); }) -
        bilinear(weights, products, weights);
    const double pearson_gain = 2 * products(pearson, target) - products(pearson, pearson);
    // No gain can exceed |truth|².
    const double truth = std::max({products(target - 1, target), gain, pearson_gain, 0.0});
    return {truth - gain, truth - pearson_gain, sample_.gene_count(), truth, sample_.cell_count()};
}

SCENA_DEFINED double HeldOutSplits::peak_bytes(Index genes, Index cells, const Context& context) {
    return pair_sums_bytes(3, genes, cells, context) + 2 * bytes_of(genes, genes);
}

}  // namespace scena::inline SCENA_ABI
