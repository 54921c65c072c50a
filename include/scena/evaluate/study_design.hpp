#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "scena/data/network.hpp"
#include "scena/estimators/ensemble.hpp"
#include "scena/pipeline/pipeline.hpp"
#include "scena/simulate/reference.hpp"

/// The options and results of the SCENA paper's simulation study.

namespace scena::inline SCENA_ABI {

struct StudyMethod {
    std::string name;
    std::function<Fit(Sample&)> run;
    /// The peak memory of `run` for the given numbers of genes and cells. May be unset.
    std::function<double(Index, Index)> peak_bytes = {};
};

/// Wraps a pipeline as a method of the study.
template <class P>
[[nodiscard]] StudyMethod study_method(std::string name, const P& pipeline) {
    StudyMethod method{std::move(name),
                       [pipeline](Sample& sample) -> Fit { return pipeline.run(sample); }};
    if constexpr (requires { pipeline.peak_bytes(0, 0, Context{}); }) {
        method.peak_bytes = [pipeline](Index genes, Index cells) {
            return pipeline.peak_bytes(genes, cells, {.threads = 1});
        };
    }
    return method;
}

struct StudyOptions {
    /// How many times the reference is downsampled.
    Index repeats = 3;
    ReferenceOptions reference = {};
    /// A larger reference is sampled down to these sizes.
    Index max_genes = 2500;
    Index max_cells = 2000;
    /// The gamma distribution of the cells' efficiencies. By default the rate gives the downsampled
    /// reference as many zeros as the counts have.
    double shape = 10;
    std::optional<double> rate = {};
    Normalize normalize = Normalize::depth;
    /// The truth is defined on totals and the downsampling is Poisson. `Depth::total` and
    /// `Noise::counting` make the default method assume the same.
    Depth depth = Depth::robust;
    Noise noise = Noise::automatic;
    /// Clustering by the paper's recipe is scored at each of these shares of the variance.
    std::vector<double> variance_shares = {0.9, 0.93, 0.96, 0.99};
    /// Networks of the most variable genes are scored at each of these numbers of edges.
    Index network_genes = 50;
    Indices edge_counts = {25, 50, 100, 150, 200};
    /// Estimates to score one by one, such as the members of a stack.
    EstimatorList single_estimates = {};
};

/// Means over the repeats. The data for figures are from the first repeat.
struct MethodScores {
    std::string name;
    double mse = 0;
    double cmd = 0;
    /// The range of the MSE over the repeats.
    double lowest_mse = HUGE_VAL;
    double highest_mse = 0;
    /// Adjusted Rand index of the paper's clustering at each variance share, and of the default
    /// clustering. Requires labels.
    VectorD ari = {};
    double default_ari = 0;
    /// The network's F1 score at each of `edge_counts`.
    VectorD f1 = {};
    /// The names and weights of the members, if the method is a stack.
    std::vector<std::string> members = {};
    VectorD weights = {};
    /// Cells of the reference x the first two components; NaN for a cell that lost all its counts.
    Matrix scores = {};
    /// The network at each of `edge_counts`.
    std::vector<Network> networks = {};
};

struct Study {
    /// The indices of the reference's genes and cells in the counts.
    Selection reference;
    /// The types of the reference's cells; empty without labels.
    Indices labels;
    double rate = 0;
    /// The share of zeros after downsampling.
    double zeros = 0;
    /// The options' edge counts that do not exceed the number of gene pairs.
    Indices edge_counts;
    std::vector<double> variance_shares;
    /// Pearson's correlation of the reference itself: the truth, and how well it clusters.
    MethodScores truth;
    std::vector<MethodScores> methods;
    /// MSE and CMD only.
    std::vector<MethodScores> single_estimates;
};

/// The rate at which downsampling leaves about this share of zeros. A count x becomes zero with
/// probability (1 + x / rate)^-shape. The rate is at least the shape, which keeps the depth.
SCENA_DECLARED [[nodiscard]] double rate_for_zeros(const SparseCells& counts, double zeros,
                                                   double shape);

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/evaluate/study_design.ipp"
#endif
