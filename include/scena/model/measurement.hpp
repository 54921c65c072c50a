#pragma once

#include <iomanip>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "scena/data/covariates.hpp"
#include "scena/data/subset.hpp"
#include "scena/model/amplification.hpp"
#include "scena/model/robust_depth.hpp"

/// How the values of a sample came about: each cell's depth, and the kind of noise.

namespace scena::inline SCENA_ABI {

/// What the numbers of the input are.
enum class Values {
    /// Reads or UMIs; fractional expected counts too.
    counts,
    /// TPM, RPKM, CPM and the like.
    normalized,
    /// Logarithms, which are used as they are.
    logs,
};

enum class Normalize {
    /// Scale each cell to the median depth.
    depth,
    /// Leave depth in the values, as the SCENA paper does.
    none,
};

enum class Depth {
    /// `robust_depth`. The paper's estimates, which are defined on totals, take those.
    robust,
    total,
    /// The caller's own sizes.
    given,
};

enum class Noise {
    /// Decided from the zeros and the ones.
    automatic,
    /// Each unit is one molecule, as with UMIs.
    counting,
    /// See amplification.hpp.
    amplified,
};

/// How the estimators are to read the values.
struct Preprocessing {
    Values values = Values::counts;
    /// Applies to counts only.
    Normalize normalize = Normalize::depth;
    std::vector<Covariate> covariates = {};
    Depth depth = Depth::robust;
    /// With `Depth::given`, each cell's depth over its total.
    VectorD depth_factor = {};
    Noise noise = Noise::automatic;
    ModelOptions model = {};

    [[nodiscard]] Preprocessing of_cells(const Indices& cells) const {
        Preprocessing part = *this;
        for (auto& covariate : part.covariates) covariate = covariate.subset(cells);
        if (depth_factor.size() > 0) part.depth_factor = gather(depth_factor, cells);
        return part;
    }

    /// The cells' totals, or the depths that were given in their place.
    [[nodiscard]] VectorD plain_depth(const Totals& totals) const {
        return depth == Depth::given ? totals.depth.cwiseProduct(depth_factor) : totals.depth;
    }
};

/// What the default estimate and the test of pairs take the counts to be.
struct Measurement {
    /// Each cell's depth in molecules, up to a common factor.
    VectorD depth;
    /// What one count of each gene adds to it.
    VectorD depth_weight;
    std::optional<Amplification> amplification = {};
    /// The evidence for the kind of noise, as a phrase.
    std::string noise_reason = {};

    [[nodiscard]] Measurement subset(const Selection& kept) const {
        Measurement part{gather(depth, kept.cells), gather(depth_weight, kept.genes), amplification,
                         noise_reason};
        if (amplification) {
            part.amplification->cell_scale = gather(amplification->cell_scale, kept.cells);
            part.amplification->gene_scale = gather(amplification->gene_scale, kept.genes);
            if (!amplification->is_amplified.empty())
                part.amplification->is_amplified = gather(amplification->is_amplified, kept.cells);
        }
        return part;
    }
};

/// `counts` should have every gene that is known. `depth` replaces the one that they give.
SCENA_DECLARED [[nodiscard]] Measurement fit_measurement(const Cells& counts, const Totals& totals,
                                                         const Preprocessing& how,
                                                         const Context& context,
                                                         const std::optional<VectorD>& depth = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/model/measurement.ipp"
#endif
