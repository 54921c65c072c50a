#pragma once

#include <cmath>
#include <string>
#include <utility>

#include "scena/core/statistics.hpp"
#include "scena/imputers/imputer.hpp"

/// SAVER (Huang et al. 2018): the posterior of each gene's expression in each cell, under a gamma
/// prior whose mean is predicted from the other genes.

namespace scena::inline SCENA_ABI {

struct SaverOptions {
    /// Cross-validates a few hundred genes and extrapolates the penalties of the rest, as the
    /// original does by default. Otherwise every gene is cross-validated.
    bool fast = true;
};

/// Genes x cells, in counts at the mean depth. An empty cell gets each gene's average.
struct SaverFit {
    Matrix estimate;
    Matrix standard_error;
    Scale scale;
};

struct Saver {
    SaverOptions options = {};

    static constexpr bool scales_by_depth = true;
    static constexpr DenseNeeds needs{.genes_by_cells = 4};

    [[nodiscard]] static std::string name() { return "saver"; }

    SCENA_DECLARED [[nodiscard]] SaverFit fit(const Counts& counts,
                                              const Context& context = {}) const;

    SCENA_DECLARED [[nodiscard]] Imputation impute(const Counts& counts,
                                                   const Context& context = {}) const {
        SaverFit found = fit(counts, context);
        return {std::move(found.estimate), found.scale};
    }

    /// SAVER's `cor.genes`: Pearson's correlation of the estimates, times each gene's
    /// √(variance / (variance + mean squared standard error)).
    SCENA_DECLARED [[nodiscard]] Matrix correlation_factor(const Counts& counts,
                                                           const Context& context = {}) const;

private:
    static Indices occupied_cells(const Counts& counts) {
        return indices_where(counts.cell_count(),
                             [&](Index c) { return counts.matrix().cell(c).size() > 0; });
    }

    SCENA_DECLARED [[nodiscard]] Matrix prior_means(const Matrix& observed,
                                                    const Vector& size_factors,
                                                    const Context& context) const;
};

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/imputers/saver.ipp"
#endif
