#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "scena/model/explained_variance.hpp"
#include "scena/workflow/inputs/sampler.hpp"

namespace scena::inline SCENA_ABI::workflow {

[[nodiscard]] inline bool looks_like_batches(const std::string& heading) {
    const std::string word = normalize_token(heading);
    const auto mentions = [&](const char* part) { return contains(word, part); };
    return std::ranges::any_of(std::array{"donor", "batch", "sample", "patient", "subject",
                                          "individual", "replicate", "plate", "lane"},
                               mentions) ||
           is_one_of(word, {"origident", "ind", "mouse", "mouseid", "animal", "run", "channel",
                            "pool", "library", "libraryid"});
}

/// Notes each column that looks like donors or batches and explains much of what the covariates
/// leave, since genes that differ between them are then correlated. Returns the shares by name.
[[nodiscard]] inline Json note_unused_batches(const Sampler& sampler, const Sample& sample,
                                              const Context& context) {
    constexpr double much = 0.03;
    constexpr Index max_columns = 4;
    Json shares = Json::object();
    Index tried = 0;
    for (const std::string& heading : sampler.input().column_names) {
        if (!looks_like_batches(heading) ||
            std::ranges::count(sampler.options().covariates, heading, &Covariate::name) > 0)
            continue;
        const Labels labels = sampler.column_labels(heading);
        const Index levels = std::ssize(labels.levels);
        if (levels < 2 || levels > std::min<Index>(sample.cell_count() / 5, 2000) ||
            ++tried > max_columns)
            continue;
        const double share = explained_variance(sample, labels);
        if (share < much) continue;
        shares[heading] = share;
        context.note(
            "the column ", in_quotes(heading), " explains ", std::round(100 * share),
            "% of the variance of expression, which correlates the genes that differ between its ",
            levels, " values; ", setting("covariates", heading), " takes that out");
    }
    return shares;
}

}  // namespace scena::inline SCENA_ABI::workflow
