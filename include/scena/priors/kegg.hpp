#pragma once

#include <utility>

#include "scena/data/gene_sets.hpp"
#include "scena/linalg/correlation.hpp"
#include "scena/priors/auxiliary.hpp"

namespace scena::inline SCENA_ABI {

/// Pathways as a prior: Pearson's correlation between the genes' 0/1 membership vectors.
class Kegg : public Auxiliary<Kegg, GeneSets> {
public:
    using Auxiliary::Auxiliary;
    static constexpr const char* name = "kegg";

    [[nodiscard]] SingleEstimate convert(const Indices& positions, const Context& context) const {
        const Index genes = std::ssize(positions);
        const Index sets = std::ssize(data().sets);
        require_memory(context, bytes_of(genes, sets), origin(), "use fewer gene sets");
        const Indices requested = detail::invert_positions(positions, data().genes.size());
        Matrix membership = Matrix::Zero(genes, sets);
        for (Index s = 0; s < sets; ++s) {
            for (const Index member : data().sets[s].members) {
                if (requested[member] != absent) membership(requested[member], s) = 1;
            }
        }
        return factor_estimate(name, standardize_rows(std::move(membership)));
    }

    [[nodiscard]] SingleEstimate semidefinite(const Indices& positions,
                                              const Context& context) const {
        return convert(positions, context);
    }

    [[nodiscard]] double kernel_bytes(Index genes) const {
        return bytes_of(genes, std::ssize(data().sets));
    }
};

}  // namespace scena::inline SCENA_ABI
