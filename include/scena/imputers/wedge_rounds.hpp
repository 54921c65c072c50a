#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "scena/core/memory.hpp"
#include "scena/data/cell_source.hpp"
#include "scena/imputers/wedge_equations.hpp"
#include "scena/linalg/products.hpp"

namespace scena::inline SCENA_ABI {
namespace detail {

/// The stopping rule of each least-squares problem.
struct WedgeStoppingRule {
    int sweeps = 0;
    float tolerance = 0;
};

/// One round of WEDGE is one pass over the cells, a batch at a time: the batch's cells are solved,
/// then added to every gene's equations. Both factors have padded rows and a column for each item.
template <class Real = float>
class WedgeRounds {
public:
    WedgeRounds(Cells values, double nonzeros_per_cell, Index rank, double lambda,
                const Context& context)
        : values_(std::move(values)),
          context_(context),
          rank_(rank),
          zero_weight_(static_cast<float>(lambda * lambda)),
          block_size_(block_size(nonzeros_per_cell)),
          batches_(split_range(values_.cell_count(), blocks_per_batch * block_size_)),
          scratch_(thread_count(context),
                   {Matrix(WedgeEquations::sums_size(rank), lane_count), WedgeEquations(rank)}) {}

    /// The memory that a round holds besides the factors.
    [[nodiscard]] static double bytes(Index genes, Index cells, double nonzeros_per_cell,
                                      Index rank) {
        const Index batch = blocks_per_batch * block_size(nonzeros_per_cell);
        return bytes_of(5, std::min(batch, cells)) * nonzeros_per_cell +
               (cells > batch ? bytes_of(WedgeEquations::sums_size(rank), genes) : 0);
    }

    void update_cells(const Dense<Real>& genes, Dense<Real>& cells, WedgeStoppingRule rule) {
        const Matrix shared = gram(genes, context_);
        for (const Range batch : batches_) solve_cells(batch, genes, shared, cells, rule);
    }

    /// Updates the cells, then the genes. Returns the objective over ‖A‖².
    double update_both(Dense<Real>& genes, Dense<Real>& cells, WedgeStoppingRule cell_rule,
                       WedgeStoppingRule gene_rule) {
        const Matrix gene_gram = gram(genes, context_);
        MatrixD cell_gram = MatrixD::Zero(cells.rows(), cells.rows());
        VectorD gains(genes.cols());
        double squares = 0;
        if (batches_.size() > 1)
            accumulated_sums_.setZero(WedgeEquations::sums_size(rank_), genes.cols());
        for (const Range batch : batches_) {
            solve_cells(batch, genes, gene_gram, cells, cell_rule);
            for (const Block& block : blocks_) {
                const auto part = cells.middleCols(block.cells.first, block.cells.size);
                cell_gram += gram(MatrixD(part.template cast<double>()), context_);
                squares += block.squares;
            }
            const Matrix shared = cell_gram.cast<float>();
            parallel_ranges(context_, genes.cols(), lane_count, [&](Range group, int worker) {
                const MatrixSpan sums = gene_sums(group, cells, worker);
                if (batch != batches_.back()) return;
                WedgeEquations& equations = scratch_[worker].equations;
                equations.load(sums, shared, zero_weight_);
                equations.solve(genes.middleCols(group.first, group.size), gene_rule.sweeps,
                                gene_rule.tolerance);
                for (Index g = 0; g < group.size; ++g) gains[group.first + g] = equations.value(g);
            });
        }
        return squares > 0 ? std::max(0.0, 1 + gains.sum() / squares) : 0;
    }

private:
    static constexpr Index blocks_per_batch = 16;

    struct Block {
        Range cells;
        SparseCells by_cell;
        SparseCells by_gene;
        double squares = 0;
    };

    struct Scratch {
        Matrix sums;
        WedgeEquations equations;
    };

    /// The number of cells that hold about half a million non-zeros, as a multiple of `lane_count`.
    static Index block_size(double nonzeros_per_cell) {
        return 64 * static_cast<Index>(std::clamp(8192 / (nonzeros_per_cell + 1), 4.0, 32.0));
    }

    void load(Range batch) {
        if (batch == std::exchange(loaded_, batch)) return;
        const auto parts = split_range(batch.size, block_size_);
        blocks_.resize(parts.size());
        parallel_for(context_, std::ssize(parts), [&](Index b, int) {
            Block& block = blocks_[b];
            block.cells = {batch.first + parts[b].first, parts[b].size};
            values_.read(block.cells, block.by_cell);
            block.by_gene = transpose(block.by_cell);
            block.squares = Column<Real>::Map(block.by_cell.values.data(), block.by_cell.nonzeros())
                                .template cast<double>()
                                .squaredNorm();
        });
    }

    void solve_cells(Range batch, const Dense<Real>& genes, const Matrix& shared,
                     Dense<Real>& cells, WedgeStoppingRule rule) {
        load(batch);
        if (rule.sweeps == 0) return;
        parallel_ranges(context_, batch.size, lane_count, [&](Range group, int worker) {
            auto& [sums, equations] = scratch_[worker];
            const SparseCells& block = blocks_[group.first / block_size_].by_cell;
            sums.setZero();
            for (Index c = 0; c < group.size; ++c) {
                add_wedge_sums(block.cell(group.first % block_size_ + c), genes, rank_,
                               sums.col(c).data());
            }
            equations.load(sums, shared, zero_weight_);
            equations.solve(cells.middleCols(batch.first + group.first, group.size), rule.sweeps,
                            rule.tolerance);
        });
    }

    /// The sums of these genes over the batches so far.
    MatrixSpan gene_sums(Range group, const Dense<Real>& cells, int worker) {
        MatrixSpan sums = batches_.size() > 1
                              ? accumulated_sums_.middleCols(group.first, group.size)
                              : scratch_[worker].sums.setZero().middleCols(0, group.size);
        for (const Block& block : blocks_) {
            const MatrixView factor = cells.middleCols(block.cells.first, block.cells.size);
            for (Index g = 0; g < group.size; ++g) {
                add_wedge_sums(block.by_gene.cell(group.first + g), factor, rank_,
                               sums.col(g).data());
            }
        }
        return sums;
    }

    Cells values_;
    const Context& context_;
    Index rank_;
    float zero_weight_;
    Index block_size_;
    std::vector<Range> batches_;
    std::vector<Scratch> scratch_;
    std::vector<Block> blocks_;
    Range loaded_;
    Matrix accumulated_sums_;
};

}  // namespace detail
}  // namespace scena::inline SCENA_ABI
