#include <cmath>
#include <utility>

#include "scena/io/read_counts.hpp"
#include "scena/workflow/inputs/depth_choice.hpp"

namespace scena::inline SCENA_ABI::workflow {

namespace detail {

/// NaN where a cell has no number.
[[nodiscard]] inline VectorD numbers_of(const CellColumn& column) {
    return tabulate<double>(std::ssize(column.values),
                            [&](Index c) { return parse_number(column.values[c]).value_or(NAN); });
}

/// A total over more genes is no less than the counts' own sum. That sum grows with it, or, for a
/// few markers, varies more than it. Neither holds if the counts were thinned or scaled to one
/// depth after the column was summed.
[[nodiscard]] inline bool is_full_depth(const VectorD& sizes, const Totals& totals) {
    if (!sizes.allFinite() || (sizes.array() < 0.999 * totals.depth.array()).any() ||
        sizes.sum() < 1.01 * totals.depth.sum())
        return false;
    const auto centred_logs = [](const VectorD& values) -> VectorD {
        return values.array().log1p() - values.array().log1p().mean();
    };
    const VectorD full = centred_logs(sizes);
    const auto compute_variation = [](const VectorD& values) {
        return values.norm() / values.sum();
    };
    return centred_logs(totals.depth).dot(full) > 0.5 * full.squaredNorm() ||
           compute_variation(totals.depth) > compute_variation(sizes);
}

}  // namespace detail

SCENA_DEFINED std::string choose_depth(const std::string& depth, const OpenedCounts& input,
                                       const Totals& totals, SampleOptions& options,
                                       const Context& context) {
    if (options.depth == Depth::given) {
        if (options.values != Values::counts)
            throw SettingError("a column as ", setting("depth"), " is for counts");
        const CellColumn column = input.column(depth);
        options.sizes = detail::numbers_of(column);
        return "the column " + in_quotes(column.name);
    }
    std::string own = concat("the ", input.counts.gene_count(), " genes of the counts");
    // With more genes, the counts are the whole transcriptome but for its rarest.
    constexpr Index max_genes_of_a_subset = 10000;
    if (options.values != Values::counts || input.counts.gene_count() > max_genes_of_a_subset)
        return own;
    if (auto wider = input.file ? input.file->wider_counts(context) : std::nullopt) {
        options.all_genes = Cells(std::move(*wider));
        if (!input.rows.empty()) options.all_genes = select_cells(*options.all_genes, input.rows);
        if (totals.depth.minCoeff() == 0)
            options.sizes = count_totals(*options.all_genes, context).depth;
        return concat("the ", options.all_genes->gene_count(), " genes of raw");
    }
    for (const char* requested :
         {"totalcounts", "ncountrna", "ncounts", "numi", "numis", "totalumis", "umicounts",
          "ncountspatial", "ncountoriginalexp", "ncount", "totalumi", "umicount", "tscpcount",
          "librarysize", "libsize", "rawsum", "sum", "total"}) {
        for (Index k = 0; k < std::ssize(input.column_names); ++k) {
            if (normalize_token(input.column_names[k]) != requested) continue;
            VectorD sizes = detail::numbers_of(input.read_column(k));
            if (!detail::is_full_depth(sizes, totals)) continue;
            options.sizes = std::move(sizes);
            return concat(own, ", and the rest of the column ", in_quotes(input.column_names[k]));
        }
    }
    return own;
}

}  // namespace scena::inline SCENA_ABI::workflow
