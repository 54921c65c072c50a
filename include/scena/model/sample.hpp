#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "scena/data/chunked_counts.hpp"
#include "scena/kernels/feature.hpp"
#include "scena/model/cache.hpp"
#include "scena/model/measurement.hpp"

namespace scena::inline SCENA_ABI {

/// The counts that estimators are fitted to, with their margins and how to read them. Copies share
/// the counts and the cache.
class Sample {
public:
    /// The margins of the cells in `totals` are over all genes, also those that `cells` leaves
    /// out; `measure` may look at those genes too. Counts that take a small part of the budget are
    /// held in memory; others stream.
    Sample(Cells cells, Totals totals, Preprocessing preprocessing, Context context,
           std::function<Measurement(const Context&)> measure = {})
        : totals_(std::move(totals)),
          preprocessing_(std::move(preprocessing)),
          context_(std::move(context)),
          measure_(std::move(measure)) {
        if (const double bytes = sparse_bytes(totals_.nonzeros());
            bytes <= memory_budget(context_) / 8) {
            cells = ChunkedCounts(cells, context_);
            context_.memory_held += static_cast<std::size_t>(bytes);
        }
        cells_ = std::make_shared<const Cells>(std::move(cells));
        // Values that are not counts have lost their depth; the genes detected stand in for it.
        set_depth(has_counts() ? preprocessing_.plain_depth(totals_) : totals_.cell_detected);
    }

    [[nodiscard]] const Cells& cells() const { return *cells_; }
    [[nodiscard]] const std::shared_ptr<const Cells>& shared_cells() const { return cells_; }
    [[nodiscard]] const GeneIndex& genes() const { return cells_->genes(); }
    [[nodiscard]] Index gene_count() const { return cells_->gene_count(); }
    [[nodiscard]] Index cell_count() const { return cells_->cell_count(); }
    [[nodiscard]] const Totals& totals() const { return totals_; }
    [[nodiscard]] const Preprocessing& preprocessing() const { return preprocessing_; }
    [[nodiscard]] const ModelOptions& model_options() const { return preprocessing_.model; }
    /// Its memory budget is what is left beside the counts.
    [[nodiscard]] const Context& context() const { return context_; }
    void set_threads(int threads) { context_.threads = threads; }
    /// ln(depth / median depth).
    [[nodiscard]] const VectorD& log_depth() const { return *log_depth_; }
    /// The same, for a feature to hold on to.
    [[nodiscard]] std::shared_ptr<const VectorD> shared_log_depth() const { return log_depth_; }
    [[nodiscard]] bool has_counts() const { return preprocessing_.values == Values::counts; }
    [[nodiscard]] bool normalizes_depth() const {
        return has_counts() && preprocessing_.normalize == Normalize::depth;
    }

    /// The share of non-zeros.
    [[nodiscard]] double density() const {
        return static_cast<double>(totals_.nonzeros()) / bytes_of<char>(gene_count(), cell_count());
    }

    /// For what follows from these counts.
    [[nodiscard]] Cache& cache() const { return *cache_; }
    /// The same for results that serve several pipelines, and so outlast a matrix.
    [[nodiscard]] Cache& persistent_cache() const { return *persistent_cache_; }

    /// The depths and the noise of counts, which are fitted when first asked for.
    [[nodiscard]] const Measurement& measurement() const {
        return *measurement_->get([&] {
            return measure_ ? measure_(context_)
                            : fit_measurement(cells(), totals_, preprocessing_, context_);
        });
    }

    /// The counts as `measurement` has them: in molecules, at its depths.
    [[nodiscard]] Sample molecules() const {
        Sample view = fresh();
        if (!has_counts()) return view;
        if (const auto& amplification = measurement().amplification) {
            view.cells_ = std::make_shared<const Cells>(Deamplified(cells(), *amplification));
            view.totals_ = count_totals(view.cells(), context_);
            view.totals_.gene_varies = totals_.gene_varies;
        }
        view.totals_.depth = measurement().depth;
        view.set_depth(measurement().depth);
        return view;
    }

    /// `molecules`, with the platform as one more covariate if only some cells are amplified.
    [[nodiscard]] Sample molecules_by_platform() const {
        Sample view = molecules();
        if (!has_counts() || !measurement().amplification) return view;
        if (const Indices& platform = measurement().amplification->is_amplified; !platform.empty())
            view.preprocessing_.covariates.push_back(
                {"platform", 2, platform, std::vector<float>(platform.size(), 1)});
        return view;
    }

