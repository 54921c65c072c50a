#pragma once

#include <algorithm>
#include <atomic>
#include <concepts>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "scena/kernels/sparse_pairs.hpp"
#include "scena/model/pair_sums.hpp"

namespace scena::inline SCENA_ABI {

/// One estimate of the correlations, which is asked for a tile at a time and never held whole.
struct SingleEstimate {
    std::string name;
    /// Writes one tile. It is called from several threads; its diagonal entries are ignored.
    std::function<void(Tile, MatrixSpan)> fill;
    /// A diagonal with which the estimate is positive semidefinite, or empty if none is known.
    Vector diagonal = {};
    /// Whether it comes from outside the counts.
    bool prior = false;
    /// The weight that its own theory gives it in a sum; 0 if it has none.
    double model_weight = 0;
    /// Whether it estimates these very correlations from other cells, and so may take weight from
    /// the members that have a model weight.
    bool independent_sample = false;
    /// The sums over cells that `fill` reads, so that one pass can serve many estimates.
    PairSumsList sums = {};
    /// True if its iterative fits converged.
    bool converged = true;
};

using Estimates = std::vector<SingleEstimate>;

/// A recipe for one or more estimates: a stacker fits it again on downsampled counts. It may also
/// have `peak_bytes(genes, cells, context)`, so that a job is refused before it starts.
template <class E>
concept Estimator = requires(const E& estimator, Sample& sample) {
    { estimator.fit(sample) } -> std::same_as<Estimates>;
};

template <Estimator E>
[[nodiscard]] double estimator_bytes(const E& estimator, Index genes, Index cells,
                                     const Context& context) {
    if constexpr (requires { estimator.peak_bytes(genes, cells, context); }) {
        return estimator.peak_bytes(genes, cells, context);
    } else {
        return 0;
    }
}

/// The estimate F Fᵀ, for a factor with a row for each gene.
[[nodiscard]] inline SingleEstimate factor_estimate(std::string name, Matrix factor) {
    const auto held = std::make_shared<const Matrix>(std::move(factor));
    return {std::move(name),
            [held](Tile tile, MatrixSpan values) { factor_tile(tile, *held, values); },
            row_squares(*held)};
}

/// A whole genes x genes matrix as an estimate.
[[nodiscard]] inline SingleEstimate matrix_estimate(std::string name, Matrix matrix) {
    const auto held = std::make_shared<const Matrix>(std::move(matrix));
    return {std::move(name), [held](Tile tile, MatrixSpan values) {
                update_tile(values, [&](Index i, Index j, float) {
                    return (*held)(tile.rows.first + i, tile.columns.first + j);
                });
            }};
}

/// The estimate with entry (g, h) multiplied by `scale[g] * scale[h]`.
[[nodiscard]] inline SingleEstimate scaled_estimate(SingleEstimate estimate, const Vector& scale) {
    estimate.fill = [fill = std::move(estimate.fill), scale](Tile tile, MatrixSpan values) {
        fill(tile, values);
        scale_tile(tile, scale, values);
    };
    for (Index g = 0; g < estimate.diagonal.size(); ++g) estimate.diagonal[g] *= squared(scale[g]);
    return estimate;
}

/// The sums over the cells of a feature's products, as an estimate.
[[nodiscard]] inline SingleEstimate gram_estimate(std::string name, const Sample& sample,
                                                  Feature feature) {
    const auto shared = std::make_shared<const Feature>(std::move(feature));
    const auto sums = pair_sums(sample, shared, shared);
    return {.name = std::move(name),
            .fill = [sums](Tile tile, MatrixSpan values) { sums->fill(tile, values); },
            .sums = {sums}};
}

/// A sparse symmetric matrix, whose "cell" g lists the entries of column g, as an estimate.
[[nodiscard]] inline SingleEstimate sparse_estimate(std::string name, SparseCells matrix) {
    const auto held = std::make_shared<const SparseCells>(std::move(matrix));
    return {std::move(name), [held](Tile tile, MatrixSpan values) {
                values.setZero();
                for (Index j = 0; j < tile.columns.size; ++j) {
                    add_rows(held->cell(tile.columns.first + j), tile.rows, 1, &values(0, j));
                }
            }};
}

[[nodiscard]] inline PairSumsList sums_of(const Estimates& estimates) {
    PairSumsList all;
    for (const auto& estimate : estimates)
        all.insert(all.end(), estimate.sums.begin(), estimate.sums.end());
    return all;
}

/// The plain sum of estimates that have diagonals.
[[nodiscard]] inline SingleEstimate sum_estimate(const Estimates& terms) {
    SingleEstimate sum{.name = terms.front().name,
                       .fill =
                           [terms](Tile tile, MatrixSpan values) {
                               Matrix term(values.rows(), values.cols());
                               values.setZero();
                               for (const auto& each : terms) {
                                   each.fill(tile, term);
                                   values += term;
                               }
                           },
                       .diagonal = Vector::Zero(terms.front().diagonal.size()),
                       .sums = sums_of(terms)};
    for (const auto& term : terms) sum.diagonal += term.diagonal;
    return sum;
}

/// Calls `body(tile, worker)` in parallel for the tiles of the upper half, with the estimates'
/// sums at hand. `reserved` bytes of the sample's budget are in use.
inline void for_each_tile(const Estimates& estimates, const Sample& sample, double reserved,
                          const std::string& name, const std::function<void(Tile, int)>& body) {
    sweep_tiles(sums_of(estimates), sample.gene_count(), reserved, name, sample.context(), body);
}

/// The whole matrix of an estimate, with a unit diagonal. `reserved` bytes of the budget are in
/// use. `on_strip_done` is called once a strip of rows has been read for the last time. The matrix
/// takes its pages in step, since its lower triangle is written first.
[[nodiscard]] inline Matrix to_full_matrix(
    const SingleEstimate& estimate, Index genes, const Context& context, double reserved = 0,
    const std::function<void(Range rows)>& on_strip_done = {}) {
    require_memory(context, bytes_of(genes, genes), estimate.name, "use fewer genes");
    Matrix full = large_matrix(genes, genes);
    std::vector<std::atomic<Index>> columns_done(genes / PairTable::strip_height + 1);
    sweep_tiles(
        estimate.sums, genes, reserved + bytes_of(genes, genes), estimate.name, context,
        [&](Tile tile, int) {
            const auto [rows, columns] = tile;
            Matrix values(rows.size, columns.size);
            estimate.fill(tile, values);
            copy_transposed(values, full.block(columns.first, rows.first, columns.size, rows.size));
            const Index done = columns_done[rows.first / PairTable::strip_height] += columns.size;
            if (on_strip_done && done == genes - rows.first) on_strip_done(rows);
        });
    mirror_lower(full, context);
    full.diagonal().setOnes();
    return full;
}

/// The same for an estimate fitted to `sample`, whose cache is then cleared.
[[nodiscard]] inline Matrix to_full_matrix(const SingleEstimate& estimate, const Sample& sample,
                                           double reserved = 0) {
    Matrix full = to_full_matrix(estimate, sample.gene_count(), sample.context(), reserved);
    sample.cache().clear();
    return full;
}

}  // namespace scena::inline SCENA_ABI
