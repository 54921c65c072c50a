#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "scena/imputers/imputer.hpp"
#include "scena/linalg/partial_svd.hpp"

/// scRMD (Chen et al. 2020): on Y = ln(1 + x), minimise ½‖Y - L + S‖² + λ‖L‖_* + τ‖S‖₁ over
/// L, S >= 0, with S = 0 wherever Y was seen. S holds the dropouts. Solved by ADMM with a copy Z of
/// L and the multiplier U.

namespace scena::inline SCENA_ABI {

struct ScRmdOptions {
    /// Values of Y up to this may be dropouts.
    float candidate = 0.05F;
    /// The absolute and relative tolerance of ADMM's primal and dual residuals.
    double tolerance = 1e-3;
    int max_iterations = 100;
};

struct ScRmd {
    ScRmdOptions options = {};

    static constexpr Scale scale{};
    static constexpr DenseNeeds needs{.genes_by_cells = 6};

    [[nodiscard]] static std::string name() { return "scrmd"; }

    SCENA_DECLARED [[nodiscard]] Imputation impute(const Counts& counts,
                                                   const Context& context = {}) const;
};

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/imputers/scrmd.ipp"
#endif
