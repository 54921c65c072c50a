#pragma once

#include <cmath>

#include "scena/linalg/vectors.hpp"
#include "scena/simulate/poisson.hpp"

/// Counts with a simple block structure, to which a test can add its own artefacts.

namespace scena::test {

struct LevelOptions {
    Index genes = 200;
    Index cells = 1000;
    /// The first genes form blocks of these sizes, within which log expression has this
    /// correlation.
    Indices blocks = {};
    double correlation = 0.6;
    double mean = 1;
    std::uint64_t seed = 1;
};

/// Log-normal expression: genes x cells.
inline Matrix draw_levels(const LevelOptions& options) {
    Matrix logs = normal_matrix(options.genes, options.cells, Random(options.seed, "own"));
    const Matrix shared =
        normal_matrix(std::ssize(options.blocks), options.cells, Random(options.seed, "shared"));
    const auto r = static_cast<float>(options.correlation);
    for (Index block = 0, g = 0; block < shared.rows(); ++block) {
        for (const Index end = g + options.blocks[block]; g < end; ++g)
            logs.row(g) = std::sqrt(r) * shared.row(block) + std::sqrt(1 - r) * logs.row(g);
    }
    return static_cast<float>(options.mean) * (0.6F * logs).array().exp();
}

/// Poisson counts at uneven depths.
inline Matrix draw_counts(Matrix levels, std::uint64_t seed = 1) {
    Random random(seed, "counts");
    for (Index c = 0; c < levels.cols(); ++c) {
        const double depth = std::exp(0.4 * random.normal());
        for (float& value : levels.col(c)) value = draw_poisson(depth * value, random);
    }
    return levels;
}

/// The mean correlation between different genes of a range.
inline double mean_within(const Matrix& correlation, Range genes) {
    const auto size = static_cast<double>(genes.size);
    return (correlation.block(genes.first, genes.first, genes.size, genes.size).sum() - size) /
           (size * (size - 1));
}

}  // namespace scena::test
