#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "scena/core/random.hpp"
#include "scena/data/cell_source.hpp"
#include "scena/data/covariates.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// Stands for the names, the counts and the covariates' levels and order, on any machine.
[[nodiscard]] inline std::string fingerprint(const Cells& counts, const VectorD& hashes,
                                             const std::vector<Covariate>& covariates) {
    std::uint64_t state = 0;
    const auto add = [&](auto number) {
        state = Random::mix(state + static_cast<std::uint64_t>(number));
    };
    for (const auto& name : counts.genes().names()) state = Random(state, name)();
    for (const auto& name : counts.cells()) state = Random(state, name)();
    for (Index c = 0; c < counts.cell_count(); ++c) {
        add(hashes[c]);
        for (const Covariate& covariate : covariates) {
            add(covariate.level[c]);
            add(c > 0 && covariate.value[c] > covariate.value[c - 1]);
        }
    }
    return concat(std::hex, state);
}

}  // namespace scena::inline SCENA_ABI::workflow
