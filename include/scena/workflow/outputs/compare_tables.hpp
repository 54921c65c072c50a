#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "scena/compare/results.hpp"
#include "scena/core/statistics.hpp"
#include "scena/workflow/result.hpp"

/// A comparison as the tables of a result. Each has all contrasts, told apart by `condition`.

namespace scena::inline SCENA_ABI::workflow {

[[nodiscard]] inline std::string module_name(Index module) {
    return concat("module", module + 1);
}

/// Such as "stim against ctrl".
[[nodiscard]] inline std::string contrast_name(const Contrast& contrast) {
    return concat(contrast.condition, " against ", contrast.reference);
}

[[nodiscard]] inline std::string pair_name(const PairChange& pair, const GeneIndex& genes) {
    return concat(genes[pair.a], " and ", genes[pair.b]);
}

/// The names of a module's first eight genes.
[[nodiscard]] inline std::string leading_names(const Indices& module, const GeneIndex& genes) {
    std::string names;
    for (Index g = 0; g < std::min<Index>(std::ssize(module), 8); ++g)
        names += (g > 0 ? ", " : "") + genes[module[g]];
    return names;
}

/// Both measures of the modules, by increasing p.
[[nodiscard]] inline std::vector<std::pair<std::string, const ModuleChange*>> module_changes(
    const ContrastResult& result) {
    std::vector<std::pair<std::string, const ModuleChange*>> changes;
    changes.reserve(2 * result.activity.size());
    for (const ModuleChange& change : result.activity) changes.emplace_back("activity", &change);
    for (const ModuleChange& change : result.coherence) changes.emplace_back("coherence", &change);
    sort_by_key(changes, [](const auto& each) { return each.second->p; });
    return changes;
}

[[nodiscard]] inline Table differences_table(const Comparison& comparison, const GeneIndex& genes) {
    TableBuilder<Text, Text, Text, float, float, float, float, float, double, double> rows(
        {"gene_a", "gene_b", "condition", "correlation_reference", "correlation_condition",
         "difference", "low", "high", "p", "fdr"});
    std::vector<float> slopes;
    for (const ContrastResult& result : comparison.contrasts) {
        for (const PairChange& pair : result.pairs) {
            rows.row(genes[pair.a], genes[pair.b], result.contrast.condition, pair.reference,
                     pair.condition, pair.difference(), pair.low, pair.high, pair.p, pair.fdr);
            if (result.contrast.span > 0)
                slopes.push_back(static_cast<float>(pair.difference() / result.contrast.span));
        }
    }
    Table table = rows.finish();
    if (comparison.contrasts.front().contrast.span > 0)
        table.columns.push_back({"slope", std::move(slopes)});
    return table;
}

inline void add_comparison(Result& into, const Comparison& comparison, const GeneIndex& genes) {
    TableBuilder<Text, Text, float, Index, double, double> rewired(
        {"gene", "condition", "rewiring", "changed_pairs", "p", "fdr"});
    TableBuilder<Text, Index> members({"gene", "module"});
    TableBuilder<Index, Text, Text, float, float, float, float, float, double, double, Index, Text,
                 Text>
        modules({"module", "measure", "condition", "in_reference", "in_condition", "difference",
                 "low", "high", "p", "fdr", "genes", "leading_genes", "kind"});
    TableBuilder<Text, Text, Text, Text, Text, float> values(
        {"condition", "measure", "of", "replicate", "replicate_condition", "value"});
    TableBuilder<Text, Text, Index, Text> samples({"replicate", "condition", "cells", "used"});
    for (Index m = 0; m < std::ssize(comparison.modules); ++m) {
        for (const Index g : comparison.modules[m]) members.row(genes[g], m + 1);
    }
    for (const ContrastResult& result : comparison.contrasts) {
        const Contrast& contrast = result.contrast;
        const auto add_values = [&](const Text& measure, const Text& of, const double* each) {
            for (const DonorSample& sample : contrast.samples) {
                values.row(contrast.condition, measure, of, sample.donor, sample.condition,
                           static_cast<float>(*each++));
            }
        };
        for (const GeneChange& gene : result.genes) {
            rewired.row(genes[gene.gene], contrast.condition, gene.rewiring, gene.changed_pairs,
                        gene.p, gene.fdr);
        }
        for (Index i = 0; i < result.pair_values.cols(); ++i)
            add_values("correlation", pair_name(result.pairs[i], genes), &result.pair_values(0, i));
        for (const auto& [measure, change] : module_changes(result)) {
            const Indices& module = comparison.modules[change->module];
            modules.row(change->module + 1, measure, contrast.condition, change->reference,
                        change->condition, change->difference(), change->low, change->high,
                        change->p, change->fdr, std::ssize(module), leading_names(module, genes),
                        change->is_response ? "response" : "correlated");
            add_values(measure, module_name(change->module), change->values.data());
        }
        for (const DonorSample& sample : contrast.samples) {
            // The reference's samples are in every contrast.
            if (&result == &comparison.contrasts.front() || sample.value > 0)
                samples.row(sample.donor, sample.condition, std::ssize(sample.cells), "yes");
        }
    }
    for (const DonorSample& sample : comparison.too_small)
        samples.row(sample.donor, sample.condition, std::ssize(sample.cells), "too small");
    into.names["genes"] = genes.names();
    into.tables["differences"] = differences_table(comparison, genes);
    into.tables["rewired_genes"] = rewired.finish();
    into.tables["modules"] = members.finish();
    into.tables["module_changes"] = modules.finish();
    into.tables["sample_values"] = values.finish();
    into.tables["samples"] = samples.finish();
    for (auto& [name, table] : into.tables) {
        for (TableColumn& column : table.columns)
            column.digits = column.name == "p" || column.name == "fdr" ? 6 : 0;
    }
}

/// The counts that summarize one contrast.
struct ContrastSummary {
    std::string condition;
    std::string reference;
    Index replicate_count;
    Index tested_pairs;
    Index changed_pairs;
    Index rewired_genes;
    Index changed_coherence;
    Index changed_activity;
    /// The leading genes of the significant response modules, or empty.
    std::string rising_genes = {};
    std::string falling_genes = {};
};

/// What the page of a comparison by groups shows of one group.
struct GroupSummary {
    std::string name;
    std::string directory;
    Index cell_count;
    std::vector<ContrastSummary> contrasts;
};

[[nodiscard]] inline ContrastSummary summarize_contrast(const ContrastResult& result,
                                                        const std::vector<Indices>& modules,
                                                        const GeneIndex& genes, double fdr) {
    const auto count_significant = [&](const auto& rows) {
        return std::ranges::count_if(rows, [&](const auto& row) { return row.fdr <= fdr; });
    };
    const Contrast& contrast = result.contrast;
    ContrastSummary summary{contrast.condition,
                            contrast.reference,
                            std::ssize(contrast.donors()),
                            result.tested_pairs,
                            result.changed_pairs,
                            count_significant(result.genes),
                            count_significant(result.coherence),
                            count_significant(result.activity)};
    for (const ModuleChange& change : result.activity) {
        if (!change.is_response || change.fdr > fdr) continue;
        (change.difference() > 0 ? summary.rising_genes : summary.falling_genes) =
            leading_names(modules[change.module], genes);
    }
    return summary;
}

[[nodiscard]] inline Json contrast_to_json(const ContrastResult& result,
                                           const ContrastSummary& summary) {
    return {{"condition", summary.condition},
            {"reference", summary.reference},
            {"samples", result.contrast.size()},
            {"replicates", summary.replicate_count},
            {"paired_replicates", result.contrast.paired_donors()},
            {"outlier_replicates", result.outlier_donors},
            {"degrees_of_freedom", result.degrees_of_freedom},
            {"tested_genes", result.genes.size()},
            {"tested_pairs", summary.tested_pairs},
            {"listed_pairs", result.pairs.size()},
            {"changed_pairs", summary.changed_pairs},
            {"rewired_genes", summary.rewired_genes},
            {"changed_coherence", summary.changed_coherence},
            {"changed_activity", summary.changed_activity}};
}

}  // namespace scena::inline SCENA_ABI::workflow
