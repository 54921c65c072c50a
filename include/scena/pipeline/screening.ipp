#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

#include "scena/data/subset.hpp"
#include "scena/pipeline/screening.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

inline constexpr double max_log_value = 25;
/// With fewer cells no pair can be significant, and no check has any power.
inline constexpr Index min_screened_cells = 20;

[[nodiscard]] inline std::string describe_cells(const Cells& counts, const Indices& cells) {
    return concat(cells.size(), " of the ", counts.cell_count(), " cells (such as ",
                  in_quotes(counts.cells()[cells.front()]), ')');
}

/// Logarithms are small fractions. Decontaminated counts can be too, but then cells of every size
/// are fractional, with no gap above `max_log_value`.
SCENA_DECLARED inline void reject_logged_cells(const Cells& counts, const Totals& totals) {
    const auto select_fractional = [&](double lower, double upper) {
        return indices_where(counts.cell_count(), [&](Index c) {
            return totals.cell_detected[c] >= 20 &&
                   totals.cell_fractional[c] > 0.9 * totals.cell_detected[c] &&
                   totals.cell_max[c] > lower && totals.cell_max[c] <= upper;
        });
    };
    const Indices logged = select_fractional(0, max_log_value / 2);
    if (logged.size() < 3 ||
        10 * select_fractional(max_log_value / 2, 4 * max_log_value).size() > logged.size())
        return;
    // Scaled counts, such as means of cells, are multiples of their smallest value.
    SparseCells chunk;
    counts.read({logged[logged.size() / 2], 1}, chunk);
    const float smallest = *std::min_element(chunk.values.begin(), chunk.values.end());
    const auto is_multiple = [&](float value) {
        return std::abs(std::remainder(value / smallest, 1.0F)) < 0.01F;
    };
    if (std::all_of(chunk.values.begin(), chunk.values.end(), is_multiple)) return;
    throw InputError(describe_cells(counts, logged),
                     " look log-normalised: their values are small fractions, unlike those of the "
                     "others. Merge the raw counts of every study, or leave these cells out");
}

/// A gene that is detected with the probability p has 2 or more counts with about p² / 2.
SCENA_DECLARED inline void reject_binary_cells(const Cells& counts, const Totals& totals) {
    constexpr double min_expected_count = 20;
    const double concentration =
        totals.gene_detected.squaredNorm() / squared(totals.gene_detected.sum());
    const auto is_binary = [&](Index c) {
        return totals.depth[c] > 0 && totals.cell_ones[c] == totals.cell_detected[c];
    };
    const auto predict_multiples = [&](Index c) {
        return squared(totals.cell_detected[c]) * concentration / 2;
    };
    const Indices binary = indices_where(counts.cell_count(), [&](Index c) {
        return is_binary(c) && (totals.largest == 1 || predict_multiples(c) >= min_expected_count);
    });
    if (binary.size() < 3 || sum_of(std::ssize(binary), [&](Index i) {
                                 return predict_multiples(binary[i]);
                             }) < min_expected_count)
        return;
    throw InputError(describe_cells(counts, binary),
                     " are binary: they hold only zeros and ones, which do not show how much a "
                     "gene varies. Give the raw counts");
}

/// Counts that were rescaled to one depth and rounded, as by SCTransform, show it in two ways. The
/// rare genes still follow the true depth, far more than the totals do. And in a shallow cell one
/// molecule of a rare gene becomes 2, while commoner genes still have ones.
SCENA_DECLARED [[nodiscard]] inline bool is_depth_corrected(const Cells& counts,
                                                            const Totals& totals,
                                                            const Indices& cells,
                                                            const Context& context) {
    // 1: the rarest genes, with a tenth of all counts. 2: those from a quarter to a half.
    Indices gene_class(counts.gene_count(), 0);
    const double total = totals.gene_sum.sum();
    double remaining = 1;
    for (const Index g : order_decreasing(totals.gene_sum)) {
        gene_class[g] = remaining < 0.1 ? 1 : remaining > 0.25 && remaining < 0.5 ? 2 : 0;
        remaining -= totals.gene_sum[g] / total;
    }
    // A few runs of cells suffice, and a file reads them quickly.
    constexpr Index run_count = 16;
    constexpr Index run_length = 128;
    const Index stride = std::max(std::ssize(cells) / run_count, run_length);
    const Indices sampled = gather(
        cells, indices_where(std::ssize(cells), [&](Index i) { return i % stride < run_length; }));
    const auto add = [&](const SparseCells& chunk, Range range, MatrixD& sums) {
        for (Index c = 0; c < range.size; ++c) {
            const CellEntries cell = chunk.cell(c);
            std::array<double, 3> sum{};
            std::array<double, 3> detected{};
            std::array<double, 3> ones{};
            for (Index k = 0; k < cell.size(); ++k) {
                const Index group = gene_class[cell.genes[k]];
                sum[group] += cell.values[k];
                ++detected[group];
                ones[group] += cell.values[k] == 1 ? 1 : 0;
            }
            const double x = std::log1p(sum[0] + sum[1] + sum[2]);
            const double y = std::log1p(sum[1]);
            const double expected_ones = detected[1] * ones[2] / std::max(detected[2], 1.0);
            const bool is_inverted = ones[2] >= 10 && ones[1] < 0.4 * expected_ones &&
                                     squared(expected_ones - ones[1]) > 9 * expected_ones;
            const std::array terms{x, y, x * x, x * y, is_inverted ? 1.0 : 0.0};
            for (Index t = 0; t < std::ssize(terms); ++t)
                sums(t, 0) += terms[t] / static_cast<double>(sampled.size());
        }
    };
    const MatrixD means =
        sum_over_cells(select_cells(counts, sampled), context, "screening", 5, 1, add);
    const double variance = means(2, 0) - squared(means(0, 0));
    const double covariance = means(3, 0) - means(0, 0) * means(1, 0);
    // The slope is about 1 in raw counts, and 2 to 9 after correction.
    const double slope_error =
        0.3 / std::sqrt(std::max(variance, 1e-12) * static_cast<double>(sampled.size()));
    return (variance < squared(0.22) &&
            covariance > (1.6 + 2 * slope_error) * std::max(variance, 1e-12)) ||
           (means(4, 0) > 0.01 && means(4, 0) * static_cast<double>(sampled.size()) >= 5);
}

