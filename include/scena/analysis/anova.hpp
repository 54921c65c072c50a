#pragma once

#include <algorithm>
#include <limits>

#include "scena/analysis/graph.hpp"
#include "scena/analysis/log_expression.hpp"

namespace scena::inline SCENA_ABI {

/// One-way analysis of variance of each gene's log values over groups of cells.
struct Anova {
    /// F. Genes rank by it as by their p-values, which underflow.
    VectorD statistic;
    double between_df = 0;
    double within_df = 0;

    /// The upper tail of the F distribution; never 0.
    SCENA_DECLARED [[nodiscard]] double p_value(Index gene) const;
};

/// `labels` has a group for each cell; a cell with a negative one is left out.
SCENA_DECLARED [[nodiscard]] Anova anova(const LogExpression& expression, const Indices& labels);

/// The `count` genes that vary most, in increasing order of position: between the groups of
/// `labels` by ANOVA, or, without labels, by the variance of their log values.
SCENA_DECLARED [[nodiscard]] Indices select_variable_genes(const LogExpression& expression,
                                                           Index count, const Indices& labels = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/analysis/anova.ipp"
#endif
