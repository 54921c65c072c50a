#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "scena/analysis/module_scores.hpp"
#include "scena/workflow/inputs/sampler.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// Sets of weighted genes, with all that is needed to score any cell alike.
struct FrozenModules {
    /// Includes the estimate's genes that are in no module.
    GeneIndex genes;
    std::vector<std::string> names = {};
    /// Indices into `genes`, the lead genes first.
    std::vector<std::vector<WeightedGene>> members = {};
    /// Empty until `freeze` is called, unless the modules were stored with scales.
    std::optional<GeneScales> scales = {};
    /// For each module, its members whose main module is another; empty for sets that are scored
    /// independently of each other.
    std::vector<std::vector<WeightedGene>> shared_members = {};

    /// `members` followed by `shared_members`.
    [[nodiscard]] std::vector<std::vector<WeightedGene>> list_all_members() const {
        auto all = members;
        for (std::size_t m = 0; m < shared_members.size(); ++m)
            all[m].insert(all[m].end(), shared_members[m].begin(), shared_members[m].end());
        return all;
    }

    /// Scales each module's weights to unit length: independent genes then give unit variance.
    void normalize_weights() {
        const auto all = list_all_members();
        for (std::size_t m = 0; m < all.size(); ++m) {
            const double length = std::sqrt(
                sum_of(std::ssize(all[m]), [&](Index i) { return squared(all[m][i].weight); }));
            for (WeightedGene& member : members[m]) member.weight /= length;
            if (shared_members.empty()) continue;
            for (WeightedGene& member : shared_members[m]) member.weight /= length;
        }
    }
};

/// Some cells, with the genes of some modules.
struct ModuleCells {
    Sample sample;
    /// For each gene of the modules, its index in the sample, or `absent`.
    Indices sample_indices;
    /// True if the cells' totals also cover genes that the counts lack.
    bool has_full_totals;
};

/// With `keep_all_genes`, the sample also has the genes that `modules` lack.
[[nodiscard]] inline ModuleCells module_cells(const FrozenModules& modules, const Sampler& sampler,
                                              const Context& context, bool keep_all_genes = false) {
    Indices sample_indices = sampler.input().about([&] {
        return match_genes(modules.genes, sampler.counts().genes(), "the counts", context);
    });
    Indices present = keep_all_genes ? all_indices(sampler.counts().gene_count()) : sample_indices;
    std::erase(present, absent);
    std::ranges::sort(present);
    present.erase(std::unique(present.begin(), present.end()), present.end());
    for (Index& index : sample_indices) {
        if (index != absent) index = std::ranges::lower_bound(present, index) - present.begin();
    }
    return {sampler.sample(present, context), std::move(sample_indices),
            sampler.options().sizes.size() > 0 || sampler.options().all_genes.has_value()};
}

/// Takes the centres and scales from these cells.
inline void freeze(FrozenModules& modules, const ModuleCells& cells) {
    const GeneScales own = fit_gene_scales(cells.sample);
    const auto of_modules = [&](const VectorD& values) {
        return tabulate<double>(modules.genes.size(), [&](Index g) {
            return cells.sample_indices[g] == absent ? 0 : values[cells.sample_indices[g]];
        });
    };
    modules.scales = GeneScales{of_modules(own.centre), of_modules(own.scale), own.depth};
}

/// Cells x modules. Notes the modules that lack many of their genes.
[[nodiscard]] inline Matrix frozen_scores(const FrozenModules& modules, const ModuleCells& cells,
                                          const Context& context) {
    GeneScales scales{VectorD::Zero(cells.sample.gene_count()),
                      VectorD::Zero(cells.sample.gene_count()), modules.scales->depth};
    for (Index g = 0; g < modules.genes.size(); ++g) {
        if (cells.sample_indices[g] == absent) {
            // The totals lack this gene too, which would inflate the share of every other.
            if (!cells.has_full_totals) scales.depth -= modules.scales->centre[g];
            continue;
        }
        scales.centre[cells.sample_indices[g]] = modules.scales->centre[g];
        scales.scale[cells.sample_indices[g]] = modules.scales->scale[g];
    }
    scales.depth = std::max(scales.depth, 1e-3 * modules.scales->depth);
    auto members = modules.list_all_members();
    std::vector<std::string> incomplete;
    for (std::size_t m = 0; m < members.size(); ++m) {
        for (WeightedGene& member : members[m]) member.gene = cells.sample_indices[member.gene];
        if (2 * std::ranges::count(members[m], absent, &WeightedGene::gene) >
            std::ssize(members[m]))
            incomplete.push_back(modules.names[m]);
    }
    if (!incomplete.empty())
        context.note("the counts lack most genes of ", incomplete.size(),
                     " modules: ", format_name_list(incomplete));
    Matrix scores = score_cells(cells.sample, scales, members);
    if (!modules.shared_members.empty())
        fit_scores_jointly(scores, members, cells.sample.gene_count(), context);
    return scores;
}

/// The names of the module's first eight genes, separated by spaces.
[[nodiscard]] inline std::string lead_genes(const FrozenModules& modules, std::size_t module) {
    constexpr std::size_t leads = 8;
    std::string text;
    for (std::size_t i = 0; i < std::min(leads, modules.members[module].size()); ++i)
        text += (i == 0 ? "" : " ") + modules.genes[modules.members[module][i].gene];
    return text;
}

/// A module's preservation is tested on this many of its genes, whose correlations are saved.
inline constexpr Index preserved_genes = 50;

}  // namespace scena::inline SCENA_ABI::workflow