/// The sum of a few genes follows their own biology, and dividing by it turns their positive
/// correlations negative.
SCENA_DECLARED inline void require_depth(const Cells& counts, const Totals& totals,
                                         const SampleOptions& options) {
    constexpr Index max_handful = 12;
    constexpr Index max_panel = 200;
    // The reciprocal of the squared relative error that independent genes give the depth, beyond
    // counting noise.
    constexpr double min_information = 10;
    if (options.depth != Depth::robust || options.sizes.size() > 0 || options.all_genes ||
        counts.gene_count() > max_panel)
        return;
    const VectorD weights = depth_weights(totals, options.model);
    const auto get_term = [&](Index g) { return weights[g] * totals.gene_sum[g]; };
    const double information =
        squared(sum_of(weights.size(), get_term)) / sum_of(weights.size(), [&](Index g) {
            return squared(get_term(g)) *
                   std::max(totals.gene_dispersion[g], options.model.least_dispersion);
        });
    if (counts.gene_count() > max_handful && information >= min_information) return;
    throw InputError(counts.gene_count(),
                     " genes are too few to give each cell's sequencing depth. Give the whole "
                     "matrix and choose these genes with ",
                     setting("genes"),
                     ", or add each cell's total over all genes as the column 'total_counts'. If "
                     "their own sum is the depth, use ",
                     setting("depth", "total"));
}

/// The barcodes of an unfiltered matrix that hold only ambient RNA: many, far shallower than the
/// cells, and either tiny or all drawn from one pool, with no variation beyond counting noise.
SCENA_DECLARED [[nodiscard]] inline Indices find_empty_droplets(const Cells& counts,
                                                                const Totals& totals,
                                                                const Context& context) {
    const VectorD& depth = totals.depth;
    const auto select_below = [&](double limit) {
        return indices_where(depth.size(),
                             [&](Index c) { return depth[c] > 0 && depth[c] < limit; });
    };
    // The depth of a cell: deeper barcodes hold a quarter of all counts.
    double cell_depth = 0;
    double remaining = depth.sum() / 4;
    for (const Index c : order_decreasing(depth)) {
        cell_depth = depth[c];
        remaining -= cell_depth;
        if (remaining < 0) break;
    }
    const Indices shallow = select_below(cell_depth / 10);
    if (shallow.size() < 100 || 4 * shallow.size() < select_below(HUGE_VAL).size()) return {};
    const double shallow_depth = median(gather(depth, shallow));
    if (shallow_depth > 1000) return {};
    if (shallow_depth > 100 || counts.gene_count() < 5000) {
        const Totals pool = count_totals(select_cells(counts, shallow), context);
        constexpr double max_ambient_dispersion = 0.05;
        if (median(gather(pool.gene_dispersion, largest_positions(pool.gene_sum, 100))) >
            max_ambient_dispersion)
            return {};
    }
    // The threshold is the depth between the two groups that the fewest barcodes are near.
    double threshold = 0;
    double min_density = HUGE_VAL;
    for (int step = 0; step <= 20; ++step) {
        const double candidate = cell_depth / 30 * std::pow(10, step / 20.0);
        const double density = sum_of(depth.size(), [&](Index c) {
            return depth[c] > candidate / 1.3 && depth[c] < candidate * 1.3;
        });
        if (density < min_density) std::tie(min_density, threshold) = std::pair(density, candidate);
    }
    return select_below(threshold);
}

/// Another source in which some cells have no counts. A `CellSource`.
struct MaskedCells {
    Cells source;
    std::vector<bool> is_masked;

    [[nodiscard]] const GeneIndex& genes() const { return source.genes(); }
    [[nodiscard]] const std::vector<std::string>& cells() const { return source.cells(); }

