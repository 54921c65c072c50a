#include "scena/data/subset.hpp"
#include "scena/model/amplification.hpp"

namespace scena::inline SCENA_ABI {

SCENA_DEFINED std::optional<double> compute_rare_gene_ones_ratio(const Totals& totals) {
    Indices genes = detail::select_by_detection(totals, 20, 0.45);
    constexpr std::size_t min_genes = 20;
    if (genes.size() < min_genes) return std::nullopt;
    genes.resize(std::max(min_genes, genes.size() / 2));
    const detail::DetectionFit detection(totals, 3);
    const VectorD expected = detail::predict_ones(detection.gene_mean, detection.cell_size);
    return quantile(
        tabulate<double>(std::ssize(genes),
                         [&](Index i) { return totals.gene_ones[genes[i]] / expected[genes[i]]; }),
        0.9);
}

SCENA_DEFINED Indices find_amplified_cells(const Cells& values, const Totals& totals,
                                           const Context& context) {
    const detail::DetectionFit detection(totals, 3);
    const VectorD expected = detail::predict_ones(detection.cell_size, detection.gene_mean);
    constexpr double min_expected_ones = 10;
    const Indices testable =
        indices_where(expected.size(), [&](Index c) { return expected[c] >= min_expected_ones; });
    if (testable.empty()) return {};
    const auto get_ratio = [&](Index c) { return totals.cell_ones[c] / expected[c]; };
    const double threshold =
        0.55 * quantile(tabulate<double>(std::ssize(testable),
                                         [&](Index i) { return get_ratio(testable[i]); }),
                        0.97);
    const auto is_candidate = [&](Index c) {
        return expected[c] >= min_expected_ones && get_ratio(c) < threshold;
    };
    Indices candidates = indices_where(expected.size(), is_candidate);
    constexpr std::size_t min_cells = 3;
    if (candidates.size() < min_cells) return {};

    // A cell type that expresses few genes highly also has few ones, but not in its rare genes.
    const auto compute_pooled_ratio = [](const Totals& part) {
        const Indices genes = detail::select_by_detection(part, 1, 0.4);
        const detail::DetectionFit fit(part, 3);
        return gather(part.gene_ones, genes).sum() /
               std::max(gather(detail::predict_ones(fit.gene_mean, fit.cell_size), genes).sum(),
                        1e-9);
    };
    const double ratio =
        compute_pooled_ratio(count_totals(select_cells(values, candidates), context));
    constexpr double max_relative_ratio = 0.5;
    if (ratio > max_relative_ratio) return {};
    const Totals others = count_totals(
        select_cells(values,
                     indices_where(expected.size(), [&](Index c) { return !is_candidate(c); })),
        context);
    const double other_ratio = compute_pooled_ratio(others);
    constexpr double min_counting_ratio = 0.85;
    const bool is_mixed =
        ratio < max_relative_ratio * other_ratio &&
        compute_rare_gene_ones_ratio(others).value_or(other_ratio) >= min_counting_ratio;
    return is_mixed ? candidates : Indices{};
}

SCENA_DEFINED Amplification fit_amplification(const Cells& values, const Totals& totals,
                                              const VectorD& depth, const Context& context) {
    const Indices informative = detail::select_informative_genes(totals);
    Amplification fit{VectorD::Ones(values.cell_count()), VectorD::Ones(values.gene_count())};
    if (informative.empty()) return fit;
    const detail::DetectionFit detection(totals);
    const Indices& counted = detection.counted_cells;
    const VectorD& size = detection.cell_size;
    const VectorD& mean = detection.gene_mean;
    const double typical_depth =
        detail::median_over(counted, [&](Index c) { return depth[c] / size[c]; });
    for (const Index c : counted) fit.cell_scale[c] = typical_depth * size[c] / depth[c];

    const auto add = [&](const SparseCells& chunk, Range cells, MatrixD& sums) {
        for (Index c = 0; c < cells.size; ++c) {
            const CellEntries cell = chunk.cell(c);
            for (Index k = 0; k < cell.size(); ++k) {
                const double value = cell.values[k] * fit.cell_scale[cells.first + c];
                sums(0, cell.genes[k]) += value;
                sums(1, cell.genes[k]) += value * value;
            }
        }
    };
    const MatrixD sums = sum_over_cells(values, context, "gains", 2, values.gene_count(), add);
    const double sizes = size.sum();
    const double weighted_size = size.squaredNorm() / sizes;
    const auto gain = [&](Index g) { return mean[g] > 0 ? sums(0, g) / (mean[g] * sizes) : 1; };
    // In a rare gene a non-zero is nearly always one molecule, so its spread is noise.
    const Indices rare(informative.begin(),
                       informative.begin() + (std::ssize(informative) + 1) / 2);
    fit.gain = detail::median_over(rare, gain);
    fit.noise_factor =
        std::max(1.0, detail::median_over(rare, [&](Index g) {
                     return sums(1, g) / sums(0, g) / gain(g) - mean[g] * weighted_size;
                 }));
    // A gene that some cells switch off has a high apparent gain, which would turn its signal into
    // noise, so only gains under the typical one are used.
    for (Index g = 0; g < values.gene_count(); ++g)
        fit.gene_scale[g] = 1 / (std::min(gain(g), fit.gain) * fit.noise_factor);
    return fit;
}

}  // namespace scena::inline SCENA_ABI
