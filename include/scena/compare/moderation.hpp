#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "scena/core/special_functions.hpp"
#include "scena/linalg/vectors.hpp"

/// Many tests on few replicates: variances that borrow from each other (Smyth 2004), Student's t,
/// and the false discovery rate.

namespace scena::inline SCENA_ABI {

/// The scaled inverse chi-square distribution of the true variances.
struct VariancePrior {
    double scale = 1;
    double degrees_of_freedom = 0;

    [[nodiscard]] double moderate(double variance, double own_df) const {
        return (degrees_of_freedom * scale + own_df * variance) / (degrees_of_freedom + own_df);
    }
};

/// The first two moments of the logarithms of many variances.
class LogVariances {
public:
    void add(double variance) {
        const double value = std::log(std::max(variance, 1e-12));
        count_ += 1;
        sum_ += value;
        squares_ += value * value;
    }

    [[nodiscard]] double count() const { return count_; }

    /// Each variance had `own` degrees of freedom, and the prior gets no more than `max_count`.
    [[nodiscard]] VariancePrior prior(double own, double max_count) const {
        if (count_ < 2 || max_count <= 0) return {};
        const double mean = sum_ / count_;
        const double excess = (squares_ - sum_ * mean) / (count_ - 1) - detail::trigamma(own / 2);
        // Bisection for the degrees of freedom whose trigamma equals the excess variance.
        const auto is_too_low = [&](double df) { return detail::trigamma(df / 2) >= excess; };
        double low = is_too_low(max_count) ? max_count : 1e-3;
        for (double high = max_count; high - low >= 1e-6 * high;) {
            const double middle = (low + high) / 2;
            (is_too_low(middle) ? low : high) = middle;
        }
        const double degrees_of_freedom = low;
        const auto bias = [](double df) { return detail::digamma(df / 2) - std::log(df / 2); };
        return {std::exp(mean - bias(own) + bias(degrees_of_freedom)), degrees_of_freedom};
    }

private:
    double count_ = 0;
    double sum_ = 0;
    double squares_ = 0;
};

namespace detail {

/// Each test's p-value or false discovery rate, and its index.
using RankedTests = std::vector<std::pair<double, Index>>;

/// Sorts the smallest p-values of `tests` tests and turns them into Benjamini and Hochberg's rates.
SCENA_DECLARED inline void rank_by_fdr(RankedTests& ranked, Index tests) {
    std::sort(ranked.begin(), ranked.end());
    double minimum = 1;
    for (Index rank = std::ssize(ranked); rank > 0; --rank) {
        double& value = ranked[rank - 1].first;
        value = minimum =
            std::min(minimum, value * static_cast<double>(tests) / static_cast<double>(rank));
    }
}

[[nodiscard]] inline Index count_significant(const RankedTests& ranked, double fdr) {
    return std::ranges::count_if(ranked, [&](const auto& test) { return test.first <= fdr; });
}

/// Sets each row's `fdr` from its `p`.
template <class Row>
void set_fdr(std::vector<Row>& rows) {
    RankedTests ranked;
    for (const Row& row : rows) ranked.emplace_back(row.p, std::ssize(ranked));
    rank_by_fdr(ranked, std::ssize(rows));
    for (const auto& [fdr, row] : ranked) rows[row].fdr = fdr;
}

}  // namespace detail

}  // namespace scena::inline SCENA_ABI
