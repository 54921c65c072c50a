#pragma once

#include <cmath>
#include <string>

#include "scena/pipeline/pipeline.hpp"
#include "scena/simulate/simulation.hpp"
#include "scena/stackers/average.hpp"

namespace scena::test {

inline Counts simulated(Index genes, Index cells, double density, std::uint64_t seed = 1) {
    return collect(
        Simulation({.genes = genes, .cells = cells, .density = density}, {.seed = seed}));
}

/// Every gene of the counts, also those without any.
inline Sample full_sample(const Cells& counts, SampleOptions options = {},
                          const Context& context = {}) {
    options.genes = counts.genes().names();
    return prepare_sample(counts, options, context);
}

template <Estimator E>
Matrix estimate(const E& estimator, const Cells& counts, const SampleOptions& options = {},
                const Context& context = {}) {
    Sample sample = full_sample(counts, options, context);
    return Pipeline{estimator, Average{}}.run(sample).correlation.values;
}

inline Matrix log2_values(const Counts& counts) {
    return to_dense(counts.matrix()).unaryExpr([](float x) { return std::log2(1 + x); });
}

inline float largest_gap(const Matrix& a, const Matrix& b) {
    return (a - b).cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
}

inline const SampleOptions raw_scale{.normalize = Normalize::none};

}  // namespace scena::test