    void read(Range range, SparseCells& chunk) const {
        SparseCells all;
        source.read(range, all);
        chunk.reset(all.gene_count);
        for (Index c = 0; c < range.size; ++c) {
            if (is_masked[range.first + c]) {
                chunk.finish_cell();
            } else {
                chunk.append(all, {c, 1});
            }
        }
    }
};

}  // namespace detail

SCENA_DEFINED Values kind_of_values(const Totals& totals) {
    if (totals.fractional <= 0.5 * static_cast<double>(totals.nonzeros())) return Values::counts;
    if (totals.largest <= detail::max_log_value) return Values::logs;
    const double spread = quantile(totals.depth, 0.9) - quantile(totals.depth, 0.1);
    return spread < 0.02 * median(totals.depth) ? Values::normalized : Values::counts;
}

SCENA_DEFINED void require_plausible_counts(const Totals& totals) {
    const Values kind = kind_of_values(totals);
    if (kind == Values::logs) {
        throw InputError("the values look log-normalised: most are fractions, and the largest is ",
                         totals.largest, ". Give the raw counts (in an .h5ad, ",
                         setting("layer", "counts"), " or raw), or declare these with ",
                         setting("values", "log"), " and use ", setting("method", "shrink"),
                         ", pearson or paper-average");
    }
    if (kind == Values::normalized) {
        throw InputError(
            "the values look like TPM or CPM: most are fractions, and each cell adds up to about ",
            median(totals.depth), ". Give the raw counts, or declare these with ",
            setting("values", "tpm"), " and use ", setting("method", "shrink"),
            ", pearson or paper-average");
    }
}

SCENA_DEFINED void require_raw_counts(const Cells& counts, const Totals& totals,
                                      const SampleOptions& options, const Context& context) {
    const Indices cells =
        indices_where(counts.cell_count(), [&](Index c) { return totals.depth[c] > 0; });
    if (std::ssize(cells) < detail::min_screened_cells) return;
    detail::require_depth(counts, totals, options);
    if (options.noise != Noise::automatic) return;
    detail::reject_logged_cells(counts, totals);
    detail::reject_binary_cells(counts, totals);
    constexpr Index min_genes = 200;
    constexpr double min_gain = 0.8;
    if (totals.fractional > 0 || counts.gene_count() < min_genes ||
        2 * totals.cells_without_ones > static_cast<double>(cells.size()))
        return;
    if (apparent_gain(totals) >= min_gain &&
        !detail::is_depth_corrected(counts, totals, cells, context))
        return;
    throw InputError(
        "the counts look corrected for depth or smoothed, as those of SCTransform's assay SCT "
        "are, and would give false correlations. Give the raw counts (Seurat's assay RNA), or if "
        "these are raw, use ",
        setting("noise", "counting"));
}

SCENA_DEFINED std::vector<ExcludedCell> exclude_non_cells(Cells& counts, Totals& totals,
                                                          SampleOptions& options,
                                                          const Context& context) {
    std::vector<ExcludedCell> excluded;
    std::vector<bool> is_excluded(counts.cell_count());
    const auto exclude = [&](Index c, std::string reason) {
        excluded.push_back({c, std::move(reason)});
        is_excluded[c] = true;
    };
    // The sum of a few chosen genes does not tell a cell from an empty droplet.
    if (options.values == Values::counts && options.sizes.size() == 0 && !options.all_genes) {
        for (const Index c : detail::find_empty_droplets(counts, totals, context))
            exclude(c, "empty droplet");
    }
    const std::size_t droplet_count = excluded.size();
    if (droplet_count > 0) {
        context.note("the matrix looks unfiltered: left out ", droplet_count,
                     " shallow barcodes as empty droplets. A cell caller, such as Cell Ranger's, "
                     "also finds the smallest cells; give its filtered matrix if you have it");
    }

    // With fewer non-zeros, two cells can be identical by chance.
    constexpr double min_detected = 25;
    std::unordered_map<double, Index> first_with_hash;
    for (Index c = 0; c < counts.cell_count(); ++c) {
        if (is_excluded[c] || totals.cell_detected[c] < min_detected) continue;
        const auto [first, is_new] = first_with_hash.try_emplace(totals.cell_hash[c], c);
        if (!is_new && totals.depth[first->second] == totals.depth[c])
            exclude(c, "duplicate of " + counts.cells()[first->second]);
    }
    if (excluded.size() > droplet_count) {
        context.note("left out ", excluded.size() - droplet_count,
                     " cells whose counts are identical to those of another: ",
                     in_quotes(counts.cells()[excluded.back().index]), " is a ",
                     excluded.back().reason);
    }
    if (excluded.empty()) return excluded;

    if (options.all_genes)
        options.all_genes = Cells(detail::MaskedCells{*options.all_genes, is_excluded});
    for (const ExcludedCell& cell : excluded) {
        if (options.sizes.size() == counts.cell_count()) options.sizes[cell.index] = 0;
    }
    counts = Cells(detail::MaskedCells{counts, std::move(is_excluded)});
    totals = count_totals(counts, context);
    return excluded;
}

}  // namespace scena::inline SCENA_ABI
