#pragma once

#include <algorithm>
#include <optional>

#include "scena/analysis/log_expression.hpp"
#include "scena/linalg/correlation.hpp"
#include "scena/linalg/partial_eigen.hpp"

namespace scena::inline SCENA_ABI {

struct PcaOptions {
    Index components = 20;
    /// In place of a number: as many as explain this share of the variance, which takes a whole
    /// eigendecomposition.
    std::optional<double> variance_share = {};
    /// Uses only this many genes, those whose log values vary most; 0 uses all.
    Index variable_genes = 0;
    /// Whether each gene is scaled to unit variance before it is scored.
    bool standardize_genes = true;
};

struct PrincipalComponents {
    /// Genes x components: eigenvectors of the correlation estimate.
    Matrix loadings;
    /// Each component's share of the estimate's variance.
    Vector shares;
    /// Cells x components.
    Matrix scores;

    /// How many components explain this share, or all that there are.
    [[nodiscard]] Index components_for(double share) const {
        Index count = 0;
        for (double sum = 0; count < shares.size() && (count == 0 || sum < share - 1e-6);)
            sum += shares[count++];
        return count;
    }
};

/// The cells' scores U = Zᵀ V on the eigenvectors V of any estimate of the genes' correlations.
SCENA_DECLARED [[nodiscard]] PrincipalComponents principal_components(
    const LogExpression& expression, const Matrix& correlation, const PcaOptions& options = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/analysis/pca.ipp"
#endif
