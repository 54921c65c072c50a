#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "scena/core/context.hpp"
#include "scena/io/counts/stored_counts.hpp"

/// Selects the layer that holds the counts among the matrices of a file or an object.

namespace scena::inline SCENA_ABI {

/// The approximate number of values sampled at each of a matrix's start, middle and end.
inline constexpr Index sampled_values = 1 << 15;

namespace detail {

inline constexpr int unusable_rank = 100;

template <class Predicate>
[[nodiscard]] bool all_values(const Matrix& values, const Predicate& predicate) {
    for (Index k = 0; k < values.size(); ++k) {
        if (!predicate(values(k))) return false;
    }
    return true;
}

[[nodiscard]] inline bool has_only_integers(const Matrix& values) {
    return all_values(values, [](float value) { return value == std::floor(value); });
}

/// Ranks a layer as a candidate for the counts, by its `name` and sampled `values`. Lower is
/// better.
[[nodiscard]] inline int rank_layer(const std::string& name, const Matrix& values) {
    const std::string word = normalize_token(name);
    const bool named =
        is_one_of(word, {"counts", "count", "rawcounts", "countsraw", "umi", "umis", "umicounts"});
    const int location = word == "counts" ? 0
                         : named          ? 1
                         : word == "x"    ? 2
                         : word == "raw"  ? 3
                         : contains_any(word, {"count", "raw", "umi", "total"}) &&
                                 !contains_any(word, {"spliced", "mature"})
                             ? 4
                             : 5;
    if (!all_values(values, [](float value) { return value >= 0; }))
        return unusable_rank + location;
    // These layers hold integers, but not a gene's counts.
    if (contains_any(word,
                     {"unspliced", "ambiguous", "nascent", "spanning", "intron", "binar", "mask"}))
        return 50;
    if (all_values(values, [](float value) { return value == 0; })) return 40 + location;
    // Expected counts are fractional, but a layer named as counts still outranks the others.
    if (!has_only_integers(values)) return (named ? 10 : 30) + location;
    const bool is_binary = all_values(values, [](float value) { return value <= 1; });
    return (named || !is_binary ? 0 : 20) + location;
}

}  // namespace detail

/// Returns the index in `names` of the layer `requested`. If that is empty, selects the layer whose
/// `sample` of values most resembles counts. `owner` prefixes notes, and `location` errors.
[[nodiscard]] inline Index choose_layer(const std::vector<std::string>& names,
                                        FunctionRef<Matrix(Index)> sample,
                                        std::string_view requested, const std::string& owner,
                                        const std::string& location, const Context& context) {
    if (names.empty())
        throw InputError(location, "holds no matrix: it has no X, no raw and no layers");
    if (!requested.empty()) {
        // Searches from the end, since a layer may itself be called "raw".
        if (requested.starts_with("layers/")) {
            const auto found = std::find(names.rbegin(), names.rend(), requested.substr(7));
            if (found != names.rend()) return names.rend() - found - 1;
        }
        if (is_one_of(requested, {"raw/X", "raw.X"})) requested = "raw";
        const auto found =
            std::find(names.begin(), names.end(), requested == "x" ? "X" : requested);
        if (found == names.end())
            throw InputError(location, "has no layer ", in_quotes(requested), "; it has ",
                             format_name_list(names, 20));
        return found - names.begin();
    }
    if (names.size() == 1) {
        context.note(owner, ": using ", names[0], ", its only matrix");
        return 0;
    }
    std::vector<Matrix> samples;
    std::vector<int> ranks;
    for (Index layer = 0; layer < std::ssize(names); ++layer) {
        samples.push_back(sample(layer));
        ranks.push_back(detail::rank_layer(names[layer], samples.back()));
    }
    const auto best = std::min_element(ranks.begin(), ranks.end()) - ranks.begin();
    const auto& values = samples[best];
    if (ranks[best] >= detail::unusable_rank) {
        throw InputError(location, "holds no counts: ", format_name_list(names, 20),
                         " all have negative or missing values");
    }
    for (Index other = best + 1; other < std::ssize(names); ++other) {
        if (ranks[other] != ranks[best] ||
            (samples[other].rows() == values.rows() &&
             std::equal(values.data(), values.data() + values.size(), samples[other].data())))
            continue;
        throw InputError(location, "either ", in_quotes(names[best]), " or ",
                         in_quotes(names[other]), " may be the counts; choose among ",
                         format_name_list(names, 20), " with ", setting("layer"));
    }
    std::vector<std::string> others = names;
    others.erase(others.begin() + best);
    context.note(owner, ": using ", setting("layer", names[best]),
                 detail::has_only_integers(values) ? "" : ", though its values are not integers",
                 "; the alternatives are ", format_name_list(others, 20));
    return best;
}

}  // namespace scena::inline SCENA_ABI
