#pragma once

#include <cmath>
#include <optional>

#include "scena/workflow/inputs/earlier_estimate.hpp"
#include "scena/workflow/inputs/sampler.hpp"

/// Counts beside an earlier estimate.

namespace scena::inline SCENA_ABI::workflow {

/// Whether these are the cells that the summary describes, not another file or layer of that name.
[[nodiscard]] inline bool are_counts_of(const Sampler& sampler, const Json& summary) {
    if (summary.contains("fingerprint")) return summary["fingerprint"] == sampler.fingerprint();
    const Indices cells = sampler.kept_cells();
    return summary.value("cells", Index{0}) == std::ssize(cells) && !cells.empty() &&
           std::abs(median(gather(sampler.totals().depth, cells)) /
                        summary.value("median_depth", 1.0) -
                    1) < 1e-6;
}

/// Reads counts as the estimate of this summary did. See `counts_for`.
[[nodiscard]] inline Sampler sampler_like(const Json& summary, const CountsInput& input, bool named,
                                          bool demand_columns, const Context& context) {
    OpenedCounts opened = open_input(input, context);
    CellSettings settings = CellSettings::recall(summary);
    const auto is_absent = [&](const std::string& column) {
        return std::ranges::none_of(opened.column_names, [&](const auto& name) {
            return normalize_token(column).starts_with(normalize_token(name));
        });
    };
    if (!demand_columns &&
        (std::ranges::any_of(settings.covariates, is_absent) ||
         (settings.options().depth == Depth::given && is_absent(settings.depth))))
        settings = settings.for_other_cells();
    Sampler sampler(std::move(opened), settings, context);
    if (!named && summary.contains("group_by")) {
        const auto groups = sampler.input().column(summary.value("group_by", "")).values;
        const std::string group = summary.value("group", "");
        sampler = sampler.subset(
            indices_where(std::ssize(groups), [&](Index c) { return groups[c] == group; }),
            context);
    }
    return sampler;
}

/// The counts that the caller names, or else the cells that the estimate was made from, if they are
/// still there and unchanged. Both are read as the estimate read them, but without `demand_columns`
/// named counts may lack its covariates.
[[nodiscard]] inline std::optional<Sampler> counts_for(const EarlierEstimate& estimate,
                                                       CountsInput input, const Context& context,
                                                       bool demand_columns = true) {
    const Json& summary = estimate.summary;
    const bool named = !input.empty();
    input.recall(summary, estimate.directory, estimate.origin);
    if (input.empty()) return std::nullopt;
    std::optional<Sampler> found;
    try {
        found.emplace(sampler_like(summary, input, named, demand_columns, context));
    } catch (const InputError& error) {
        // An object is often normalised in place once the estimate has been made.
        if (named || !input.held) throw;
        context.note("the counts have changed since the estimate was made, so they are not used (",
                     error.what(), ')');
        return std::nullopt;
    }
    const Sampler& sampler = *found;
    if (!summary.contains("cells") || are_counts_of(sampler, summary)) return found;
    if (named) {
        context.note(sampler.input().name,
                     ": these are not the very cells that the estimate was made from");
        return found;
    }
    context.note(sampler.input().name,
                 ": the counts or their annotations have changed since the estimate was made, so "
                 "they are not used");
    return std::nullopt;
}

/// The positions of the estimate's genes in the counts. It puts the estimate in the counts' order,
/// less any genes that they lack.
[[nodiscard]] inline Indices align_estimate(GeneMatrix& estimate, const Sampler& sampler,
                                            const Context& context) {
    const Indices in_estimate = sampler.counts().genes().positions_in(estimate.genes);
    Indices genes =
        indices_where(std::ssize(in_estimate), [&](Index g) { return in_estimate[g] != absent; });
    const Index missing = estimate.genes.size() - std::ssize(genes);
    if (2 * missing > estimate.genes.size()) {
        throw_input_error(sampler.input().name, "lacks ", missing, " of the estimate's ",
                          estimate.genes.size(), " genes, which are named like ",
                          format_name_list(estimate.genes.names()),
                          "; give the counts that the estimate was made from");
    }
    if (missing > 0)
        context.note("left out ", missing, " genes of the estimate that the counts lack");
    const Indices order = gather(in_estimate, genes);
    if (order != all_indices(estimate.genes.size())) estimate = select_genes(estimate, order);
    return genes;
}

}  // namespace scena::inline SCENA_ABI::workflow
