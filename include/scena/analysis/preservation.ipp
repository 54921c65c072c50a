#include <cmath>

#include "scena/analysis/preservation.hpp"
#include "scena/core/random.hpp"
#include "scena/core/statistics.hpp"
#include "scena/linalg/symmetric.hpp"
#include "scena/linalg/vectors.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// The summaries of one gene set's correlation matrix that the statistics compare.
template <class Real>
struct ModuleProfile {
    Column<Real> pairs;
    Column<Real> connectivity;
    Column<Real> membership;
    float explained = 0;

    explicit ModuleProfile(const Dense<Real>& correlation)
        : pairs(correlation.rows() * (correlation.rows() - 1) / 2) {
        const Index size = correlation.rows();
        for (Index j = 1; j < size; ++j)
            pairs.segment(j * (j - 1) / 2, j) = correlation.col(j).head(j);
        const Dense<Real> cubes = ((1 + correlation.array()) / 2).cube();
        connectivity = cubes.array().square().square().colwise().sum() - 1;
        const auto spectrum = symmetric_eigen(correlation, {.threads = 1});
        membership = std::copysign(std::sqrt(spectrum.values[0]), spectrum.vectors.col(0).sum()) *
                     spectrum.vectors.col(0);
        explained = spectrum.values[0] / static_cast<float>(size);
    }
};

template <class Real>
[[nodiscard]] double compute_cosine(const Column<Real>& a, const Column<Real>& b) {
    return a.dot(b) / std::max(a.norm() * b.norm(), 1e-20F);
}

template <class Real>
[[nodiscard]] double compute_pearson(const Column<Real>& a, const Column<Real>& b) {
    return compute_cosine<Real>(a.array() - a.mean(), b.array() - b.mean());
}

}  // namespace detail

SCENA_DEFINED Preservation module_preservation(const Matrix& correlation, const Indices& members,
                                               const Indices& background, const Matrix& own,
                                               const Context& context, const Vector& signs) {
    constexpr Index permutations = 100;
    const Index size = std::ssize(members);
    if (size < 3 || std::ssize(background) <= size) return {NAN, NAN, NAN};
    // Random genes stand in for the members in turn, so the members' order must not be left to
    // ties.
    const Indices order = order_decreasing(members);
    const detail::ModuleProfile before(tabulate(size, size, [&](Index i, Index j) {
        return own.size() > 0 ? own(order[i], order[j]) : 1;
    }));
    const Vector orientation =
        tabulate(size, [&](Index i) { return signs.size() > 0 ? signs[order[i]] : 1; });
    const auto statistics = [&](const Indices& genes) {
        const detail::ModuleProfile now(tabulate(size, size, [&](Index i, Index j) {
            return orientation[i] * correlation(genes[i], genes[j]) * orientation[j];
        }));
        VectorD values(7);
        values << now.pairs.dot(before.pairs.cwiseSign()), now.connectivity.sum(), now.explained,
            now.membership.sum(), detail::compute_pearson(before.connectivity, now.connectivity),
            std::abs(detail::compute_pearson(before.membership, now.membership)),
            detail::compute_pearson(before.pairs, now.pairs);
        return values;
    };
    MatrixD null(7, permutations);
    parallel_for(context, permutations, [&](Index p, int) {
        Indices drawn =
            shuffled_indices(std::ssize(background), Random(context.seed, "preservation", p));
        drawn.resize(size);
        null.col(p) = statistics(gather(background, drawn));
    });
    const VectorD observed = statistics(gather(members, order));
    const VectorD z = tabulate<double>(observed.size(), [&](Index k) {
        const double mean =
            sum_of(permutations, [&](Index p) { return null(k, p); }) / permutations;
        const double squares =
            sum_of(permutations, [&](Index p) { return squared(null(k, p) - mean); });
        return (observed[k] - mean) / std::max(std::sqrt(squares / (permutations - 1)), 1e-12);
    });
    const double density = median(z.head(4));
    if (own.size() == 0) return {density, NAN, density};
    const double connectivity = median(z.tail(3));
    return {density, connectivity, (density + connectivity) / 2};
}

}  // namespace scena::inline SCENA_ABI
