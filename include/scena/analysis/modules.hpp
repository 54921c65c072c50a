#pragma once

#include <vector>

#include "scena/analysis/graph.hpp"
#include "scena/core/context.hpp"
#include "scena/data/gene_matrix.hpp"

namespace scena::inline SCENA_ABI {

struct ModuleOptions {
    /// Each gene is linked to this many of its partners.
    Index partners = 10;
    /// Pieces are joined while the correlation of their mean expression is above 1 - 0.1 / this, so
    /// more gives smaller modules. A small piece is dissolved unless the larger ones together leave
    /// 0.15 / this of its variance unexplained.
    double resolution = 1;
    /// A gene whose mean correlation with the rest of its module is below this is left out.
    float weakest = 0.1F;
    /// 0 for 4 where the pairs were tested, and 10 where chance could make smaller ones.
    Index smallest_module = 0;
    /// A gene is also a member of each other module on which it has this loading.
    double min_loading = 0.25;
};

struct Membership {
    Index gene;
    /// The coefficient of the module's factor in a non-negative regression of the gene's
    /// standardised expression on the factors of all its modules.
    double loading;
};

/// Groups of positively correlated genes.
struct Modules {
    /// For each gene, its main module, numbered from the largest down, or `absent`.
    Indices membership;
    /// Genes x modules: each module's first eigenvector, zero outside it. Scores on these are
    /// WGCNA's eigengenes.
    Matrix loadings;
    /// The weight of each gene's links inside its module (WGCNA's kIM) over the module's highest,
    /// or 0.
    Vector centrality;
    /// Each module's genes, by decreasing `centrality`.
    std::vector<Indices> ranked = {};
    /// Each module's genes in the order of `ranked`, then its members from other modules by
    /// decreasing loading.
    std::vector<std::vector<Membership>> members = {};
};

/// Modules of the pairs that the counts support, weighted by how specific they are: see
/// `EdgeList::positive_links`. Each gene keeps its best links that lie in a triangle. Louvain's
/// method cuts that graph too finely, and pieces that follow one factor in `correlation` are
/// joined. A gene belongs to a module only with two links to it.
SCENA_DECLARED [[nodiscard]] Modules find_supported_modules(const GeneMatrix& correlation,
                                                            std::vector<Edge> links,
                                                            const ModuleOptions& options = {},
                                                            const Context& context = {});

/// The same for a matrix without tests: each gene is linked to its most correlated genes.
SCENA_DECLARED [[nodiscard]] Modules find_modules(const GeneMatrix& correlation,
                                                  const ModuleOptions& options = {},
                                                  const Context& context = {});

/// For each module, the F1 score of the module in `other`, over the same genes, that fits it best.
[[nodiscard]] inline VectorD best_overlaps(const Modules& modules, const Modules& other) {
    VectorD best = VectorD::Zero(std::ssize(modules.ranked));
    for (Index m = 0; m < best.size(); ++m) {
        Indices shared(other.ranked.size(), 0);
        for (const Index g : modules.ranked[m]) {
            const Index k = other.membership[g];
            if (k == absent) continue;
            best[m] = std::max(best[m], 2 * static_cast<double>(++shared[k]) /
                                            static_cast<double>(modules.ranked[m].size() +
                                                                other.ranked[k].size()));
        }
    }
    return best;
}

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/analysis/modules.ipp"
#endif
