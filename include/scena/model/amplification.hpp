#pragma once

#include <optional>
#include <vector>

#include "scena/model/detection.hpp"

/// Values that are not counts of molecules: reads without UMIs, CPM, means of metacells. A molecule
/// gives a random amount, by a gain that differs between cells and genes. The expected molecules,
/// s μ, follow from the zeros (detection.hpp), and the gains from x / (s μ). In molecules, the
/// values then have φ times Poisson's variance, and divided by φ they vary as counts do.

namespace scena::inline SCENA_ABI {

/// An amplified value times its cell's and its gene's scale stands for a count.
struct Amplification {
    VectorD cell_scale;
    VectorD gene_scale;
    /// The median value for one molecule.
    double gain = 1;
    /// φ.
    double noise_factor = 1;
    /// For a mix of platforms, 1 for each amplified cell and 0 for each cell of molecule counts,
    /// to which no scale applies. Empty if all cells are amplified.
    Indices is_amplified = {};
};

/// The observed number of ones over that of Poisson counts, in the rare genes that come closest to
/// it (the 90% quantile). In molecule counts some rare genes are nearly Poisson, whatever the
/// others do, and amplification lowers the ratio in all. Empty if there are too few rare genes.
SCENA_DECLARED [[nodiscard]] std::optional<double> compute_rare_gene_ones_ratio(
    const Totals& totals);

/// The amplified cells of a matrix whose other cells hold molecule counts. Empty if all cells are
/// of one kind.
SCENA_DECLARED [[nodiscard]] Indices find_amplified_cells(const Cells& values, const Totals& totals,
                                                          const Context& context = {});

/// Takes all cells as amplified. `depth` is each cell's, in the units of the values.
SCENA_DECLARED [[nodiscard]] Amplification fit_amplification(const Cells& values,
                                                             const Totals& totals,
                                                             const VectorD& depth,
                                                             const Context& context = {});

/// Amplified values as counts. A `CellSource`.
class Deamplified {
public:
    Deamplified(Cells values, const Amplification& amplification)
        : values_(std::move(values)),
          cell_scale_(amplification.cell_scale.cast<float>()),
          gene_scale_(amplification.gene_scale.cast<float>()),
          is_amplified_(amplification.is_amplified) {}

    [[nodiscard]] const GeneIndex& genes() const { return values_.genes(); }
    [[nodiscard]] const std::vector<std::string>& cells() const { return values_.cells(); }

    void read(Range cells, SparseCells& chunk) const {
        values_.read(cells, chunk);
        for (Index c = 0; c < cells.size; ++c) {
            if (!is_amplified_.empty() && is_amplified_[cells.first + c] == 0) continue;
            for (auto k = chunk.offsets[c]; k < chunk.offsets[c + 1]; ++k)
                chunk.values[k] *= cell_scale_[cells.first + c] * gene_scale_[chunk.genes[k]];
        }
    }

private:
    Cells values_;
    Vector cell_scale_;
    Vector gene_scale_;
    Indices is_amplified_;
};

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/model/amplification.ipp"
#endif
