#pragma once

#include <map>
#include <utility>

#include "scena/core/error.hpp"
#include "scena/core/types.hpp"

namespace scena::inline SCENA_ABI {

/// The adjusted Rand index (ARI) of two groupings of the same cells: 1 if they agree, about 0 by
/// chance. Cells with a negative label in either are left out.
SCENA_DECLARED [[nodiscard]] inline double adjusted_rand_index(const Indices& a, const Indices& b) {
    if (a.size() != b.size()) {
        throw InputError("cannot compare labels of ", a.size(), " cells with labels of ", b.size());
    }
    // A cell makes a pair with each earlier one of its group.
    std::map<std::pair<Index, Index>, double> seen;
    double in_both = 0;
    double in_a = 0;
    double in_b = 0;
    double pairs = 0;
    for (std::size_t c = 0; c < a.size(); ++c) {
        if (a[c] < 0 || b[c] < 0) continue;
        in_both += seen[{a[c], b[c]}]++;
        in_a += seen[{a[c], absent}]++;
        in_b += seen[{absent, b[c]}]++;
        pairs += seen[{absent, absent}]++;
    }
    if (in_both == in_a && in_both == in_b) return 1;
    const double probability_value = in_a * in_b / pairs;
    return (in_both - probability_value) / ((in_a + in_b) / 2 - probability_value);
}

/// The index of the clustering that agrees best with the others.
SCENA_DECLARED [[nodiscard]] inline Index find_most_typical(
    const std::vector<Indices>& candidates) {
    std::vector<double> agreement(candidates.size(), 0);
    for (std::size_t a = 0; a < candidates.size(); ++a) {
        for (std::size_t b = 0; b < a; ++b) {
            const double ari = adjusted_rand_index(candidates[a], candidates[b]);
            agreement[a] += ari;
            agreement[b] += ari;
        }
    }
    return std::ranges::max_element(agreement) - agreement.begin();
}

}  // namespace scena::inline SCENA_ABI
