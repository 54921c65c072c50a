#pragma once

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "scena/compare/residuals.hpp"

/// The regression of every pair's correlation, summed one sample after another.

namespace scena::inline SCENA_ABI {

/// The pairs a < b of some genes, by a and then by b.
struct PairOrder {
    Index genes = 0;

    [[nodiscard]] Index size() const { return genes * (genes - 1) / 2; }
    /// Those of a with each later gene.
    [[nodiscard]] Range of(Index a) const { return {a * genes - a * (a + 1) / 2, genes - a - 1}; }
    [[nodiscard]] Index at(Index a, Index b) const { return of(a).first + b - a - 1; }

    [[nodiscard]] std::pair<Index, Index> genes_of(Index pair) const {
        // Binary search for the first gene whose range of pairs ends after `pair`.
        Index a = 0;
        for (Index end = genes; a < end;) {
            const Index middle = (a + end) / 2;
            if (of(middle).end() <= pair) {
                a = middle + 1;
            } else {
                end = middle;
            }
        }
        return {a, a + 1 + pair - of(a).first};
    }
};

struct PairDifference {
    float difference;
    /// The weighted mean of the samples' correlations.
    float mean;
    /// What the sampling of cells adds to the variances of those two, and to the scatter.
    float variance;
    float mean_variance;
    float expected_scatter;
    float scatter;
};

[[nodiscard]] inline double pair_difference_bytes(Index genes, Index terms) {
    return bytes_of(PairOrder{genes}.size(), 12 + 2 * terms) +
           bytes_of(genes, 2 * genes + SampleResiduals::chunk_cells);
}

/// `watch(sample, products)` sees each of this rank's samples.
SCENA_DECLARED [[nodiscard]] inline std::vector<PairDifference> pair_differences(
    const SampleResiduals& residuals, const SampleRegression& regression, const Context& context,
    const std::function<void(Index, const ResidualProducts&)>& watch) {
    const PairOrder pairs{residuals.dispersion.size()};
    const Indices genes = all_indices(pairs.genes);
    const Index linear = regression.linear.rows();
    enum : Index { variance, mean_variance, expected, squares, donor_sum, others };
    Matrix sums = Matrix::Zero(pairs.size(), others + linear);
    ResidualProducts products;
    const auto add = [&](Index s, bool ends_donor, Index a) {
        const auto& fit = residuals.fit(s);
        const Index first = pairs.of(a).first;
        const Index size = pairs.of(a).size;
        Vector r(size);
        Vector v(size);
        for (Index i = 0, b = a + 1; i < size; ++i, ++b) {
            const float seen = products.second(b, a);
            const float inverse = 1 / fit.attenuation(a, b);
            r[i] = seen * inverse;
            // That of normal residuals, or more where a few cells carry the pair.
            v[i] =
                squared((1 - seen * seen) * inverse) *
                std::max(products.fourth(b, a) / (1 + 2 * seen * seen), 1 / fit.degrees_of_freedom);
        }
        const auto add_to = [&](Index column, double factor, const Vector& values) {
            add_scaled(&sums(first, column), static_cast<float>(factor), values.data(),
                       values.size());
        };
        for (Index k = 0; k < linear; ++k) add_to(others + k, regression.linear(k, s), r);
        add_to(variance, squared(regression.coefficient(s)), v);
        add_to(mean_variance, squared(regression.linear(SampleRegression::mean_row, s)), v);
        add_to(expected, regression.expected[s], v);
        add_to(donor_sum, regression.residual[s], r);
        for (Index i = first; ends_donor && i < first + size; ++i)
            sums(i, squares) += squared(std::exchange(sums(i, donor_sum), 0.0F));
    };
    ProgressReporter stage(context, "comparing pairs", std::ssize(residuals.donors()));
    for (const Range donor : residuals.donors()) {
        for (Index s = donor.first; s < donor.end(); ++s) {
            residuals.multiply(s, genes, products);
            watch(s, products);
            parallel_ranges(context, pairs.genes - 1, 16, [&](Range some, int) {
                for (Index a = some.first; a < some.end(); ++a) add(s, s + 1 == donor.end(), a);
            });
        }
        stage.advance();
    }
    products = {};
    for (Index k = 0; k < sums.cols(); ++k) context.team.all_reduce_sum(&sums(0, k), sums.rows());

    std::vector<PairDifference> differences(pairs.size());
    parallel_ranges(context, pairs.size(), 1 << 14, [&](Range some, int) {
        for (Index i = some.first; i < some.end(); ++i) {
            const auto row = [&](Index k) { return sums(i, others + k); };
            differences[i] = {row(SampleRegression::difference_row),
                              row(SampleRegression::mean_row),
                              sums(i, variance),
                              sums(i, mean_variance),
                              sums(i, expected),
                              static_cast<float>(regression.scatter(row, sums(i, squares)))};
        }
    });
    return differences;
}

}  // namespace scena::inline SCENA_ABI
