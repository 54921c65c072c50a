#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "scena/io/counts/regrouped_cells.hpp"
#include "scena/pipeline/priors.hpp"
#include "scena/pipeline/screening.hpp"
#include "scena/workflow/inputs/depth_choice.hpp"
#include "scena/workflow/inputs/fingerprint.hpp"
#include "scena/workflow/inputs/opened_counts.hpp"
#include "scena/workflow/settings/cell_settings.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// Which rows of the input a workflow uses.
enum class CellScreening {
    /// All but empty droplets and repeated cells, which would distort a fit.
    distinct_cells,
    /// All, for a workflow that treats each cell on its own.
    all_cells,
};

/// The one place where opened counts become a `Sample`.
class Sampler {
public:
    /// Sums the margins and checks the values. `offers_values` tells whether the workflow has the
    /// setting by which other values than counts are declared.
    Sampler(OpenedCounts input, const CellSettings& settings, const Context& context,
            bool offers_values = false, CellScreening screening = CellScreening::distinct_cells)
        : input_(std::move(input)),
          counts_(input_.counts),
          members_(all_indices(counts_.cell_count())),
          options_(settings.options()) {
        for (const auto& name : settings.covariates) {
            const auto column = [&](const std::string& heading) { return input_.column(heading); };
            options_.covariates.push_back(requested_covariate(name, column, counts_.cells()));
        }
        totals_ = count_totals(counts_, context);
        depth_source_ = choose_depth(settings.depth, input_, totals_, options_, context);
        const bool has_counts = options_.values == Values::counts;
        if (has_counts) reject_normalized_values(offers_values);
        if (screening == CellScreening::distinct_cells)
            excluded_ = exclude_non_cells(counts_, totals_, options_, context);
        if (has_counts)
            input_.about([&] { require_raw_counts(counts_, totals_, options_, context); });
    }

    /// Makes `subset` cheap for any number of groups, by one more pass over a file.
    void prepare_groups(const Context& context) {
        if (!input_.streams()) return;
        regrouped_.emplace(counts_, totals_.nonzeros(), context);
        if (const auto& all = options_.all_genes)
            all_genes_.emplace(*all, count_totals(*all, context).nonzeros(), context);
    }

    /// The same for some of the cells, by increasing position.
    [[nodiscard]] Sampler subset(const Indices& cells, const Context& context) const {
        return {*this, cells, context};
    }

    [[nodiscard]] const OpenedCounts& input() const { return input_; }
    [[nodiscard]] const Cells& counts() const { return counts_; }
    [[nodiscard]] const Totals& totals() const { return totals_; }
    [[nodiscard]] const SampleOptions& options() const { return options_; }
    [[nodiscard]] const std::string& depth_source() const { return depth_source_; }
    [[nodiscard]] std::string fingerprint() const {
        return workflow::fingerprint(counts_, totals_.cell_hash, options_.covariates);
    }

    /// The positions of the cells that a sample keeps.
    [[nodiscard]] Indices kept_cells() const { return select_counted_cells(totals_, options_); }

    /// Where those stand in the file or object.
    [[nodiscard]] Indices kept_cells_in_file() const {
        return input_.positions_in_file(gather(members_, kept_cells()));
    }

    /// Of the kept cells.
    [[nodiscard]] Labels labels(const std::string& file_or_column) const {
        return input_.labels(file_or_column, gather(members_, kept_cells()));
    }

    /// The same from a column, whatever files there are.
    [[nodiscard]] Labels column_labels(const std::string& heading) const {
        return encode_labels(gather(input_.column(heading).values, gather(members_, kept_cells())));
    }

    /// Increasing positions. `requested` is from `GeneChoice::options`; `common_to` narrows them.
    [[nodiscard]] Indices choose(const SampleOptions& requested, const Priors& common_to,
                                 const Context& context) const {
        return input_.about([&] {
            const Indices genes = choose_genes(counts_.genes(), totals_, requested, context);
            return gather(genes, common_to.common_genes(counts_.genes().subset(genes)));
        });
    }

    [[nodiscard]] Sample sample(const Indices& genes, const Context& context) const {
        return input_.about(
            [&] { return make_sample(counts_, totals_, genes, options_, context); });
    }

    /// Gives a result the counts of a sample of these genes.
    void attach_counts(Result& result, const Indices& genes) const {
        input_.attach(result, genes, gather(members_, kept_cells()));
    }

    /// Lists what the reader left out, and the genes that are not `kept`.
    void list_dropped_genes(Result& result, const Indices& kept, const std::string& reason) const {
        auto& dropped = result.dropped;
        dropped.insert(dropped.end(), input_.dropped.begin(), input_.dropped.end());
        for (Index g = 0; g < counts_.gene_count(); ++g) {
            if (std::binary_search(kept.begin(), kept.end(), g)) continue;
            dropped.push_back(
                {"gene", counts_.genes()[g], totals_.gene_sum[g] > 0 ? reason : "no counts"});
        }
    }

    /// The same, and the cells that a sample does not keep.
    void list_dropped(Result& result, const Indices& kept, const std::string& reason) const {
        list_dropped_genes(result, kept, reason);
        std::vector<std::string> reasons(counts_.cell_count(), "no counts");
        for (const Index c : kept_cells()) reasons[c].clear();
        for (const ExcludedCell& cell : excluded_) reasons[cell.index] = cell.reason;
        for (Index c = 0; c < counts_.cell_count(); ++c) {
            if (!reasons[c].empty())
                result.dropped.push_back({"cell", counts_.cells()[c], reasons[c]});
        }
    }

private:
    Sampler(const Sampler& full, const Indices& cells, const Context& context)
        : input_{full.input_.name,         full.input_.counts,      {},
                 full.input_.column_names, full.input_.read_column, full.input_.file,
                 full.input_.rows},
          counts_(full.regrouped_ ? full.regrouped_->group(cells)
                                  : select_cells(full.counts_, cells)),
          members_(gather(full.members_, cells)),
          options_(full.options_.of_cells(cells)),
          totals_(count_totals(counts_, context)),
          depth_source_(full.depth_source_) {
        if (full.all_genes_) options_.all_genes = full.all_genes_->group(cells);
    }

    void reject_normalized_values(bool offers_values) const {
        try {
            require_plausible_counts(totals_);
        } catch (const InputError& error) {
            if (offers_values) throw_input_error(input_.name, error.what());
            throw_input_error(
                input_.name,
                "holds normalised values, and this job needs raw counts (in an .h5ad, ",
                setting("layer", "counts"), " or raw); only correlate with ", setting("values"),
                ", and the jobs that read its result, take others");
        }
    }

    OpenedCounts input_;
    Cells counts_;
    /// The positions of `counts_`'s cells in the input.
    Indices members_;
    SampleOptions options_;
    std::vector<ExcludedCell> excluded_;
    Totals totals_;
    std::string depth_source_;
    std::optional<RegroupedCells> regrouped_;
    std::optional<RegroupedCells> all_genes_;
};

}  // namespace scena::inline SCENA_ABI::workflow
