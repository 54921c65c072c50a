#include <filesystem>
#include <numeric>

#include "scena/analysis/preservation.hpp"
#include "scena/estimators/blind.hpp"
#include "scena/io/read_gene_sets.hpp"
#include "scena/io/read_regulons.hpp"
#include "scena/workflow/inputs/cell_type_column.hpp"
#include "scena/workflow/pages/module_pages.hpp"
#include "scena/workflow/score.hpp"

namespace scena::inline SCENA_ABI::workflow {

namespace detail {

[[nodiscard]] inline FrozenModules modules_of_sets(const GeneSets& sets) {
    FrozenModules frozen{sets.genes};
    for (const GeneSet& set : sets.sets) {
        frozen.names.push_back(set.id);
        auto& members = frozen.members.emplace_back();
        set.require_valid_weights(sets.genes);
        for (std::size_t i = 0; i < set.members.size(); ++i) {
            const double weight = set.weights.empty() ? 1 : set.weights[i];
            if (weight != 0) members.push_back({set.members[i], weight});
        }
    }
    frozen.normalize_weights();
    return frozen;
}

/// Fills in `frozen.shared_members`, and replaces the weights by the loadings of `table`.
SCENA_DECLARED inline void read_memberships(FrozenModules& frozen, const Table& table,
                                            const std::string& name) {
    frozen.shared_members.resize(frozen.members.size());
    for (Index row = 0; row < table.rows(); ++row) {
        const Index gene = frozen.genes.find(table["gene"].text(row));
        const double number = table["module"].number(row);
        const double loading = table["loading"].number(row);
        if (gene == absent ||
            !(number >= 1 && number <= static_cast<double>(frozen.members.size())) ||
            !std::isfinite(loading))
            throw_input_error(name, "row ", row + 1,
                              " of the memberships must have a gene and a module of the table of "
                              "modules, and a finite loading; run modules again");
        const auto m = static_cast<std::size_t>(number) - 1;
        const auto member = std::ranges::find(frozen.members[m], gene, &WeightedGene::gene);
        if (member == frozen.members[m].end()) {
            frozen.shared_members[m].push_back({gene, loading});
        } else {
            member->weight = loading;
        }
    }
}

[[nodiscard]] inline FrozenModules modules_of_result(const Result& found, const std::string& name) {
    if (found.summary.contains("groups"))
        throw_input_error(name, "holds one result for each group; pass that of one group");
    if (!found.tables.contains("modules"))
        throw_input_error(name, "holds no modules; pass a result of modules, or a GMT file");
    const Table& table = found.tables.at("modules");
    const Index genes = table.rows();
    const auto numbers = [&](const char* heading) {
        const TableColumn& column = table[heading];
        return tabulate<double>(genes, [&](Index g) { return column.number(g); });
    };
    FrozenModules frozen;
    for (Index g = 0; g < genes; ++g) frozen.genes.add(table["gene"].text(g));
    const VectorD module = numbers("module");
    if (frozen.genes.size() != genes ||
        !(module.array() >= 0 && module.array() <= static_cast<double>(genes)).all())
        throw_input_error(name, "must list each gene once, with a 'module' in [0, ", genes,
                          "]; run modules again");
    const VectorD weight = numbers("weight");
    frozen.members.resize(genes > 0 ? static_cast<std::size_t>(module.maxCoeff()) : 0);
    frozen.names = numbered_names("module", std::ssize(frozen.members));
    for (const Index g : order_decreasing(VectorD(-numbers("rank")))) {
        if (module[g] >= 1)
            frozen.members[static_cast<std::size_t>(module[g]) - 1].push_back({g, weight[g]});
    }
    if (found.tables.contains("memberships"))
        read_memberships(frozen, found.tables.at("memberships"), name);
    frozen.normalize_weights();
    if (found.summary.contains("score_depth"))
        frozen.scales = GeneScales{numbers("centre"), numbers("scale"),
                                   found.summary.value("score_depth", 1.0)};
    return frozen;
}

/// Up to 1,000 of the sample's variable genes, by decreasing number of cells that count them. With
/// `favor_detected` they are spaced evenly in the cumulative root of that number, so that the few
/// well-counted genes of a transcriptome are represented; otherwise in its rank.
[[nodiscard]] inline Indices select_background_genes(const Totals& totals, bool favor_detected) {
    constexpr double max_genes = 1000;
    Indices order = order_decreasing(totals.gene_detected);
    std::erase_if(order, [&](Index g) { return totals.gene_varies[g] == 0; });
    const VectorD weights = tabulate<double>(std::ssize(order), [&](Index i) {
        return favor_detected ? std::sqrt(totals.gene_detected[order[i]]) : 1;
    });
    if (static_cast<double>(order.size()) <= max_genes) return order;
    const double step = weights.sum() / max_genes;
    Indices genes;
    double cumulative = 0;
    for (Index i = 0; i < weights.size(); ++i) {
        cumulative += weights[i];
        if (cumulative >= step * (static_cast<double>(genes.size()) + 0.5))
            genes.push_back(order[i]);
    }
    return genes;
}

/// The genes of `background` that are not `members` and are counted about as often as one of the
/// `tested` members. Depth correlates well-counted genes more, so a gene set needs such a match.
[[nodiscard]] inline Indices match_background(Indices background, const Indices& members,
                                              const Indices& tested, const Totals& totals) {
    std::erase_if(background, [&](Index g) { return std::ranges::count(members, g) > 0; });
    const Index size = std::ssize(background);
    const Index window = std::min(std::max<Index>(60, 2 * std::ssize(tested)), size);
    std::vector<bool> is_matched(size);
    for (const Index gene : tested) {
        const Index rank =
            std::ranges::partition_point(
                background,
                [&](Index g) { return totals.gene_detected[g] > totals.gene_detected[gene]; }) -
            background.begin();
        std::fill_n(is_matched.begin() + std::clamp<Index>(rank - window / 2, 0, size - window),
                    window, true);
    }
    return gather(background, indices_where(size, [&](Index i) { return is_matched[i]; }));
}

/// `within` holds each gene's correlations with its module's lead genes, or is empty.
[[nodiscard]] inline std::vector<ModulePreservation> test_preservation(const FrozenModules& frozen,
                                                                       const Matrix& within,
                                                                       const ModuleCells& cells,
                                                                       bool are_gene_sets,
                                                                       const Context& context) {
    constexpr Index max_cells = 20'000;
    const Sample& sample = cells.sample;
    const Random random(context.seed, "preservation sample");
    const Indices background = select_background_genes(sample.totals(), are_gene_sets);
    const auto in_sample = [&](const WeightedGene& member) {
        return cells.sample_indices[member.gene];
    };
    // For each module, the indices of the members that are tested.
    std::vector<Indices> leads;
    Indices genes = background;
    for (const auto& members : frozen.members) {
        const Index known =
            within.size() > 0 ? std::min(std::ssize(members), within.cols()) : std::ssize(members);
        const Indices usable = indices_where(known, [&](Index i) {
            return in_sample(members[i]) != absent &&
                   sample.totals().gene_varies[in_sample(members[i])] > 0;
        });
        leads.push_back(
            gather(usable, sample_indices(std::ssize(usable), preserved_genes, random)));
        for (const Index i : leads.back()) genes.push_back(in_sample(members[i]));
    }
    std::ranges::sort(genes);
    genes.erase(std::unique(genes.begin(), genes.end()), genes.end());
    Sample used = sample.select({genes, sample_indices(sample.cell_count(), max_cells, random)});
    const Matrix correlation =
        genes.empty() ? Matrix() : to_full_matrix(Blind::fit(used).front(), used);
    const auto to_rows = [&](Indices some) {
        for (Index& gene : some) gene = std::ranges::lower_bound(genes, gene) - genes.begin();
        return some;
    };

    std::vector<ModulePreservation> preservation;
    for (std::size_t m = 0; m < leads.size(); ++m) {
        const auto& members = frozen.members[m];
        Indices present(members.size());
        std::ranges::transform(members, present.begin(), in_sample);
        const Indices tested = gather(present, leads[m]);
        std::erase(present, absent);
        Indices stored;
        for (const Index i : leads[m]) stored.push_back(members[i].gene);
        const Vector signs = tabulate(are_gene_sets ? std::ssize(tested) : 0, [&](Index i) {
            return std::copysign(1.0, members[leads[m][i]].weight);
        });
        preservation.push_back(
            {std::ssize(present),
             module_preservation(
                 correlation, to_rows(tested),
                 to_rows(are_gene_sets
                             ? match_background(background, present, tested, sample.totals())
                             : background),
                 within.size() > 0 ? Matrix(within(stored, leads[m])) : Matrix(), context, signs)});
    }
    return preservation;
}

}  // namespace detail

SCENA_DEFINED Result score(ScoreSettings settings, const Context& context) {
    Run run("score", settings, context);
    Result loaded;
    if (settings.result == nullptr && !settings.sets) {
        if (std::filesystem::is_directory(settings.modules)) {
            loaded = load(settings.modules, run.context());
        } else {
            settings.sets = is_regulon_table(settings.modules) ? read_regulons(settings.modules)
                                                               : read_gene_sets(settings.modules);
        }
    }
    const Result& found = settings.result != nullptr ? *settings.result : loaded;
    const std::string name = settings.modules.empty() ? "the modules" : settings.modules.string();
    FrozenModules frozen = settings.sets ? detail::modules_of_sets(*settings.sets)
                                         : detail::modules_of_result(found, name);
    const Matrix within = found.matrices.contains("within") ? found.matrix("within") : Matrix();
    if (within.size() > 0 && within.rows() != frozen.genes.size())
        throw_input_error(name,
                          "has correlations of other genes than its table; make the result again");

    const Sampler sampler(open_input(settings.counts, run.context()),
                          CellSettings::recall(found.summary).for_other_cells(), run.context(),
                          false, CellScreening::all_cells);
    sampler.list_dropped(run.result, all_indices(sampler.counts().gene_count()), {});
    run.count_memory_held();
    const ModuleCells cells =
        module_cells(frozen, sampler, run.context(), settings.sets.has_value());
    const bool has_stored_scales = frozen.scales.has_value();
    run.result.summary.update({{"input", sampler.input().name},
                               {"modules_from", name},
                               {"modules", frozen.members.size()},
                               {"frozen", has_stored_scales}});
    if (!has_stored_scales) {
        run.context().note(name,
                           " came with no centres and scales, so those of these cells are used: "
                           "compare scores only within this run");
        freeze(frozen, cells);
    }
    const CellScores scores = summarize_scores(frozen_scores(frozen, cells, run.context()), sampler,
                                               labels_or_cell_types(settings.labels, sampler));
    const auto preservation =
        detail::test_preservation(frozen, within, cells, settings.sets.has_value(), run.context());
    add_score_tables(run.result, frozen, scores, sampler);
    run.result.tables["preservation"] = make_preservation_table(frozen, preservation);
    run.result.page = score_page(run, {sampler.input().name, name, has_stored_scales}, frozen,
                                 settings.sets, scores, preservation);
    return run.finish();
}

}  // namespace scena::inline SCENA_ABI::workflow
