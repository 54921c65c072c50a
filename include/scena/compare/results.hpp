#pragma once

#include <array>
#include <string>
#include <vector>

#include "scena/compare/design.hpp"

namespace scena::inline SCENA_ABI {

/// A quantity in the reference and in the other condition, and the test of their difference.
struct Change {
    float reference = 0;
    float condition = 0;
    /// A 95% interval of the difference.
    float low = 0;
    float high = 0;
    /// Two-sided.
    double p = 1;
    double fdr = 1;

    [[nodiscard]] float difference() const { return condition - reference; }
};

/// The change of the correlation of two genes' log expression.
struct PairChange : Change {
    Index a = 0;
    Index b = 0;
};

struct GeneChange {
    Index gene = 0;
    /// The mean t² of its pairs, which is about 1 where nothing changes.
    float rewiring = 0;
    Index changed_pairs = 0;
    /// Simes's test that none of its pairs changes.
    double p = 1;
    double fdr = 1;
};

struct ModuleChange : Change {
    Index module = 0;
    /// The module's value in each sample.
    VectorD values = {};
    /// True if the genes were selected for rising or falling in this contrast.
    bool is_response = false;
};

struct ContrastResult {
    Contrast contrast;
    /// By increasing false discovery rate.
    std::vector<PairChange> pairs = {};
    Index tested_pairs = 0;
    Index changed_pairs = 0;
    /// Samples x the first pairs: their correlations.
    MatrixD pair_values = {};
    /// The most rewired first. A gene that a condition counts in under 10 cells is not tested.
    std::vector<GeneChange> genes = {};
    /// The genes of the first pairs, and the differences among them.
    Indices leading_genes = {};
    Matrix leading_differences = {};
    /// The mean correlation within each module, by increasing p.
    std::vector<ModuleChange> coherence = {};
    /// log2 of the mean expression of its genes, each over its own mean, by increasing p.
    std::vector<ModuleChange> activity = {};
    /// The pairs in each twentieth of the range of p.
    std::array<Index, 20> p_counts = {};
    /// The degrees of freedom that the replicates give.
    double degrees_of_freedom = 0;
    /// Donors that alone would have made many pairs significant. If there are any, each pair's
    /// variance is at least its own scatter among the donors.
    std::vector<std::string> outlier_donors = {};
};

struct Comparison {
    std::vector<ContrastResult> contrasts;
    /// The genes of each module, the leading ones first. The modules of correlated genes are
    /// followed
    /// by each contrast's response modules, which may overlap them.
    std::vector<Indices> modules;
    std::vector<DonorSample> too_small;
    /// Cells without a condition or a donor.
    Indices unlabelled;
};

}  // namespace scena::inline SCENA_ABI
