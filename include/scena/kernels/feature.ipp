#include <array>

#include "scena/core/statistics.hpp"
#include "scena/kernels/feature.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// Sums of `Count` features. Each gene has a column in each block: first the blocks for the
/// features' products with feature 0, 1, ..., then those for their products with each term.
template <int Count>
[[nodiscard]] MatrixD sum_moments(const Cells& source, std::array<const Feature*, Count> features,
                                  const Design& design, const Context& context) {
    using Values = Eigen::Matrix<double, Count, 1>;
    const Index genes = source.gene_count();
    const auto add = [&](const SparseCells& chunk, Range cells, MatrixD& sums) {
        std::array<Entries, Count> sparse_term;
        for (int i = 0; i < Count; ++i) sparse_term[i] = features[i]->sparse_term(chunk, cells);
        const auto block = [&](Index b) { return &sums(0, b * genes); };
        // Cells are visited in order of depth knot, so that the blocks they add to stay in cache.
        for (const Index c : order_decreasing(tabulate<Index>(
                 cells.size, [&](Index i) { return design.cell(cells.first + i).genes[0]; }))) {
            const CellEntries terms = design.cell(cells.first + c);
            const auto for_each_entry = [&](const auto& visit) {
                for (auto k = chunk.offsets[c], end = chunk.offsets[c + 1]; k < end; ++k)
                    visit(chunk.genes[k] * Index{Count},
                          Values(Values::NullaryExpr([&](Index i) { return sparse_term[i][k]; })));
            };
            for_each_entry(
                [first = block(0), step = genes * Count](Index at, const Values& values) {
                    for (int i = 0; i < Count; ++i)
                        Values::Map(first + i * step + at) += values[i] * values;
                });
            for (Index t = 0; t < terms.size(); ++t) {
                for_each_entry([first = block(Count + terms.genes[t]),
                                weight = double{terms.values[t]}](Index at, const Values& values) {
                    Values::Map(first + at) += weight * values;
                });
            }
        }
    };
    return sum_over_cells(source, context, "gene moments", Count, (Count + design.size()) * genes,
                          add);
}

}  // namespace detail

SCENA_DEFINED MeasuredFeatures measure(const Cells& source, std::vector<Feature> features,
                                       const std::shared_ptr<const Design>& design,
                                       const Context& context) {
    const Index count = std::ssize(features);
    const Index genes = source.gene_count();
    MatrixD products = MatrixD::Zero(count * count, genes);
    const auto measure_together = [&]<std::size_t size>(const std::array<Index, size>& chosen) {
        std::array<const Feature*, size> together{};
        for (std::size_t k = 0; k < size; ++k) together[k] = &features[chosen[k]];
        const MatrixD sums = detail::sum_moments<size>(source, together, *design, context);
        for (Index k = 0; k < sums.rows(); ++k) {
            features[chosen[k]].design_sums = tabulate<double>(
                design->size(), genes,
                [&](Index t, Index g) { return sums(k, (sums.rows() + t) * genes + g); });
            for (Index other = 0; other <= k; ++other) {
                for (Index g = 0; g < genes; ++g)
                    products(chosen[k] * count + chosen[other], g) = sums(k, other * genes + g);
            }
        }
    };
    if (count == 1) measure_together(std::array<Index, 1>{0});
    for (Index i = 1; i < count; ++i) {
        for (Index j = 0; j < i; ++j) measure_together(std::array{j, i});
    }
    for (Feature& feature : features) {
        feature.design = design;
        if (feature.baseline.size() == 0) feature.baseline.setZero(design->size(), genes);
    }
    return {std::move(features), std::move(products)};
}

}  // namespace scena::inline SCENA_ABI
