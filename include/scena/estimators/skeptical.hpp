#pragma once

#include <cmath>
#include <limits>
#include <string>
#include <utility>

#include "scena/estimators/pairwise.hpp"

namespace scena::inline SCENA_ABI {

/// Gives the pairwise correlation weight 1 wherever it is defined.
struct SimpleReplacement {
    [[nodiscard]] static std::string name() { return "replace"; }
    [[nodiscard]] static float trust(bool defined, float /*share*/) { return defined ? 1 : 0; }
};

/// Weights the pairwise correlation by the fraction of cells in which both genes are non-zero.
struct SignalToNoise {
    [[nodiscard]] static std::string name() { return "snr"; }
    [[nodiscard]] static float trust(bool /*defined*/, float share) { return share; }
};

/// For each estimate A of `auxiliary`, the blend α O + (1 - α) A, where O is the pairwise-complete
/// correlation, 0 where undefined, and `Weighting` gives α.
template <class Weighting, Estimator Fallbacks>
class Skeptical {
public:
    Skeptical(Weighting weighting, Fallbacks auxiliary)
        : weighting_(std::move(weighting)), auxiliary_(std::move(auxiliary)) {}

    [[nodiscard]] Estimates fit(Sample& sample) const {
        Estimates blends;
        for (const auto& fallback : auxiliary_.fit(sample)) {
            const auto fill = [moments = PairwiseMoments::of(sample), fallback,
                               weighting = weighting_,
                               per_cell = 1 / static_cast<float>(sample.cell_count())](
                                  Tile tile, MatrixSpan values) {
                Matrix pairwise(values.rows(), values.cols());
                moments->fill(tile, pairwise, std::numeric_limits<float>::quiet_NaN());
                fallback.fill(tile, values);
                const Matrix together = moments->together(tile);
                for (Index j = 0; j < values.cols(); ++j) {
                    for (Index i = 0; i < values.rows(); ++i) {
                        const bool defined = !std::isnan(pairwise(i, j));
                        const float trust = weighting.trust(defined, together(i, j) * per_cell);
                        values(i, j) += trust * ((defined ? pairwise(i, j) : 0) - values(i, j));
                    }
                }
            };
            PairSumsList sums = PairwiseMoments::of(sample)->sums();
            sums.insert(sums.end(), fallback.sums.begin(), fallback.sums.end());
            blends.push_back(
                {.name = weighting_.name() + "_" + fallback.name, .fill = fill, .sums = sums});
        }
        return blends;
    }

    [[nodiscard]] static double peak_bytes(Index genes, Index cells, const Context& context) {
        return Pairwise::peak_bytes(genes, cells, context);
    }

private:
    Weighting weighting_;
    Fallbacks auxiliary_;
};

}  // namespace scena::inline SCENA_ABI
