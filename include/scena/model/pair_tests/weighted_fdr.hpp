#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "scena/kernels/pair_table.hpp"

namespace scena::inline SCENA_ABI {

/// False discovery rates of all pairs of genes, by Benjamini and Hochberg's procedure on p / w
/// (Genovese, Roeder and Wasserman 2006). A pair of unreliable genes can hardly be found, so
/// its share w of the error budget goes to other pairs; the weights average 1 and know nothing of
/// any pair's statistic. Nothing is sorted: values are cut to 13 binary digits and counted.
class WeightedFdr {
public:
    struct Test {
        float z;
        double p;
        double fdr;
    };

    /// A pair's weight is in proportion to the product of its genes' `weights`, which are above 0.
    WeightedFdr(const VectorD& weights, int workers)
        : counts_(workers, std::vector<Index>(levels)),
          p_values_(levels),
          evidence_(levels),
          rates_(levels) {
        const auto genes = static_cast<double>(weights.size());
        const auto weight = [&](Index g) { return weights[g]; };
        const double all_pairs =
            squared(sum_of(weights.size(), weight)) -
            sum_of(weights.size(), [&](Index g) { return squared(weight(g)); });
        log_weight_ = tabulate(weights.size(), [&](Index g) {
            return std::log(weight(g) * std::sqrt(genes * (genes - 1) / all_pairs));
        });
        for (std::uint32_t l = 0; l < levels; ++l) {
            p_values_[l] = p_value(value(l));
            evidence_[l] = static_cast<float>(-std::log(p_values_[l]));
        }
    }

    /// Call once for each tile, with its normal deviates and the logarithms of any further
    /// weights of its pairs, which must keep the mean weight at most 1.
    void count(Tile tile, const Matrix& deviates, const Matrix& log_weights, int worker) {
        Index* const counts = counts_[worker].data();
        std::array<std::uint32_t, PairTable::strip_height> found{};
        std::array<float, PairTable::strip_height> evidence{};
        const float* const row_weights = &log_weight_[tile.rows.first];
        for (Index j = 0; j < tile.columns.size; ++j) {
            const Index rows = rows_above_diagonal(tile, j);
            const float* const z = &deviates(0, j);
            const float own = log_weight_[tile.columns.first + j];
            detail::fill_vectorized(found.data(), rows, [z](Index i) { return level(z[i]); });
            for (Index i = 0; i < rows; ++i) evidence[i] = evidence_[found[i]];
            if (log_weights.size() > 0) add_scaled(evidence.data(), 1, &log_weights(0, j), rows);
            detail::fill_vectorized(found.data(), rows, [&, row_weights, own](Index i) {
                return weighted_level(evidence[i], row_weights[i], own);
            });
            for (Index i = 0; i < rows; ++i) ++counts[found[i]];
        }
    }

    /// Call after all pairs are counted.
    void settle() {
        const auto here = [&](Index l) {
            return sum_of(std::ssize(counts_), [&](Index worker) { return counts_[worker][l]; });
        };
        const double pairs = sum_of(levels, here);
        double rank = pairs;
        double minimum = 1;
        for (std::uint32_t l = 0; l < levels; rank -= here(l++)) {
            if (here(l) > 0)
                minimum =
                    std::min(minimum, std::exp(-static_cast<double>(value(l))) * pairs / rank);
            rates_[l] = minimum;
        }
        counts_.clear();
    }

    /// Whether `test` gives at most this rate.
    [[nodiscard]] bool within(double fdr, Index a, Index b, float z, float log_weight) const {
        return p_values_[level(z)] <= fdr && rates_[weighted_level(a, b, z, log_weight)] <= fdr;
    }

    /// No pair whose deviate is at most this large is `within` the rate; it may be negative.
    [[nodiscard]] float floor_for(double fdr, bool has_pair_weights) const {
        const float max_weight = has_pair_weights ? 50 : log_weight_.maxCoeff();
        std::uint32_t l = 0;
        while (l + 1 < levels &&
               (p_values_[l] > fdr ||
                rates_[weighted_level(evidence_[l], max_weight, max_weight)] > fdr))
            ++l;
        return l == 0 ? -1 : value(l - 1);
    }

    /// The rate is never put below the p-value.
    [[nodiscard]] Test test(Index a, Index b, float z, float log_weight) const {
        const float rounded = value(level(z));
        const double p = p_values_[level(z)];
        return {std::copysign(rounded, z), p,
                std::max(rates_[weighted_level(a, b, z, log_weight)], p)};
    }

private:
    static constexpr int cut = 11;
    static constexpr float lowest = 1.0F / 64;
    static constexpr float highest = 4096;
    static constexpr std::uint32_t first_level = std::bit_cast<std::uint32_t>(lowest) >> cut;
    static constexpr std::uint32_t levels =
        (std::bit_cast<std::uint32_t>(highest) >> cut) - first_level + 1;

    [[nodiscard]] static std::uint32_t level(float x) {
        const auto cut_off =
            static_cast<std::int32_t>(std::bit_cast<std::uint32_t>(x) << 1 >> (cut + 1));
        return std::min<std::int32_t>(std::max<std::int32_t>(cut_off - first_level, 0), levels - 1);
    }
    [[nodiscard]] static float value(std::uint32_t level) {
        return level == 0 ? 0 : std::bit_cast<float>((level + first_level) << cut);
    }
    [[nodiscard]] static double p_value(float z) {
        return std::max(std::erfc(z / std::numbers::sqrt2), 1e-300);
    }

    /// The level of -ln(p / w).
    [[nodiscard]] static std::uint32_t weighted_level(float evidence, float log_a, float log_b) {
        return level(detail::branchless::max(evidence + log_a + log_b, 0));
    }
    [[nodiscard]] std::uint32_t weighted_level(Index a, Index b, float z, float log_weight) const {
        return weighted_level(evidence_[level(z)] + log_weight, log_weight_[a], log_weight_[b]);
    }

    Vector log_weight_;
    std::vector<std::vector<Index>> counts_;
    /// p and -ln p at each level of the deviate.
    std::vector<double> p_values_;
    std::vector<float> evidence_;
    std::vector<double> rates_;
};

}  // namespace scena::inline SCENA_ABI
