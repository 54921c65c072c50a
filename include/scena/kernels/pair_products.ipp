#include "scena/core/statistics.hpp"
#include "scena/data/sparse_products.hpp"
#include "scena/kernels/pair_products.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// The number of genes in a panel of the sparse kernel: four AVX-512 registers, or eight of AVX2.
inline constexpr Index panel_width = 4 * line_floats;

/// One feature of one chunk, in the `KernelPlan`'s order.
struct PreparedFeature {
    /// The dense genes x cells.
    AlignedMatrix dense;
    /// The sparse term S, with a column for each gene.
    SparseCells by_gene;
};

/// Adds chunks of cells to a set of tables, by dense products and by dense times sparse ones.
SCENA_DECLARED class ProductAccumulator {
public:
    ProductAccumulator(const std::vector<PairProduct>& products, KernelPlan plan)
        : products_(products),
          kernel_plan_(std::move(plan)),
          genes_(std::ssize(kernel_plan_.order)) {
        for (const auto& product : products)
            sides_.push_back({register_feature(*product.left), register_feature(*product.right)});
        if (std::ranges::any_of(features_, [](auto* feature) { return bool{feature->finish}; }))
            kernel_plan_ = KernelPlan::plain(genes_, 1);
        positions_ = kernel_plan_.positions();
        for (const Feature* feature : features_)
            baselines_.push_back(AlignedMatrix::of_rows(reorder_genes(feature->baseline)));
    }

    void prepare(const Cells& source, Range cells, std::vector<PreparedFeature>& prepared) const {
        SparseCells chunk;
        source.read(cells, chunk);
        std::vector<Entries> sparse_term;
        sparse_term.reserve(features_.size());
        for (const Feature* feature : features_)
            sparse_term.push_back(feature->sparse_term(chunk, cells));
        for (auto& gene : chunk.genes) gene = static_cast<std::int32_t>(positions_[gene]);
        prepared.resize(features_.size());
        for (std::size_t f = 0; f < features_.size(); ++f) {
            if (kernel_plan_.dense < genes_)
                prepared[f].by_gene = transpose(chunk, sparse_term[f].data());
            if (kernel_plan_.dense == 0) continue;
            if ((*prepared[f].dense).cols() != cells.size)
                prepared[f].dense = AlignedMatrix(kernel_plan_.dense, cells.size);
            auto block = *prepared[f].dense;
            fill_baseline(f, 0, cells, block);
            for (Index c = 0; c < cells.size; ++c) {
                for (auto k = chunk.offsets[c]; k < chunk.offsets[c + 1]; ++k) {
                    if (chunk.genes[k] < kernel_plan_.dense)
                        block(chunk.genes[k], c) += sparse_term[f][k];
                }
            }
            if (features_[f]->finish) features_[f]->finish(block.topRows(genes_), cells);
        }
    }

    /// Adds a chunk to strip `s` of product `p`.
    void add(const std::vector<PreparedFeature>& prepared, Range cells, std::size_t p, Index s,
             AlignedMatrix& scratch, const Context& context) const {
        const PreparedFeature& left = prepared[sides_[p].first];
        const PreparedFeature& right = prepared[sides_[p].second];
        PairTable& table = *products_[p].table;
        const Range rows = table.strip_rows(s);
        if (const Range dense{rows.first, kernel_plan_.dense - rows.first}; dense.size > 0) {
            multiply_into(table[{rows, dense}], (*left.dense).middleRows(rows.first, rows.size),
                          (*right.dense).middleRows(dense.first, dense.size).transpose(), context,
                          {1, 1});
        }
        const Range sparse = sparse_columns(rows);
        if (sparse.size == 0) return;
        for (const Range genes : split_range(rows, panel_width)) {
            auto panel = (*scratch).topLeftCorner(pad_to_cache_lines(genes.size), cells.size);
            fill_baseline(sides_[p].first, genes.first, cells, panel);
            for (Index g = 0; g < genes.size; ++g) {
                const auto [where, values] = left.by_gene.cell(genes.first + g);
                for (std::size_t k = 0; k < where.size(); ++k) panel(g, where[k]) += values[k];
            }
            add_sparse_product(
                table.strip(s).block(genes.first - rows.first, sparse.first - rows.first,
                                     panel.rows(), sparse.size),
                panel, {right.by_gene, sparse});
        }
    }

    /// The sparse kernel gives Z Sᵀ; the rest of Z Zᵀ is (Z Dᵀ) Tᵀ.
    void add_baselines(const PairProduct& product, const Context& context) const {
        if (!product.right->design || kernel_plan_.dense == genes_) return;
        if (product.left->design != product.right->design)
            throw Error("both features of a pair product must be measured on the same design");
        const Matrix left = reorder_genes(product.left->design_products(context));
        const Matrix right = reorder_genes(product.right->baseline);
        PairTable& table = *product.table;
        parallel_for(context, table.strip_count(), [&](Index s, int) {
            const Range rows = table.strip_rows(s);
            const Range sparse = sparse_columns(rows);
            multiply_into(table[{rows, sparse}], left.middleCols(rows.first, rows.size).transpose(),
                          right.middleCols(sparse.first, sparse.size), context, {1, 1});
        });
    }

private:
    Index register_feature(const Feature& feature) {
        if (std::ranges::count(features_, &feature) == 0) features_.push_back(&feature);
        return std::ranges::find(features_, &feature) - features_.begin();
    }

    [[nodiscard]] Matrix reorder_genes(const MatrixD& by_gene) const {
        return tabulate(by_gene.rows(), genes_,
                        [&](Index t, Index p) { return by_gene(t, kernel_plan_.order[p]); });
    }

    [[nodiscard]] Range sparse_columns(Range rows) const {
        const Index first = std::max(rows.first, kernel_plan_.dense);
        return {first, genes_ - first};
    }

    void fill_baseline(std::size_t f, Index first_gene, Range cells, MatrixSpan block) const {
        block.setZero();
        if (const auto& design = features_[f]->design) {
            add_sparse_product(block, (*baselines_[f]).middleRows(first_gene, block.rows()),
                               {design->terms(), cells});
        }
    }

    const std::vector<PairProduct>& products_;
    KernelPlan kernel_plan_;
    Index genes_;
    Indices positions_;
    std::vector<const Feature*> features_;
    /// T of each feature: genes x terms.
    std::vector<AlignedMatrix> baselines_;
    std::vector<std::pair<Index, Index>> sides_;
};

}  // namespace detail

