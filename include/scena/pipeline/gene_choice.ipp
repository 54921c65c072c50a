#include <fnmatch.h>
#include <regex.h>

#include <algorithm>
#include <cmath>

#include "scena/pipeline/prepare.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// The genes that a pattern matches. No name starts with ^ or ends with $, so such a pattern is a
/// regular expression, and any other a wildcard.
[[nodiscard]] inline Indices genes_matching(const std::string& pattern, const GeneIndex& genes) {
    if (!pattern.starts_with('^') && !pattern.ends_with('$')) {
        return indices_where(genes.size(), [&](Index g) {
            return genes[g] == pattern ||
                   fnmatch(pattern.c_str(), genes[g].c_str(), FNM_CASEFOLD) == 0;
        });
    }
    regex_t compiled;
    if (regcomp(&compiled, pattern.c_str(), REG_EXTENDED | REG_NOSUB | REG_ICASE) != 0)
        throw SettingError(setting("exclude"), ": ", in_quotes(pattern),
                           " is no regular expression");
    Indices found = indices_where(genes.size(), [&](Index g) {
        return regexec(&compiled, genes[g].c_str(), 0, nullptr, 0) == 0;
    });
    regfree(&compiled);
    return found;
}

/// How far each gene's log Fano factor stands above that of the genes of like mean. A gene that
/// only a few cells count has none to speak of.
[[nodiscard]] inline VectorD excess_variability(const Totals& totals) {
    constexpr Index band = 100;
    const auto cells = static_cast<double>(totals.depth.size());
    VectorD excess = VectorD::Constant(totals.gene_sum.size(), -HUGE_VAL);
    Indices order = order_decreasing(totals.gene_sum);
    std::erase_if(order, [&](Index g) {
        return totals.gene_detected[g] < std::clamp(cells / 200, 3.0, 50.0);
    });
    const VectorD fano = tabulate<double>(std::ssize(order), [&](Index i) {
        return std::log1p(std::max(totals.gene_dispersion[order[i]], 0.0) *
                          totals.gene_sum[order[i]] / cells);
    });
    const Index width = std::min(band, fano.size());
    for (Index i = 0; i < fano.size(); ++i)
        excess[order[i]] =
            fano[i] -
            median(fano.segment(std::clamp<Index>(i - width / 2, 0, fano.size() - width), width));
    return excess;
}

/// The `count` of `candidates` with the highest means. Beyond the first 4,000, up to a fifth go to
/// clearly variable genes instead, since markers of rare cells, such as MKI67, have low means.
SCENA_DECLARED [[nodiscard]] inline Indices select_abundant_and_variable(const Indices& candidates,
                                                                         const Totals& totals,
                                                                         Index count) {
    constexpr Index min_abundant_count = 4000;
    // A Fano factor about 1.2 times that of genes of the same mean.
    constexpr double min_excess = 0.2;
    VectorD merit = gather(totals.gene_sum, candidates);
    const Index reserved_count = std::min(count - min_abundant_count, count / 5);
    if (reserved_count > 0 && count < merit.size()) {
        VectorD excess = gather(excess_variability(totals), candidates);
        for (const Index i : largest_positions(merit, count - reserved_count))
            excess[i] = -HUGE_VAL;
        for (const Index i : largest_positions(excess, reserved_count)) {
            if (excess[i] >= min_excess) merit[i] = HUGE_VAL;
        }
    }
    return gather(candidates, largest_positions(merit, count));
}

}  // namespace detail

SCENA_DEFINED Indices listed_genes(const std::vector<std::string>& names, const GeneIndex& genes,
                                   const Context& context) {
    GeneIndex requested;
    for (const auto& name : names) requested.add(name);
    Indices found = match_genes(requested, genes, "the list of genes", context);
    const Indices missing =
        indices_where(requested.size(), [&](Index g) { return found[g] == absent; });
    if (!missing.empty()) {
        context.note(missing.size(), " of the ", requested.size(),
                     " listed genes are not in the counts: ",
                     format_name_list(gather(requested.names(), missing)));
    }
    std::erase(found, absent);
    sort_indices(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
}

SCENA_DEFINED Indices choose_genes(const GeneIndex& genes, const Totals& totals,
                                   const SampleOptions& options, const Context& context) {
    std::vector<bool> left_out(genes.size());
    for (const std::string& pattern : options.exclude) {
        const Indices found = detail::genes_matching(pattern, genes);
        context.note(in_quotes(pattern), " excludes ", found.size(), " genes",
                     found.empty()
                         ? "; write a wildcard such as RP[LS]*, or an expression such as ^RP[LS]"
                         : ", such as " + format_name_list(gather(genes.names(), found)));
        for (const Index g : found) left_out[g] = true;
    }
    const Indices included =
        options.include.empty() ? Indices{} : listed_genes(options.include, genes, context);
    for (const Index g : included) left_out[g] = true;
    Indices chosen =
        options.genes.empty()
            ? indices_where(genes.size(), [&](Index g) { return totals.gene_sum[g] > 0; })
            : listed_genes(options.genes, genes, context);
    std::erase_if(chosen, [&](Index g) { return left_out[g]; });
    if (options.genes.empty() && options.max_genes > 0) {
        const Index count = std::max<Index>(options.max_genes - std::ssize(included), 0);
        chosen =
            options.variable
                ? gather(chosen, largest_positions(
                                     gather(detail::excess_variability(totals), chosen), count))
                : detail::select_abundant_and_variable(chosen, totals, count);
    }
    chosen.insert(chosen.end(), included.begin(), included.end());
    sort_indices(chosen);
    return chosen;
}

}  // namespace scena::inline SCENA_ABI
