#include "scena/analysis/rand_index.hpp"
#include "scena/io/write_counts.hpp"
#include "scena/linalg/metrics.hpp"
#include "scena/pipeline/methods.hpp"
#include "scena/simulate/simulation.hpp"
#include "scena/workflow/demo.hpp"
#include "scena/workflow/inputs/page_modules.hpp"
#include "scena/workflow/outputs/correlation_result.hpp"
#include "scena/workflow/pages/cluster_page.hpp"
#include "scena/workflow/pages/correlate_page.hpp"
#include "scena/workflow/pages/network_page.hpp"

namespace scena::inline SCENA_ABI::workflow {

SCENA_DEFINED DemoResult demo(DemoSettings settings, const Context& context) {
    Run run("demo", settings, context);
    Result& result = run.result;
    const SimulationOptions options{.genes = 800,
                                    .cells = 3000,
                                    .density = 0.35,
                                    .modules = 10,
                                    .module_share = 0.35,
                                    .between_types = 0.8};
    const Simulation simulation(options, run.context());
    const Cells counts = collect(simulation, run.context());
    result.counts = counts;
    result.files["counts.csv"] = [counts](const Path& path) { write_counts(counts, path); };

    Sample sample = prepare_sample(counts, {.genes = counts.genes().names()}, run.context());
    CorrelationResult estimate{correlate_and_test(sample)};
    const TestedFit& fit = estimate.fit;
    estimate.verdict = choose_verdict(fit);
    const Matrix plain = named_pipeline("pearson").run(sample).correlation.values;
    const EdgeList& edges = fit.edges;
    const CellClusters clusters =
        cluster_cells(LogExpression(sample), fit.correlation.values, options.cell_types);
    GeneNetwork graph = infer_network(fit.correlation, Glasso{EdgeCount{2 * options.genes}},
                                      Louvain{}, run.context());
    graph.enriched = enrichment(counts.genes(), graph.communities.membership, simulation.modules());

    const Matrix truth = simulation.true_correlation(run.context());
    const Labels types = encode_labels(simulation.cell_types());
    const double error = mean_squared_error(fit.correlation.values, truth);
    const double pearson_error = mean_squared_error(plain, truth);
    const double ari = adjusted_rand_index(clusters.clusters, types.codes);
    const auto false_edges =
        std::count_if(edges.edges.begin(), edges.edges.end(),
                      [&](const TestedEdge& edge) { return truth(edge.a, edge.b) == 0; });
    add_correlation(result, fit.correlation, edge_table(fit.correlation.genes, edges));
    result.matrices["truth"] = {truth, "varp/truth"};
    result.summary.update({{"method", "scena"},
                           {"input", (settings.output.out / "counts.csv").string()},
                           {"normalize", "depth"}});
    result.summary.update(describe_result(sample, estimate));
    result.summary["truth"] = {
        {"mse", error}, {"pearson_mse", pearson_error}, {"false_edges", false_edges}, {"ari", ari}};

    note_result(estimate, run.context());
    Page page("scena on simulated counts");
    page.paragraph(concat("Counts of ", options.genes, " genes in ", format_number(options.cells),
                          " cells of ", options.cell_types, " types were simulated, with ",
                          options.modules,
                          " modules of co-expressed genes. The correlations were estimated, "
                          "each pair was tested, "
                          "the cells were clustered and a network was inferred, all without a "
                          "look at the truth."));
    add_estimate_verdict(page, estimate.verdict);
    page.facts(
        {{format_number(error), "mean squared error against the truth"},
         {format_number(pearson_error), "the same for Pearson's correlation"},
         {format_number(edges.significant), concat("edges, of which ", false_edges, " are false")},
         {format_number(ari), "adjusted Rand index of the clusters"}});
    add_correlations(page, run, fit.correlation, edges,
                     find_page_modules(fit.correlation, edges, run.context()));
    add_clusters(page, {"counts.csv", false, clusters, {}, types}, counts.genes());
    add_network(page, run, graph);
    add_data_quality(page, sample.totals());
    result.page = finish_page(page, run);
    return {run.finish(),
            {error, pearson_error, edges.significant, false_edges, ari},
            settings.output.out / "report.html"};
}

}  // namespace scena::inline SCENA_ABI::workflow