SCENA_DEFINED KernelPlan KernelPlan::sorted(const VectorD& density) {
    KernelPlan plan{order_decreasing(density)};
    for (const Range strip : split_range(density.size(), PairTable::strip_height)) {
        if (density[plan.order[strip.first + strip.size / 2]] >= dense_share)
            plan.dense = strip.end();
    }
    return plan;
}

SCENA_DEFINED void sum_pair_products(const Cells& source, const std::vector<PairProduct>& products,
                                     Range panel, KernelPlan plan, const Context& context) {
    if (products.empty()) return;
    for (const auto& product : products) product.table->reset(source.gene_count(), panel, context);
    const detail::ProductAccumulator accumulator(products, std::move(plan));
    const Index strips = products.front().table->strip_count();
    const Index count = std::ssize(products);
    const Index threads = thread_count(context);
    const Range share = context.team.share(source.cell_count());
    std::vector<std::vector<detail::PreparedFeature>> prepared(threads);
    std::vector panels(threads, detail::AlignedMatrix(detail::panel_width, detail::product_chunk));
    ProgressReporter stage(context, "pair moments", share.size * strips * count);
    for (const Range batch : split_range(share, threads * detail::product_chunk)) {
        const auto chunks =
            split_range(batch, std::max<Index>((batch.size + threads - 1) / threads, 256));
        parallel_for(context, std::ssize(chunks),
                     [&](Index i, int) { accumulator.prepare(source, chunks[i], prepared[i]); });
        parallel_for(context, strips * count, [&](Index task, int worker) {
            for (std::size_t i = 0; i < chunks.size(); ++i) {
                accumulator.add(prepared[i], chunks[i], task % count, task / count, panels[worker],
                                context);
            }
            stage.advance(batch.size);
        });
    }
    // Reduced strip by strip, so that ranks with different budgets, and hence panels, make matching
    // calls.
    for (Index task = 0; task < strips * count; ++task) {
        MatrixSpan strip = products[task % count].table->strip(task / count);
        context.team.all_reduce_sum(strip.data(), strip.size());
    }
    for (const auto& product : products) accumulator.add_baselines(product, context);
}

}  // namespace scena::inline SCENA_ABI
