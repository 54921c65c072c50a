#include "scena/pipeline/prepare.hpp"
#include "scena/pipeline/screening.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// Also gives `totals` a depth for each cell that has none of the genes but a given size.
SCENA_DECLARED [[nodiscard]] inline Preprocessing preprocessing_of(const Cells& counts,
                                                                   Totals& totals,
                                                                   const SampleOptions& options) {
    const auto require_each_cell = [&](Index size, const std::string& what) {
        if (size != counts.cell_count())
            throw InputError(what, " has ", size, " values for ", counts.cell_count(), " cells");
    };
    for (const auto& covariate : options.covariates)
        require_each_cell(std::ssize(covariate.level),
                          "the covariate " + in_quotes(covariate.name));
    if (options.all_genes)
        require_each_cell(options.all_genes->cell_count(), "each gene of `all_genes`");
    if (options.sizes.size() > 0 || options.depth == Depth::given)
        require_each_cell(options.sizes.size(), "the depth");
    Preprocessing how{options.values, options.normalize, options.covariates, options.depth, {},
                      options.noise,  options.model};
    if (options.depth != Depth::given) return how;
    how.depth_factor.setOnes(counts.cell_count());
    const Indices counted =
        indices_where(counts.cell_count(), [&](Index c) { return totals.depth[c] > 0; });
    for (const Index c : counted) {
        if (!(options.sizes[c] > 0) || std::isinf(options.sizes[c])) {
            throw InputError("the depth of cell ", in_quotes(counts.cells()[c]), " is ",
                             options.sizes[c], "; give each cell that has counts a depth above 0");
        }
        how.depth_factor[c] = options.sizes[c] / totals.depth[c];
    }
    if (counted.empty()) return how;
    const double typical_factor = median(gather(how.depth_factor, counted));
    for (const Index c : select_counted_cells(totals, options)) {
        if (totals.depth[c] > 0) continue;
        totals.depth[c] = options.sizes[c] / typical_factor;
        how.depth_factor[c] = typical_factor;
    }
    // Size factors are near 1, and the model needs counts.
    how.depth_factor /= std::min(typical_factor, 1.0);
    return how;
}

}  // namespace detail

SCENA_DEFINED Indices select_counted_cells(const Totals& totals, const SampleOptions& options) {
    constexpr double max_panel_detected = 50;
    const bool keeps_zero_cells = options.sizes.size() == totals.depth.size() &&
                                  options.sizes.size() > 0 &&
                                  median(totals.cell_detected) < max_panel_detected;
    return indices_where(totals.depth.size(), [&](Index c) {
        return totals.cell_detected[c] > 0 ||
               (keeps_zero_cells && options.sizes[c] > 0 && std::isfinite(options.sizes[c]));
    });
}

SCENA_DEFINED Sample prepare_sample(const Cells& counts, const SampleOptions& options,
                                    const Context& context) {
    Totals totals = count_totals(counts, context);
    Cells screened = counts;
    SampleOptions resolved = options;
    if (options.values == Values::counts) require_plausible_counts(totals);
    if (options.all_genes && options.sizes.size() == 0 && totals.depth.size() > 0 &&
        totals.depth.minCoeff() == 0)
        resolved.sizes = count_totals(*options.all_genes, context).depth;
    exclude_non_cells(screened, totals, resolved, context);
    if (options.values == Values::counts) require_raw_counts(screened, totals, resolved, context);
    const Indices genes = choose_genes(counts.genes(), totals, resolved, context);
    return make_sample(screened, std::move(totals), genes, resolved, context);
}

SCENA_DEFINED Sample make_sample(const Cells& counts, Totals totals, const Indices& genes,
                                 const SampleOptions& options, const Context& context) {
    const Indices cells = select_counted_cells(totals, options);
    if (cells.size() < 3 || genes.size() < 2) {
        throw InputError(
            "correlations need at least 3 cells with counts and 2 genes, and there are ",
            cells.size(), " and ", genes.size());
    }
    if (std::ssize(cells) < counts.cell_count())
        context.note("using ", cells.size(), " of the ", counts.cell_count(),
                     " cells; the others have no counts or were left out");
    const Preprocessing how = detail::preprocessing_of(counts, totals, options);
    std::optional<Totals> wider;
    if (options.all_genes && options.depth != Depth::given)
        wider = count_totals(*options.all_genes, context);
    if (wider) {
        totals.depth = totals.depth.cwiseMax(wider->depth);
    } else if (options.sizes.size() > 0 && options.depth != Depth::given) {
        totals.depth = totals.depth.cwiseMax(options.sizes);
    }
    const Selection kept{genes, cells};
    const auto measure = [counts, totals, how, wider, kept,
                          all_genes = options.all_genes](const Context& with) {
        std::optional<VectorD> depth;
        if (wider && how.depth == Depth::robust)
            depth = robust_depth(*all_genes, *wider, how.model, with);
        return fit_measurement(counts, totals, how, with, depth).subset(kept);
    };
    return {Subset(counts, kept), totals.subset(genes, cells), how.of_cells(cells), context,
            measure};
}

}  // namespace scena::inline SCENA_ABI
