#pragma once

#include "scena/compare/results.hpp"
#include "scena/model/sample.hpp"

/// What changes between conditions, with donors as replicates: the correlations of pairs, the
/// partners of genes, and the coherence and the activity of modules.

namespace scena::inline SCENA_ABI {

struct CompareOptions {
    /// The false discovery rate, within each contrast, at which a pair counts as changed.
    double fdr = 0.05;
    /// The changed pairs are listed, and then the next best up to this many, over all contrasts.
    Index min_pairs = 100'000;
    /// No more are listed, over all contrasts.
    Index max_pairs = 1'000'000;
    /// How many of the first pairs get their value in each sample.
    Index detailed_pairs = 8;
    /// Modules are found in at most this many cells; 0 finds none.
    Index module_cells = 10'000;
};

/// The design's columns have a value for each cell of the sample, whose covariates are adjusted
/// for. Throws `UntestableDesign` if a condition lacks replicates or is confounded with a
/// covariate.
SCENA_DECLARED [[nodiscard]] Comparison compare(const Sample& sample,
                                                const ComparisonDesign& design,
                                                const CompareOptions& options = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/compare/comparison.ipp"
#endif
