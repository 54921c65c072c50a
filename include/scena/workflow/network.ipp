#include <utility>

#include "scena/analysis/anova.hpp"
#include "scena/projections/nearest.hpp"
#include "scena/workflow/inputs/estimate_counts.hpp"
#include "scena/workflow/inputs/listed_edges.hpp"
#include "scena/workflow/network.hpp"
#include "scena/workflow/outputs/enrichment_table.hpp"
#include "scena/workflow/outputs/group_parts.hpp"
#include "scena/workflow/outputs/network_result.hpp"
#include "scena/workflow/pages/network_page.hpp"

namespace scena::inline SCENA_ABI::workflow {

namespace detail {

/// Returns false if `matrix` is already semidefinite, or is not a correlation matrix.
inline bool project_if_indefinite(Matrix& matrix, const Context& context) {
    if (!matrix.diagonal().isOnes(1e-3F)) return false;
    const ProjectionReport report = NearestCorrelation{}.project(matrix, context);
    if (report.distance < 1e-2) return false;
    context.note(
        "the estimate has negative eigenvalues; took the nearest correlation matrix, at a distance "
        "of ",
        report.distance);
    return true;
}

/// A penalty makes up for small negative eigenvalues; EBIC's likelihood cannot.
[[nodiscard]] inline GeneNetwork solve_network(GeneMatrix& correlation,
                                               const NetworkSettings& settings,
                                               const std::optional<SupportedEdges>& supported,
                                               const Context& context) {
    const auto infer = [&](const auto& rule) {
        if (settings.communities == "louvain")
            return infer_network(correlation, Glasso{rule}, Louvain{}, context);
        return infer_network(correlation, Glasso{rule}, EdgeBetweenness{}, context);
    };
    if (!settings.lambda && !settings.edges) {
        project_if_indefinite(correlation.values, context);
        return supported ? infer(*supported) : infer(settings.ebic);
    }
    try {
        return settings.lambda ? infer(FixedPenalty{*settings.lambda})
                               : infer(EdgeCount{*settings.edges});
    } catch (const NoSolution&) {
        if (!project_if_indefinite(correlation.values, context)) throw;
    }
    return solve_network(correlation, settings, supported, context);
}

/// The listed edges between the `kept` ones of the estimate's `genes`.
[[nodiscard]] inline SupportedEdges supported_edges(EdgeList list, const GeneIndex& genes,
                                                    const GeneIndex& kept) {
    std::ranges::stable_sort(list.edges, std::greater<>{}, &TestedEdge::score);
    const Indices kept_indices = genes.positions_in(kept);
    SupportedEdges rule;
    for (const TestedEdge& edge : list.edges) {
        if (kept_indices[edge.a] != absent && kept_indices[edge.b] != absent)
            rule.pairs.push_back(
                {kept_indices[edge.a], kept_indices[edge.b], std::abs(edge.correlation / edge.z)});
    }
    return rule;
}

/// How many of an estimate's genes to keep at most.
[[nodiscard]] inline Index network_size(const NetworkSettings& settings, Index genes) {
    const bool bare = settings.estimate.result == nullptr &&
                      !std::filesystem::is_directory(settings.estimate.path);
    return settings.top.value_or(bare ? genes : NetworkSettings::usual_top);
}

/// What the genes are ranked by, and each one's value.
[[nodiscard]] inline std::pair<std::string, VectorD> rank_genes(
    EarlierEstimate& estimate, const NetworkSettings& settings,
    const std::optional<EdgeList>& tested, Run& run) {
    const Context& context = run.context();
    if (tested && settings.labels.empty()) {
        VectorD best = VectorD::Zero(estimate.correlation.genes.size());
        for (const TestedEdge& edge : tested->edges) {
            for (const Index g : {edge.a, edge.b}) best[g] = std::max<double>(best[g], edge.score);
        }
        return {"the score of their best edge", best};
    }
    if (settings.labels.empty() && settings.counts.empty()) {
        if (estimate.variance) return {"variance", *estimate.variance};
        return {"summed squared correlation",
                estimate.correlation.values.colwise().squaredNorm().cast<double>()};
    }
    const auto sampler = counts_for(estimate, settings.counts, context);
    if (!sampler) {
        throw SettingError(setting("labels"),
                           " needs the counts that the estimate was made from; pass them as ",
                           setting("counts"));
    }
    const Indices genes = align_estimate(estimate.correlation, *sampler, context);
    run.count_memory_held();
    run.expect_memory(
        glasso_bytes(std::min(std::ssize(genes), network_size(settings, std::ssize(genes)))));
    const LogExpression expression(sampler->sample(genes, context));
    if (settings.labels.empty()) return {"variance", expression.variance()};
    const Anova tests = anova(expression, sampler->labels(settings.labels).codes);
    TableBuilder<Text, float, double> table({"gene", "F", "p"});
    for (const Index g : order_decreasing(tests.statistic))
        table.row(estimate.correlation.genes[g], static_cast<float>(tests.statistic[g]),
                  tests.p_value(g));
    run.result.tables["anova"] = table.finish();
    return {"ANOVA", tests.statistic};
}

inline void keep_top_genes(EarlierEstimate& estimate, const NetworkSettings& settings,
                           const std::optional<EdgeList>& tested, Run& run) {
    GeneMatrix& matrix = estimate.correlation;
    const Index top = network_size(settings, matrix.genes.size());
    if (top >= matrix.genes.size() && settings.labels.empty()) return;
    const auto [criterion, values] = rank_genes(estimate, settings, tested, run);
    if (top >= matrix.genes.size()) return;
    run.context().note("kept the top ", top, " of ", matrix.genes.size(), " genes by ", criterion);
    run.result.summary["ranked_by"] = criterion;
    run.reserve_memory(
        std::max(bytes_of(matrix.genes.size(), matrix.genes.size()) + bytes_of(top, top),
                 glasso_bytes(top)),
        concat("the network of ", top, " genes"), "keep fewer genes", matrix.values);
    GeneMatrix kept = select_genes(matrix, largest_positions(values, top));
    run.result.drop_missing("gene", matrix.genes.names(), kept.genes.names(),
                            concat("not in the top ", top, " by ", criterion));
    matrix = std::move(kept);
}

}  // namespace detail

SCENA_DEFINED Result network(NetworkSettings settings, const Context& context) {
    Run run("network", settings, context);
    if (const auto groups = settings.estimate.list_groups(); !groups.empty()) {
        TableBuilder<Text, Index> overview({"group", "size"});
        std::vector<Page::Row> rows;
        const GroupLinks links = run_on_groups(
            run, settings, groups, &network, [&](const std::string& group, const Result& part) {
                const Index edge_count = part.tables.at("edges").rows();
                overview.row(group, edge_count);
                rows.push_back({group, format_number(edge_count)});
            });
        run.result.tables["overview"] = overview.finish();
        Page page("Gene networks by group");
        page.verdict(
            "Each of the " + counted(std::ssize(groups), "group") + " has its own network.", "",
            Page::Tone::neutral);
        page.navigation(links).table("Groups", {"group", "edges"}, rows);
        run.result.page = finish_page(page, run);
        return run.finish();
    }
    const Index size = settings.estimate.rough_size();
    run.expect_memory(glasso_bytes(std::min(size, detail::network_size(settings, size))));
    EarlierEstimate estimate(settings.estimate, run.context());
    const bool one_penalty = settings.lambda || settings.edges;
    const bool is_ebic_requested =
        settings.by_ebic || settings.ebic.gamma != Ebic{}.gamma || settings.ebic.cells > 0;
    const GeneIndex genes = estimate.correlation.genes;
    auto tested = one_penalty || is_ebic_requested
                      ? std::nullopt
                      : listed_edges(settings.estimate, genes, run.context());
    if (tested) {
        std::erase_if(tested->edges,
                      [](const TestedEdge& edge) { return edge.flag != PairFlag::none; });
    }
    const bool by_ebic = !one_penalty && !tested;
    if (settings.ebic.cells == 0) settings.ebic.cells = estimate.summary.value("cells", Index{0});
    if (by_ebic && settings.ebic.cells == 0) {
        throw SettingError("EBIC needs the number of cells behind ", settings.estimate.name(),
                           "; pass ", setting("sample_size"), ", or ", setting("lambda"), " or ",
                           setting("edges"));
    }
    const auto sets = settings.pathways.load(run.context());
    detail::keep_top_genes(estimate, settings, tested, run);
    run.count_memory_held(estimate.correlation.values);

    std::optional<SupportedEdges> supported;
    if (tested) supported = detail::supported_edges(*tested, genes, estimate.correlation.genes);
    GeneNetwork found =
        detail::solve_network(estimate.correlation, settings, supported, run.context());
    if (found.fit.edges == 0) {
        run.context().note(
            tested ? "the network is empty: the counts support no link between these genes"
                   : "the network is empty; " + setting("edges") + " asks for a number of links");
    }
    found.enriched = add_enrichment(run, "community", found.graph.genes,
                                    found.communities.membership, sets, estimate, genes);
    Json& summary = run.result.summary;
    summary.update({{"input", settings.estimate.name()},
                    {"chosen_by", tested            ? "support"
                                  : by_ebic         ? "ebic"
                                  : settings.lambda ? "lambda"
                                                    : "edges"},
                    {"community_method", settings.communities}});
    describe_network(run, found);
    if (by_ebic) {
        for (const GlassoStep& step : found.fit.search)
            summary["path"].push_back(
                {{"lambda", step.penalty}, {"edges", step.edges}, {"ebic", step.score}});
    }
    if (settings.edges && found.fit.edges != *settings.edges)
        run.context().note("no penalty gives ", *settings.edges, " edges; this is the nearest");
    run.result.page =
        network_page(run, {settings.estimate.name(), tested.has_value(), by_ebic, sets.has_value()},
                     estimate.summary, found);
    add_graph(run.result, std::move(found), estimate.correlation.values);
    return run.finish();
}

}  // namespace scena::inline SCENA_ABI::workflow