    /// The same counts, with an empty cache.
    [[nodiscard]] Sample fresh() const {
        Sample copy = *this;
        copy.cache_ = std::make_shared<Cache>();
        copy.persistent_cache_ = std::make_shared<Cache>();
        return copy;
    }

    /// Other counts of some of the same cells, read in the same way: `cells` lists which.
    [[nodiscard]] Sample derive(Cells counts, Totals totals, const Indices& cells) const {
        Sample derived(std::move(counts), std::move(totals), preprocessing_.of_cells(cells),
                       context_.without_notes());
        derived.is_derived_ = true;
        return derived;
    }

    /// Some genes and cells, which keep their depths and their noise.
    [[nodiscard]] Sample select(const Selection& kept) const {
        const Cells counts = Subset(cells(), kept);
        Totals totals = count_totals(counts, context_);
        totals.depth = gather(totals_.depth, kept.cells);
        totals.cell_detected = gather(totals_.cell_detected, kept.cells);
        Sample part = derive(counts, std::move(totals), kept.cells);
        part.measure_ = [full = fresh(), kept](const Context&) {
            return full.measurement().subset(kept);
        };
        return part;
    }

    [[nodiscard]] bool is_derived() const { return is_derived_; }

    void require_counts(std::string_view method) const {
        if (has_counts()) return;
        throw InputError(method,
                         " models raw counts; give those, or use a method that takes any "
                         "values: pearson, shrink, pairwise, lounici or paper-average");
    }

    void require_no_covariates(std::string_view method) const {
        if (preprocessing_.covariates.empty()) return;
        throw InputError(method,
                         " cannot remove covariates; use the method scena, pearson or "
                         "shrink, or analyse each group of cells apart");
    }

    /// How many knots, at most `max_count`, cover the log depths at this spacing.
    [[nodiscard]] Index depth_knots(double spacing, Index max_count) const {
        return std::min(2 + static_cast<Index>(Knots::spanning(log_depth(), 2).span() / spacing),
                        max_count);
    }

    [[nodiscard]] std::shared_ptr<const Design> design(Index knots) const {
        return std::make_shared<const Design>(log_depth(), knots, preprocessing_.covariates,
                                              context_);
    }

    /// ln(1 + x), after scaling the cells to one depth if that is asked for: by default, the
    /// median.
    [[nodiscard]] Feature log_values(std::optional<double> depth = {}) const {
        if (preprocessing_.values == Values::logs) return count_feature();
        const double shift = depth ? std::log(*depth / typical_depth_) : 0;
        return {[by_depth = normalizes_depth(), log_depth = log_depth_, shift](
                    const SparseCells& chunk, Range cells) {
            Entries logs(chunk.nonzeros());
            for (Index c = 0; c < cells.size; ++c) {
                const auto scale = static_cast<float>(
                    by_depth ? std::exp(shift - (*log_depth)[cells.first + c]) : 1);
                for (auto k = chunk.offsets[c]; k < chunk.offsets[c + 1]; ++k)
                    logs[k] = chunk.values[k] * scale;
            }
            take_log1p(logs.data(), logs.size());
            return logs;
        }};
    }

private:
    void set_depth(const VectorD& depth) {
        typical_depth_ = std::max(median(depth), 1.0);
        log_depth_ = std::make_shared<const VectorD>(tabulate<double>(depth.size(), [&](Index c) {
            return std::log(std::max(depth[c], 1.0) / typical_depth_);
        }));
    }

    std::shared_ptr<const Cells> cells_;
    Totals totals_;
    Preprocessing preprocessing_;
    Context context_;
    std::function<Measurement(const Context&)> measure_;
    std::shared_ptr<const VectorD> log_depth_;
    double typical_depth_ = 1;
    bool is_derived_ = false;
    std::shared_ptr<Cache> cache_ = std::make_shared<Cache>();
    std::shared_ptr<Cache> persistent_cache_ = std::make_shared<Cache>();
    std::shared_ptr<Cache> measurement_ = std::make_shared<Cache>();
};

}  // namespace scena::inline SCENA_ABI
