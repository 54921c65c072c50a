#pragma once

#include "scena/priors/adjacency.hpp"

namespace scena::inline SCENA_ABI {

/// STRING as a prior: each link's confidence, from 0 to 1, is taken as a correlation.
class StringDb : public Auxiliary<StringDb, Network> {
public:
    using Auxiliary::Auxiliary;
    static constexpr const char* name = "string";

    [[nodiscard]] SingleEstimate convert(const Indices& positions,
                                         const Context& /*context*/) const {
        return sparse_estimate(name, detail::adjacency(data(), positions, true));
    }

    [[nodiscard]] SingleEstimate semidefinite(const Indices& positions,
                                              const Context& /*context*/) const {
        return detail::graph_kernel(detail::adjacency(data(), positions, true));
    }

    [[nodiscard]] double kernel_bytes(Index genes) const {
        return detail::adjacency_bytes(data(), genes);
    }
};

}  // namespace scena::inline SCENA_ABI
