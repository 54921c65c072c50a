#pragma once

#include <cmath>
#include <iomanip>
#include <string>

#include "scena/core/statistics.hpp"
#include "scena/linalg/vectors.hpp"
#include "scena/model/edge_list.hpp"

namespace scena::inline SCENA_ABI {

enum class Grade { good, fair, poor };

/// How far an estimate can be trusted.
struct Verdict {
    Grade grade = Grade::poor;
    std::string finding;
    std::string reason;
};

/// Grades the best-supported correlations, which are those that a reader looks at: the 50 unflagged
/// edges with the largest |z|. Their median |z| and the median width of their intervals decide.
/// Weak genes have no such edges, so their number does not change the grade.
SCENA_DECLARED [[nodiscard]] inline Verdict grade_edges(const EdgeList& list) {
    const auto& edges = list.edges;
    const Indices unflagged =
        indices_where(std::ssize(edges), [&](Index e) { return edges[e].flag == PairFlag::none; });
    if (unflagged.empty())
        return {Grade::poor, "These cells show no correlation that can be told from noise.",
                "No pair of separate genes passed the test, so do not read the matrix. More cells "
                "may help."};
    Indices leading = unflagged;
    const Index count = std::min<Index>(std::ssize(leading), 50);
    std::nth_element(leading.begin(), leading.begin() + count - 1, leading.end(),
                     [&](Index a, Index b) { return std::abs(edges[a].z) > std::abs(edges[b].z); });
    const double error = median(tabulate<double>(
        count, [&](Index i) { return (edges[leading[i]].high - edges[leading[i]].low) / 2; }));
    const double deviate =
        median(tabulate<double>(count, [&](Index i) { return std::abs(edges[leading[i]].z); }));
    const std::string reason =
        concat(list.significant,
               " pairs passed the test. The 95% intervals of the best-supported ones are about ±",
               std::fixed, std::setprecision(2), error, '.');
    if (error <= 0.2 && deviate >= 6)
        return {Grade::good, "The strongest correlations are measured precisely.", reason};
    if (error <= 0.3 && deviate >= 4.5)
        return {Grade::fair, "The edges are real, but the sizes of their correlations are rough.",
                reason};
    return {Grade::poor,
            "There are too few cells or counts to measure correlations: read only which pairs are "
            "edges.",
            reason};
}

}  // namespace scena::inline SCENA_ABI
