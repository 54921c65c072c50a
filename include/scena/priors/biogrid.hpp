#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "scena/linalg/correlation.hpp"
#include "scena/linalg/symmetric.hpp"
#include "scena/priors/adjacency.hpp"

namespace scena::inline SCENA_ABI {

/// Interactions as a prior: the pseudo-inverse of the Laplacian L = D - A of the wanted genes'
/// subgraph, scaled to unit diagonal.
class BioGrid : public Auxiliary<BioGrid, Network> {
public:
    using Auxiliary::Auxiliary;
    static constexpr const char* name = "biogrid";

    [[nodiscard]] SingleEstimate convert(const Indices& positions, const Context& context) const {
        const Index genes = std::ssize(positions);
        require_memory(context, peak_bytes(genes, 0, context), "inverting BioGRID's Laplacian",
                       "use fewer genes, or the default method");
        const SparseCells links = detail::adjacency(data(), positions, false);
        Matrix inverse = Matrix::Zero(genes, genes);
        Indices index(genes, absent);
        for (Index g = 0; g < genes; ++g) {
            if (index[g] != absent || links.cell(g).size() == 0) continue;
            const Indices members = component_of(g, links, index);
            const MatrixD part = pseudo_inverse(members, links, index, context);
            for (const Index h : members) {
                for (const Index i : members)
                    inverse(i, h) = static_cast<float>(part(index[i], index[h]));
            }
        }
        scale_to_correlation(inverse);
        return matrix_estimate(name, std::move(inverse));
    }

    [[nodiscard]] SingleEstimate semidefinite(const Indices& positions,
                                              const Context& /*context*/) const {
        return detail::graph_kernel(detail::adjacency(data(), positions, false));
    }

    [[nodiscard]] double kernel_bytes(Index genes) const {
        return detail::adjacency_bytes(data(), genes);
    }

    [[nodiscard]] static double peak_bytes(Index genes, Index /*cells*/,
                                           const Context& /*context*/) {
        return 3 * bytes_of(genes, genes);
    }

private:
    /// The genes connected to `start`; `index` gets the position of each among them.
    static Indices component_of(Index start, const SparseCells& links, Indices& index) {
        Indices members{start};
        index[start] = 0;
        for (std::size_t next = 0; next < members.size(); ++next) {
            for (const auto neighbour : links.cell(members[next]).genes) {
                if (index[neighbour] != absent) continue;
                index[neighbour] = std::ssize(members);
                members.push_back(neighbour);
            }
        }
        std::sort(members.begin(), members.end());
        for (Index m = 0; m < std::ssize(members); ++m) index[members[m]] = m;
        return members;
    }

    /// On a connected graph of n genes, L⁺ = (L + 1/n)⁻¹ - 1/n, which needs no eigenvectors.
    static MatrixD pseudo_inverse(const Indices& members, const SparseCells& links,
                                  const Indices& index, const Context& context) {
        const Index size = std::ssize(members);
        const double shift = 1 / static_cast<double>(size);
        MatrixD laplacian = MatrixD::Constant(size, size, shift);
        for (Index m = 0; m < size; ++m) {
            for (const auto neighbour : links.cell(members[m]).genes) {
                laplacian(index[neighbour], m) -= 1;
                laplacian(m, m) += 1;
            }
        }
        MatrixD inverse =
            inverse_from_cholesky(cholesky(std::move(laplacian), context).value(), context);
        for (Index i = 0; i < inverse.size(); ++i) inverse(i) -= shift;
        return inverse;
    }
};

}  // namespace scena::inline SCENA_ABI
