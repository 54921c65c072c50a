#include <algorithm>
#include <bit>
#include <cmath>

#include "scena/core/random.hpp"
#include "scena/data/totals.hpp"

namespace scena::inline SCENA_ABI {

SCENA_DEFINED Totals count_totals(const Cells& source, const Context& context) {
    const Index gene_count = source.gene_count();
    const Index cell_count = source.cell_count();
    Totals totals;
    for (VectorD* margin :
         {&totals.depth, &totals.cell_detected, &totals.cell_ones, &totals.cell_hash})
        margin->setZero(cell_count);
    for (Vector* margin : {&totals.cell_max, &totals.cell_fractional}) margin->setZero(cell_count);

    const auto add = [&](const SparseCells& chunk, Range cells, MatrixD& by_gene) {
        for (Index c = cells.first; c < cells.end(); ++c) {
            const CellEntries cell = chunk.cell(c - cells.first);
            const Eigen::Map<const Eigen::ArrayXf> values(cell.values.data(), cell.size());
            const double sum = values.cast<double>().sum();
            if (!std::isfinite(sum) || (cell.size() > 0 && values.minCoeff() < 0)) {
                const auto bad = std::ranges::find_if(
                    cell.values, [](float x) { return !(x >= 0) || std::isinf(x); });
                throw InputError("gene '", source.genes()[cell.genes[bad - cell.values.begin()]],
                                 "' is ", *bad, " in cell '", source.cells()[c],
                                 "'; give raw counts, which are finite and not negative");
            }
            if (sum == 0) continue;
            const double per_count = 1 / sum;
            std::uint64_t hash = 0;
            Index ones = 0;
            for (Index k = 0; k < cell.size(); ++k) {
                const double x = values[k];
                const auto is_one = static_cast<Index>(x == 1);
                double* gene = &by_gene(0, cell.genes[k]);
                gene[0] += x;
                gene[1] += 1;
                gene[2] += x * x;
                gene[3] += x * (x - 1) * per_count;
                gene[4] += static_cast<double>(is_one);
                ones += is_one;
                hash += Random::mix(static_cast<std::uint64_t>(cell.genes[k]) << 32 |
                                    std::bit_cast<std::uint32_t>(cell.values[k]));
            }
            totals.depth[c] = sum;
            totals.cell_detected[c] = static_cast<double>(cell.size());
            totals.cell_ones[c] = static_cast<double>(ones);
            totals.cell_hash[c] = static_cast<double>(hash >> 12);
            totals.cell_max[c] = values.maxCoeff();
            totals.cell_fractional[c] = static_cast<float>((values != values.floor()).count());
        }
    };
    const MatrixD by_gene = sum_over_cells(source, context, "counting", 5, gene_count, add);
    for (VectorD* margin :
         {&totals.depth, &totals.cell_detected, &totals.cell_ones, &totals.cell_hash})
        context.team.all_reduce_sum(margin->data(), cell_count);
    for (Vector* margin : {&totals.cell_max, &totals.cell_fractional})
        context.team.all_reduce_sum(margin->data(), cell_count);

    double total = 0;
    double counted_cells = 0;
    for (Index c = 0; c < cell_count; ++c) {
        constexpr double many = 50;
        const double detected = totals.cell_detected[c];
        total += totals.depth[c];
        counted_cells += detected > 0 ? 1 : 0;
        totals.largest = std::max<double>(totals.largest, totals.cell_max[c]);
        totals.fractional += totals.cell_fractional[c];
        if (totals.cell_ones[c] == 0 && detected >= many &&
            detected + many <= static_cast<double>(gene_count))
            ++totals.cells_without_ones;
    }
    for (VectorD* margin : {&totals.gene_sum, &totals.gene_detected, &totals.gene_ones,
                            &totals.gene_dispersion, &totals.gene_varies})
        margin->setZero(gene_count);
    for (Index g = 0; g < gene_count; ++g) {
        const double square = by_gene(0, g) * by_gene(0, g);
        if (square == 0) continue;
        totals.gene_sum[g] = by_gene(0, g);
        totals.gene_detected[g] = by_gene(1, g);
        totals.gene_ones[g] = by_gene(4, g);
        totals.gene_dispersion[g] = by_gene(3, g) * total / square - 1;
        totals.gene_varies[g] = by_gene(2, g) * counted_cells > (1 + 1e-9) * square ? 1 : 0;
    }
    return totals;
}

}  // namespace scena::inline SCENA_ABI
