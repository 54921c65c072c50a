#pragma once

#include "scena/core/context.hpp"

/// Whether a module holds together in other cells, by WGCNA's statistics (Langfelder et al. 2011).
/// Each is compared with random sets of genes of the module's size. Of density: the mean
/// correlation, the mean signed adjacency ((1 + r) / 2)¹², the variance that the eigengene
/// explains, and the mean kME. Of connectivity: the correlation between the two data sets of the
/// genes' connectivities, of their kME (unsigned), and of their correlations. Zsummary is the mean
/// of the two median Z: over 10 is strong evidence, and under 2 none.

namespace scena::inline SCENA_ABI {

struct Preservation {
    double density = 0;
    /// NaN without the module's own correlations; `summary` is then the density's.
    double connectivity = 0;
    double summary = 0;
};

/// `correlation` is of the other cells, in which the module is the genes `members` and the random
/// sets are drawn from `background`. `own` holds the members' correlations where the module was
/// found, or is empty. Without it, `signs` may hold -1 for members that oppose the others.
SCENA_DECLARED [[nodiscard]] Preservation module_preservation(
    const Matrix& correlation, const Indices& members, const Indices& background, const Matrix& own,
    const Context& context = {}, const Vector& signs = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/analysis/preservation.ipp"
#endif
