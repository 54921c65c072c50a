#pragma once

#include <string>
#include <vector>

#include "scena/analysis/module_scores.hpp"
#include "scena/data/gene_matrix.hpp"
#include "scena/data/gene_sets.hpp"
#include "scena/data/network.hpp"

/// A regulon is a regulator with its signed targets. A listed target is weighted by its support:
/// the mean of its correlation with the regulator's gene and with the signed sum of the other
/// targets, times its own sign. The second term covers regulators such as STAT2, which are
/// activated as proteins and whose transcripts vary little.

namespace scena::inline SCENA_ABI {

struct RegulonOptions {
    /// A regulator with fewer supported targets has no regulon.
    Index min_targets = 3;
    /// A target with less support is dropped, as is one with under a fifth of the third best's.
    double min_support = 0.02;
    /// `infer_targets` gives a regulator at most this many.
    Index max_inferred_targets = 50;
    /// Two regulons are indistinguishable if the cosine of their targets' weights reaches this.
    double min_shared_weight = 0.7;
};

struct Regulon {
    std::string name;
    /// The regulator's index among the estimate's genes, or `absent`.
    Index gene = absent;
    /// The number of listed targets among the estimate's genes.
    Index candidate_count = 0;
    /// The supported targets, by decreasing absolute weight. The weights have unit length.
    std::vector<WeightedGene> targets = {};
    /// The targets' mean support.
    double support = 0;
    /// The correlation of the regulator's gene with the targets' weighted sum; NaN without `gene`.
    double regulator_correlation = NAN;
    /// The indices of the regulons that have mostly the same weighted targets.
    Indices indistinguishable = {};

    /// The terms of the score: `targets`, and the regulator's gene if it correlates with them.
    [[nodiscard]] std::vector<WeightedGene> get_score_weights() const {
        // Keeps the regulator's transcript below a third of the squared weights.
        constexpr double regulator_scale = 0.7;
        std::vector<WeightedGene> weights = targets;
        if (regulator_correlation > 0)
            weights.push_back({gene, regulator_scale * regulator_correlation});
        return weights;
    }
};

/// The regulons that `correlation` supports, in the order of `candidates`, whose ids name the
/// regulators.
SCENA_DECLARED [[nodiscard]] std::vector<Regulon> find_regulons(const GeneMatrix& correlation,
                                                                const GeneSets& candidates,
                                                                const RegulonOptions& options = {},
                                                                const Context& context = {});

/// Candidate targets from co-expression alone. Each gene is regressed on all `regulators` with a
/// ridge penalty. A regulator gets the genes of whose variance it explains most, among those that
/// `links` connect it to.
SCENA_DECLARED [[nodiscard]] GeneSets infer_targets(const GeneMatrix& correlation,
                                                    const Indices& regulators,
                                                    const std::vector<Edge>& links,
                                                    const RegulonOptions& options = {},
                                                    const Context& context = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/analysis/regulons.ipp"
#endif
