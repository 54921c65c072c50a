#pragma once

#include <vector>

#include "scena/model/sample.hpp"

/// Scores that depend on one cell alone:
///
///     score = Σ weight (value - centre) / scale,    value = count × depth / the cell's total,
///
/// with everything but the counts fixed when the modules were found. A gene's share of its cell has
/// the same expectation at every depth and amplification, which its logarithm does not.

namespace scena::inline SCENA_ABI {

/// How a gene's counts become a standardised value.
struct GeneScales {
    VectorD centre;
    /// 0 for a constant gene, which then adds nothing.
    VectorD scale;
    /// The total to which cells are scaled, if their sample normalises depth.
    double depth = 1;
};

struct WeightedGene {
    /// The gene's index in the sample, or `absent`.
    Index gene;
    double weight;
};

/// The means and standard deviations of the sample's values, at its median depth.
SCENA_DECLARED [[nodiscard]] GeneScales fit_gene_scales(const Sample& sample);

/// Cells x modules. The genes that are present are rescaled to compensate for absent ones, as in a
/// regression on the weights; a module with none scores NaN.
SCENA_DECLARED [[nodiscard]] Matrix score_cells(
    const Sample& sample, const GeneScales& scales,
    const std::vector<std::vector<WeightedGene>>& modules);

/// Turns the `scores` of overlapping modules, whose weights have unit length, into the coefficients
/// of a joint least-squares fit of each cell on all of them, so that a shared gene does not raise
/// the score of a module that is off. Columns of NaN take no part.
SCENA_DECLARED void fit_scores_jointly(Matrix& scores,
                                       const std::vector<std::vector<WeightedGene>>& modules,
                                       Index gene_count, const Context& context = {});

/// The share of a score's variance that its highest 3% of cells hold. It is 0.16 for normal scores,
/// and over a half where the module only marks a few cells of another type, or doublets.
SCENA_DECLARED [[nodiscard]] double compute_top_cell_share(const Vector& scores);

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/analysis/module_scores.ipp"
#endif
