#include <cmath>

#include "scena/analysis/module_checks.hpp"

namespace scena::inline SCENA_ABI {

SCENA_DEFINED std::vector<ReplicateCheck> check_replicates(const Matrix& first_half,
                                                           const Matrix& second_half,
                                                           const VectorD& log_depth,
                                                           const Indices& replicates) {
    constexpr Index min_cells = 20;
    constexpr double min_z = 3;
    std::vector<ReplicateCheck> checks(first_half.cols());
    for (const Indices& cells : members_by_label(replicates)) {
        const Index size = std::ssize(cells);
        if (size < min_cells) continue;
        VectorD depth = gather(log_depth, cells);
        depth.array() -= depth.mean();
        depth.normalize();
        const auto compute_residual = [&](const Matrix& scores, Index m) -> VectorD {
            VectorD values = tabulate<double>(size, [&](Index i) { return scores(cells[i], m); });
            values.array() -= values.mean();
            values -= values.dot(depth) * depth;
            return values.normalized();
        };
        for (Index m = 0; m < first_half.cols(); ++m) {
            const double correlation =
                compute_residual(first_half, m).dot(compute_residual(second_half, m));
            checks[m].holds_in +=
                static_cast<Index>(correlation >= std::tanh(min_z / std::sqrt(size - 4)));
            ++checks[m].replicate_count;
        }
    }
    return checks;
}

SCENA_DEFINED Indices match_modules(const std::vector<std::vector<Membership>>& members,
                                    const Indices& groups, Index gene_count) {
    constexpr double min_cosine = 0.3;
    const Index count = std::ssize(members);
    const VectorD lengths = tabulate<double>(count, [&](Index m) {
        return std::sqrt(sum_of(std::ssize(members[m]),
                                [&](Index i) { return squared(members[m][i].loading); }));
    });
    // For each module and group, the best match there.
    std::vector<Indices> best(count, Indices(members_by_label(groups).size(), absent));
    for (Index m = 0; m < count; ++m) {
        VectorD loadings = VectorD::Zero(gene_count);
        for (const auto [gene, loading] : members[m]) loadings[gene] = loading / lengths[m];
        std::vector<double> cosines(best[m].size(), min_cosine);
        for (Index other = 0; other < count; ++other) {
            double cosine = 0;
            for (const auto [gene, loading] : members[other])
                cosine += loadings[gene] * loading / lengths[other];
            if (cosine < cosines[groups[other]]) continue;
            cosines[groups[other]] = cosine;
            best[m][groups[other]] = other;
        }
    }
    DisjointSets families(count);
    for (Index m = 0; m < count; ++m) {
        for (const Index other : best[m]) {
            if (other != absent && best[other][groups[m]] == m) families.join(m, other);
        }
    }
    return number_by_size(families.roots());
}

}  // namespace scena::inline SCENA_ABI
