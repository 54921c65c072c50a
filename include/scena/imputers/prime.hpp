#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <string>
#include <utility>

#include "scena/imputers/imputer.hpp"
#include "scena/imputers/variable_genes.hpp"
#include "scena/linalg/partial_svd.hpp"

/// PRIME (Jeong and Liu 2020): on log10(1 + CPM), each value is drawn towards its mean over the
/// cells that a random walk on a network of similar cells reaches most often.

namespace scena::inline SCENA_ABI {

struct PrimeOptions {
    Index variable_genes = 2000;
    Index components = 20;
    /// Stops when the mean squared change of the log values is at most this.
    double tolerance = 0.05;
    int max_iterations = 5;
};

struct Prime {
    PrimeOptions options = {};

    static constexpr Scale scale{.total = 1e6, .log = false};
    static constexpr bool scales_by_depth = true;
    static constexpr DenseNeeds needs{.genes_by_cells = 3, .cells_by_cells = 3};

    [[nodiscard]] static std::string name() { return "prime"; }

    SCENA_DECLARED [[nodiscard]] Imputation impute(const Counts& counts,
                                                   const Context& context = {}) const;

private:
    template <class Real = float>
    [[nodiscard]] Dense<Real> scores(const Dense<Real>& values, const Context& context) const {
        Dense<Real> chosen =
            values(variable_genes(values, options.variable_genes), Eigen::indexing::all);
        if (chosen.rows() == 0) return Dense<Real>::Zero(values.cols(), 1);
        chosen.colwise() -= Column<Real>(chosen.rowwise().mean());
        const PartialSvd svd = partial_svd(chosen, options.components, {}, context);
        return scale_columns(svd.right, svd.values);
    }
};

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/imputers/prime.ipp"
#endif
