#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "scena/kernels/pair_products.hpp"
#include "scena/model/sample.hpp"

/// Tables of sums over the cells that are never held whole unless they fit, and the sweep over
/// tiles that fills many of them in one pass.

namespace scena::inline SCENA_ABI {

class PairSums;
using PairSumsList = std::vector<std::shared_ptr<const PairSums>>;

/// Entry (g, h) is the sum over a sample's cells of `left` for gene g times `right` for gene h. Any
/// tile may be asked for at any time: `sweep_tiles` loads them ahead, and others are summed then.
class PairSums {
public:
    PairSums(const Sample& sample, std::shared_ptr<const Feature> left,
             std::shared_ptr<const Feature> right)
        : cells_(sample.shared_cells()),
          kernel_plan_(KernelPlan::plain(sample.gene_count(), sample.density())),
          context_(sample.context()),
          left_(std::move(left)),
          right_(std::move(right)) {}

    void fill(Tile tile, MatrixSpan values) const { values = (*table_with(tile))[tile]; }
    [[nodiscard]] Matrix operator[](Tile tile) const { return (*table_with(tile))[tile]; }

    /// Loads some rows of each table, in one pass over each sample.
    static void load(PairSumsList waiting, Range rows, const Context& context) {
        unload(waiting);
        while (!waiting.empty()) {
            const auto source = waiting.front()->cells_;
            PairSumsList current;
            PairSumsList others;
            for (const auto& sums : waiting)
                (sums->cells_ == source ? current : others).push_back(sums);
            std::vector<PairProduct> products;
            products.reserve(current.size());
            for (const auto& sums : current) products.push_back({sums->left_, sums->right_});
            sum_pair_products(*source, products, rows, current.front()->kernel_plan_, context);
            for (std::size_t p = 0; p < products.size(); ++p) current[p]->hold(products[p].table);
            waiting.swap(others);
        }
    }

    static void unload(const PairSumsList& all) {
        for (const auto& sums : all) sums->hold(nullptr);
    }

    [[nodiscard]] Index cell_count() const { return cells_->cell_count(); }

private:
    void hold(std::shared_ptr<const PairTable> table) const {
        const std::scoped_lock lock(mutex_);
        table_ = std::move(table);
    }

    [[nodiscard]] std::shared_ptr<const PairTable> table_with(Tile tile) const {
        const std::scoped_lock lock(mutex_);
        if (table_ && table_->holds(tile)) return table_;
        // Other processes may not be asking for this tile, so this one reads every cell.
        Context alone = context_;
        alone.team = {};
        alone.on_progress = nullptr;
        const Index genes = cells_->gene_count();
        const bool fits = PairTable::bytes(genes, {0, genes}) <= memory_budget(alone) / 8;
        const PairProduct product{left_, right_};
        sum_pair_products(*cells_, {product}, fits ? Range{0, genes} : tile.rows, kernel_plan_,
                          alone);
        return table_ = product.table;
    }

    std::shared_ptr<const Cells> cells_;
    KernelPlan kernel_plan_;
    Context context_;
    std::shared_ptr<const Feature> left_;
    std::shared_ptr<const Feature> right_;
    mutable std::mutex mutex_;
    mutable std::shared_ptr<const PairTable> table_;
};

[[nodiscard]] inline std::shared_ptr<const PairSums> pair_sums(
    const Sample& sample, std::shared_ptr<const Feature> left,
    std::shared_ptr<const Feature> right) {
    return std::make_shared<const PairSums>(sample, std::move(left), std::move(right));
}

/// The least memory that a sweep over this many tables needs.
[[nodiscard]] inline double pair_sums_bytes(Index tables, Index genes, Index cells,
                                            const Context& context) {
    return static_cast<double>(tables) *
           (bytes_of(PairTable::strip_height, genes) + pair_product_scratch(genes, cells, context));
}

/// The sums over the cells of the feature's products, for all pairs at once.
[[nodiscard]] inline PairTable full_gram(const Sample& sample, Feature feature) {
    const auto shared = std::make_shared<const Feature>(std::move(feature));
    const PairProduct product{shared, shared};
    const Context& context = sample.context();
    const Index genes = sample.gene_count();
    // Sorted genes must be put back, which takes a second table and the time of some 50 non-zeros
    // for each gene. A team must agree.
    constexpr Index min_nonzeros = 150;
    double is_buffer_full =
        4 * PairTable::bytes(genes, {0, genes}) > memory_budget(context) ? 1 : 0;
    context.team.all_reduce_sum(&is_buffer_full, 1);
    const bool sorts = is_buffer_full == 0 && !shared->finish &&
                       sample.density() < 2 * KernelPlan::dense_share &&
                       sample.totals().nonzeros() >= min_nonzeros * genes;
    const auto route = sorts ? KernelPlan::sorted(sample.totals().gene_detected /
                                                  static_cast<double>(sample.cell_count()))
                             : KernelPlan::plain(genes, sample.density());
    sum_pair_products(sample.cells(), {product}, {0, genes}, route, context);
    return sorts ? product.table->reordered(route.order, route.positions(), context)
                 : std::move(*product.table);
}

/// Calls `body(tile, worker)` in parallel for the tiles of the upper half. Where `sums` do not fit
/// beside `reserved` bytes, they are loaded for one panel of genes after another.
inline void sweep_tiles(const PairSumsList& sums, Index genes, double reserved,
                        const std::string& name, const Context& context,
                        const std::function<void(Tile, int)>& body) {
    PairSumsList distinct;
    double room = memory_budget(context) - reserved;
    for (const auto& each : sums) {
        if (std::ranges::find(distinct, each) != distinct.end()) continue;
        distinct.push_back(each);
        room -= pair_sums_bytes(1, genes, each->cell_count(), context);
    }
    const auto tables = static_cast<double>(distinct.size());
    for (Range panel; panel.end() < genes;) {
        panel = {panel.end(), 0};
        do {
            panel.size = std::min(panel.size + PairTable::strip_height, genes - panel.first);
        } while (panel.end() < genes &&
                 (tables == 0 || tables * PairTable::bytes(genes, panel) <= room));
        PairSums::load(distinct, panel, context);
        const auto tiles = upper_tiles(genes, panel);
        ProgressReporter stage(context, name, std::ssize(tiles));
        parallel_for(context, std::ssize(tiles), [&](Index t, int worker) {
            body(tiles[t], worker);
            stage.advance();
        });
    }
    PairSums::unload(distinct);
}

}  // namespace scena::inline SCENA_ABI
