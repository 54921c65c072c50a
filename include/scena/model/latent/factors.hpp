#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "scena/core/stage.hpp"
#include "scena/linalg/partial_eigen.hpp"
#include "scena/linalg/vectors.hpp"

/// The factors that stand out of the noise in a correlation matrix, by the spiked covariance model:
/// with γ genes to a cell, noise alone reaches the eigenvalue (1 + √γ)², and a true spike s is seen
/// as (1 + s)(1 + γ / s).

namespace scena::inline SCENA_ABI {
namespace detail {

/// What an eigenvalue says of the true factor.
struct Spike {
    double seen;
    double strength;
    /// The squared cosine between the seen and the true vector over the genes.
    double overlap;
};

/// The largest eigenvalue of noise strays past (1 + √γ)², on Tracy and Widom's scale of
/// genes^(-2/3), and a little further as counts are not normal.
[[nodiscard]] inline double noise_edge(double genes, double cells) {
    const double aspect = genes / cells;
    return 1 + (aspect + 2 * std::sqrt(aspect)) * (1.05 + 1.5 / std::cbrt(genes * genes));
}

[[nodiscard]] inline std::vector<Spike> find_spikes(const Vector& eigenvalues, double genes,
                                                    double cells) {
    const double aspect = genes / cells;
    const double threshold = noise_edge(genes, cells);
    std::vector<Spike> spikes;
    for (Index k = 0; k < eigenvalues.size() && eigenvalues[k] > threshold; ++k) {
        const double above = eigenvalues[k] - 1 - aspect;
        const double strength = (above + std::sqrt(above * above - 4 * aspect)) / 2;
        spikes.push_back(
            {eigenvalues[k], strength, (1 - aspect / squared(strength)) / (1 + aspect / strength)});
    }
    return spikes;
}

/// The leading factors of Z, whose rows have length 1, after each gene is scaled to unit unique
/// variance.
struct WhitenedFactors {
    Vector eigenvalues;
    /// 1 / √(unique variance).
    Vector whitening;
    /// The cells' scores, orthonormal, are V = (whitened rows)ᵀ `weights`.
    Matrix weights;
    /// Z V.
    Matrix projections;
    bool converged = true;
};

/// This bounds the work: factors past it are weak, and stay in the residual.
[[nodiscard]] inline Index max_factors(Index genes, Index cells) {
    const auto by_cells = static_cast<Index>(0.8 * std::sqrt(static_cast<double>(cells)));
    return std::max<Index>(std::min({std::clamp<Index>(by_cells, 32, 200), cells / 3, genes / 2}),
                           1);
}

/// Normal columns to start from, whose rows go with the genes whatever their positions.
[[nodiscard]] inline Matrix starting_block(const Indices& order, const Matrix& known,
                                           Index columns) {
    Matrix block(std::ssize(order), columns);
    const Matrix normal = normal_matrix(block.rows(), columns, Random(0, "factors", known.cols()));
    for (Index k = 0; k < columns; ++k) {
        for (Index i = 0; i < block.rows(); ++i) block(order[i], k) = normal(i, k);
    }
    std::copy_n(known.data(), known.size(), block.data());
    return block;
}

/// Factor analysis of a correlation matrix: each gene's unique variance and the factors are found
/// in turn. Only products with the matrix are taken. Of the genes, which `order` lists in a fixed
/// order, `informative` have a diagonal entry of 1, and the others zeros.
[[nodiscard]] inline WhitenedFactors whitened_factors(const BlockOperator& correlations,
                                                      const Indices& order, double informative,
                                                      Index free_cells, int rounds,
                                                      const Context& context) {
    constexpr double min_unique_variance = 0.05;
    const Index genes = std::ssize(order);
    const auto cells = static_cast<double>(free_cells);
    const Index max_count = max_factors(genes, free_cells);
    Vector whitening = Vector::Ones(genes);
    const BlockOperator whitened = [&](const Matrix& block) {
        return scaled_rows(correlations(scaled_rows(block, whitening)), whitening);
    };
    ProgressReporter stage(context, "factors", rounds);
    PartialSpectrum spectrum;
    std::vector<Spike> spikes;
    for (int round = 1;; ++round) {
        // An early round only has to find the unique variances.
        PartialOptions options{.tolerance = round < rounds ? 0.05 : 0.01,
                               .floor = noise_edge(informative, cells),
                               .follows_floor = true};
        const Index width = round == 1 ? std::min<Index>(max_count, 40) : spectrum.vectors.cols();
        options.start = starting_block(order, spectrum.vectors, width + options.oversampling);
        spectrum = partial_eigen(whitened, genes, max_count, options, context);
        spikes = find_spikes(spectrum.values, informative, cells);
        stage.advance();
        if (round >= rounds || spikes.empty()) break;
        whitening = tabulate(genes, [&](Index g) {
            const double shared = sum_of(std::ssize(spikes), [&](Index k) {
                return squared(spectrum.vectors(g, k) / whitening[g]) * spikes[k].strength *
                       spikes[k].overlap;
            });
            return 1 / std::sqrt(std::max(1 - shared, min_unique_variance));
        });
    }
    stage.finish();
    const Matrix weights = tabulate(genes, std::ssize(spikes), [&](Index g, Index k) {
        return spectrum.vectors(g, k) / std::sqrt(spikes[k].seen);
    });
    return {tabulate(weights.cols(), [&](Index k) { return spikes[k].seen; }), whitening, weights,
            spikes.empty() ? weights : scaled_rows(whitened(weights), whitening.cwiseInverse()),
            spectrum.converged};
}

}  // namespace detail
}  // namespace scena::inline SCENA_ABI
