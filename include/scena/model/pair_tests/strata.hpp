#pragma once

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include "scena/model/sample.hpp"

namespace scena::inline SCENA_ABI {
namespace detail {

/// Groups of cells that are alike in depth and covariates.
struct Strata {
    Indices of_cell;
    std::vector<double> sizes;
};

[[nodiscard]] inline Index max_strata(Index genes) {
    return std::clamp<Index>(1'000'000 / std::max<Index>(genes, 1), 48, 384);
}

/// Bins even in log depth within each combination of covariates, merged until they have 24 cells.
[[nodiscard]] inline Strata stratify(const Sample& sample) {
    const Index cells = sample.cell_count();
    Indices group(cells, 0);
    Index groups = 1;
    for (const auto& covariate : sample.preprocessing().covariates) {
        std::map<std::pair<Index, Index>, Index> codes;
        for (Index c = 0; c < cells; ++c) {
            const Index level = covariate.levels > 1 ? covariate.level[c]
                                                     : static_cast<Index>(covariate.value[c] > 0);
            group[c] = codes.try_emplace({group[c], level}, std::ssize(codes)).first->second;
        }
        groups = std::ssize(codes);
    }
    const Index max_count = max_strata(sample.gene_count());
    groups = std::min(groups, max_count);
    const Index bins = std::clamp<Index>(max_count / groups, 1, 32);
    const Knots edges = Knots::spanning(sample.log_depth(), bins + 1);
    Strata strata{Indices(cells), {}};
    Indices in_bin(groups * bins, 0);
    for (Index c = 0; c < cells; ++c) {
        strata.of_cell[c] = group[c] % groups * bins + edges.locate(sample.log_depth()[c]).knot;
        ++in_bin[strata.of_cell[c]];
    }
    constexpr Index min_count = 24;
    auto& sizes = strata.sizes;
    Indices merged(in_bin.size());
    for (const Range own : split_range(groups * bins, bins)) {
        Index left =
            std::accumulate(in_bin.begin() + own.first, in_bin.begin() + own.end(), Index{0});
        for (Index bin = own.first; bin < own.end(); left -= in_bin[bin++]) {
            if (bin == own.first || (sizes.back() >= min_count && left >= min_count))
                sizes.push_back(0);
            sizes.back() += static_cast<double>(in_bin[bin]);
            merged[bin] = std::ssize(sizes) - 1;
        }
    }
    for (Index& stratum : strata.of_cell) stratum = merged[stratum];
    return strata;
}

}  // namespace detail
}  // namespace scena::inline SCENA_ABI
