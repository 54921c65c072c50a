#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "scena/core/statistics.hpp"
#include "scena/data/totals.hpp"
#include "scena/kernels/knots.hpp"
#include "scena/linalg/vectors.hpp"

/// The number of molecules behind a matrix, from its zeros alone, which no amplification changes:
///
///     P(x > 0) = 1 - exp(-s μ)
///
/// for a cell of size s and a gene of mean μ.

namespace scena::inline SCENA_ABI {

namespace detail {

/// The grid of log rates on which sums over all genes or all cells are tabulated.
inline constexpr Knots log_rate_grid{.first = -20, .step = 0.125, .count = 281};

/// Σ term(r × other) over the positive `others`, at each rate r of `log_rate_grid`.
[[nodiscard]] inline VectorD sum_over_rates(const VectorD& others, double (*term)(double)) {
    constexpr Knots grid = log_rate_grid;
    std::vector<double> mass(grid.count);
    for (const double other : others) {
        if (other <= 0) continue;
        const auto [knot, next] = grid.locate(std::log(other));
        mass[knot] += 1.0 - next;
        mass[knot + 1] += next;
    }
    const VectorD terms = tabulate<double>(
        2 * grid.count, [&](Index k) { return term(std::exp(grid.first + grid[k])); });
    return tabulate<double>(grid.count, [&](Index j) {
        return sum_of(grid.count, [&](Index i) { return mass[i] * terms[i + j]; });
    });
}

/// For each entry of `detected`, the rate r at which Σ 1 - exp(-r others) equals it.
[[nodiscard]] inline VectorD solve_detection_rates(const VectorD& detected, const VectorD& others) {
    constexpr Knots grid = log_rate_grid;
    const double positive_count = sum_of(others.size(), [&](Index i) { return others[i] > 0; });
    const VectorD curve = sum_over_rates(others, [](double mean) { return -std::expm1(-mean); });
    const double* const first = curve.data();
    return tabulate<double>(detected.size(), [&](Index i) {
        if (detected[i] <= 0) return 0.0;
        // Half a zero keeps the rate finite where there is none.
        const double target = std::min(detected[i], positive_count - 0.5);
        const Index above = std::clamp<Index>(
            std::lower_bound(first, first + grid.count, target) - first, 1, grid.count - 1);
        const double past =
            (curve[above] - target) / std::max(curve[above] - curve[above - 1], 1e-300);
        return std::exp(grid[above] - grid.step * std::clamp(past, 0.0, 1.0));
    });
}

/// For each of `rates`, the number of ones among Poisson counts of the means rate × `others`.
[[nodiscard]] inline VectorD predict_ones(const VectorD& rates, const VectorD& others) {
    const VectorD curve =
        sum_over_rates(others, [](double mean) { return mean * std::exp(-mean); });
    return tabulate<double>(rates.size(), [&](Index i) {
        if (rates[i] <= 0) return 0.0;
        const auto [knot, next] = log_rate_grid.locate(std::log(rates[i]));
        return (1 - next) * curve[knot] + next * curve[knot + 1];
    });
}

struct DetectionFit {
    /// s, with a median of 1 over the cells that have counts.
    VectorD cell_size;
    /// μ.
    VectorD gene_mean;
    Indices counted_cells;

    explicit DetectionFit(const Totals& totals, int round_count = 12)
        : cell_size(totals.cell_detected),
          counted_cells(
              indices_where(cell_size.size(), [&](Index c) { return cell_size[c] > 0; })) {
        for (int round = 0; round < round_count; ++round) {
            if (round > 0) cell_size = solve_detection_rates(totals.cell_detected, gene_mean);
            if (!counted_cells.empty()) cell_size /= median(gather(cell_size, counted_cells));
            gene_mean = solve_detection_rates(totals.gene_detected, cell_size);
        }
    }
};

/// The genes that are non-zero in at least `min_cells` cells and at most the fraction `max_share`
/// of them, the rarest first.
[[nodiscard]] inline Indices select_by_detection(const Totals& totals, double min_cells,
                                                 double max_share) {
    const double cells = sum_of(totals.depth.size(), [&](Index c) { return totals.depth[c] > 0; });
    const VectorD& detected = totals.gene_detected;
    Indices genes = indices_where(detected.size(), [&](Index g) {
        return detected[g] >= min_cells && detected[g] <= max_share * cells;
    });
    std::sort(genes.begin(), genes.end(), [&](Index a, Index b) {
        return std::pair(detected[a], totals.gene_sum[a]) <
               std::pair(detected[b], totals.gene_sum[b]);
    });
    return genes;
}

/// The genes with enough zeros, and enough other values, to show their gain; the rarest first.
[[nodiscard]] inline Indices select_informative_genes(const Totals& totals) {
    const double cells = sum_of(totals.depth.size(), [&](Index c) { return totals.depth[c] > 0; });
    return select_by_detection(totals, std::max(0.03 * cells, 3.0), 0.8);
}

template <class Value>
[[nodiscard]] double median_over(const Indices& genes, const Value& value) {
    return median(tabulate<double>(std::ssize(genes), [&](Index i) { return value(genes[i]); }));
}

}  // namespace detail

/// The median gene's value for each molecule that its zeros imply: 1 for Poisson counts, and a
/// little more where expression varies. It is 1 if too few genes are informative.
[[nodiscard]] inline double apparent_gain(const Totals& totals) {
    constexpr std::size_t min_genes = 10;
    const Indices informative = detail::select_informative_genes(totals);
    if (informative.size() < min_genes) return 1;
    const VectorD molecules =
        detail::solve_detection_rates(totals.gene_detected, totals.depth / totals.depth.mean());
    return detail::median_over(informative, [&](Index g) {
        return totals.gene_sum[g] / (molecules[g] * static_cast<double>(totals.depth.size()));
    });
}

}  // namespace scena::inline SCENA_ABI
