#include <iomanip>
#include <utility>

#include "scena/analysis/anova.hpp"
#include "scena/analysis/cluster_cells.hpp"
#include "scena/analysis/markers.hpp"
#include "scena/analysis/rand_index.hpp"
#include "scena/pipeline/named_pipeline.hpp"
#include "scena/workflow/cluster.hpp"
#include "scena/workflow/inputs/estimate_counts.hpp"
#include "scena/workflow/outputs/correlation_result.hpp"
#include "scena/workflow/pages/cluster_page.hpp"

namespace scena::inline SCENA_ABI::workflow {

namespace detail {

[[nodiscard]] inline ClusterOptions cluster_options(const ClusterSettings& settings) {
    ClusterOptions options = settings.recipe == "paper" ? paper_clustering() : ClusterOptions{};
    if (settings.components || settings.variance) options.pca.variance_share = settings.variance;
    options.pca.components = settings.components.value_or(options.pca.components);
    options.points.resolution = settings.resolution;
    return options;
}

[[nodiscard]] inline Indices genes_to_cluster_on(const Sampler& sampler, const GeneChoice& choice,
                                                 const Context& context) {
    Indices counted = sampler.choose(choice.options(), {}, context);
    const Index requested = ClusterOptions{}.pca.variable_genes;
    if (std::ssize(counted) <= requested) return counted;
    return gather(
        counted, select_variable_genes(LogExpression(sampler.sample(counted, context)), requested));
}

/// The peak of the estimate, unless there is one, and of the clustering.
[[nodiscard]] inline double cluster_bytes(const ClusterSettings& settings, Index genes, Index cells,
                                          const Context& context) {
    const double clustering =
        clustering_bytes(genes, cells, settings.clusters, cluster_options(settings), context);
    // The margins, the design and the table of clusters.
    const double beside = bytes_of<char>(cells, 160);
    if (!settings.correlation.empty()) return clustering + beside;
    return std::max(clustering + beside,
                    default_pipeline().peak_bytes(genes, cells, {.threads = 1}));
}

inline void add_cell_clusters(Result& result, const Sample& sample,
                              const ClusterResult& clustering) {
    const CellClusters& found = clustering.found;
    const Index clusters = std::ranges::max(found.clusters) + 1;
    const PrincipalComponents& components = found.components;
    result.matrices["scores"] = {components.scores, "obsm/X_pca"};
    result.matrices["loadings"] = {components.loadings, "varm/PCs"};
    result.names["genes"] = sample.genes().names();
    result.cell_columns.push_back(
        decode_labels("cluster", {numbered_names("", clusters), found.clusters}));
    Indices sizes(clusters, 0);
    Indices numbers = found.clusters;
    for (Index& number : numbers) ++sizes[number++];
    result.tables["clusters"] = {
        {{"cell", Labels{sample.cells().cells(), all_indices(sample.cell_count())}},
         {"cluster", numbers}}};
    const auto add_level = [&](const std::string& name, Indices level) {
        if (level.empty()) return;
        result.summary[name + "_clusters"] = std::ranges::max(level) + 1;
        for (Index& number : level) ++number;
        result.tables["clusters"].columns.push_back({name, std::move(level)});
    };
    add_level("coarse", found.coarse);
    add_level("fine", found.fine);
    TableBuilder<Index, Text, float, float, float> markers(
        {"cluster", "gene", "effect", "detected_inside", "detected_outside"});
    for (const Marker& marker : clustering.markers)
        markers.row(marker.cluster + 1, sample.genes()[marker.gene], marker.effect,
                    marker.detected_inside, marker.detected_outside);
    result.tables["markers"] = markers.finish();
    result.summary.update({{"genes", sample.gene_count()},
                           {"cells", sample.cell_count()},
                           {"components", components.shares.size()},
                           {"variance_explained", components.shares.sum()},
                           {"clusters", clusters},
                           {"sizes", sizes}});
}

}  // namespace detail

SCENA_DEFINED Result cluster(ClusterSettings settings, const Context& context) {
    Run run("cluster", settings, context);
    if (settings.recipe == "paper" && settings.clusters == 0)
        throw SettingError("the paper's recipe needs ", setting("clusters"));
    const GeneChoice& choice = settings.genes;
    if (!settings.correlation.empty() &&
        (choice.text != "all" || !choice.exclude.empty() || !choice.include.empty()))
        throw SettingError("with ", setting("correlation"),
                           " the genes are the estimate's; choose them in correlate");
    Result& result = run.result;
    const Index max_genes = settings.correlation.empty() ? ClusterOptions{}.pca.variable_genes
                                                         : settings.correlation.rough_size();
    // The cells are not counted yet, unless by the estimate.
    const Path& directory = settings.correlation.path;
    const Json known = settings.correlation.result != nullptr ? settings.correlation.result->summary
                       : std::filesystem::is_directory(directory) ? read_summary(directory)
                                                                  : Json::object();
    run.expect_memory(detail::cluster_bytes(
        settings, max_genes, known.value("cells", PointClusterOptions{}.largest_tree), context));
    std::optional<EarlierEstimate> earlier;
    Json estimate = Json::object();
    if (!settings.correlation.empty()) {
        estimate = earlier.emplace(settings.correlation, run.context()).summary;
        settings.counts.recall(estimate, earlier->directory, earlier->origin);
    }
    CellSettings cells = CellSettings::recall(estimate);
    if (!settings.covariates.empty()) cells.covariates = settings.covariates;
    const Sampler sampler(open_input(settings.counts, run.context()), cells, run.context());
    if (settings.clusters != 0)
        require_clusters(settings.clusters, std::ssize(sampler.kept_cells()));
    const Labels labels = settings.labels.empty() ? Labels{} : sampler.labels(settings.labels);

    Fit fit;
    if (earlier) fit.correlation = std::move(earlier->correlation);
    const Cells& counts = sampler.counts();
    const Index size = std::min(max_genes, counts.gene_count());
    const double density = static_cast<double>(sampler.totals().nonzeros()) /
                           bytes_of<char>(counts.gene_count(), counts.cell_count());
    run.reserve_memory(detail::cluster_bytes(settings, size, counts.cell_count(), context) +
                           LogExpression::peak_bytes(counts, density, context),
                       concat("clustering ", counts.cell_count(), " cells on ", size, " genes"),
                       concat("raise ", setting("memory"), ", or pass a smaller estimate as ",
                              setting("correlation")),
                       fit.correlation.values);
    const Indices genes = earlier
                              ? align_estimate(fit.correlation, sampler, run.context())
                              : detail::genes_to_cluster_on(sampler, settings.genes, run.context());
    sampler.list_dropped(result, genes,
                         earlier ? "not in the estimate" : "not among the most variable");
    Sample sample = sampler.sample(genes, run.context());
    if (!earlier) {
        fit = default_pipeline().run(sample);
        estimate.update(describe_fit(sample, fit));
    }
    ClusterResult clustering{sampler.input().name,
                             settings.recipe == "paper",
                             cluster_cells(LogExpression(sample), fit.correlation.values,
                                           settings.clusters, detail::cluster_options(settings)),
                             {},
                             labels};
    const Indices& clusters = clustering.found.clusters;
    clustering.markers = find_markers(sample, clusters);

    result.summary.update({{"input", sampler.input().name}, {"recipe", settings.recipe}});
    detail::add_cell_clusters(result, sample, clustering);
    if (settings.clusters == 0)
        run.context().note(std::ranges::max(clusters) + 1, " clusters stand apart");
    sampler.attach_counts(result, genes);
    if (!settings.labels.empty()) {
        const double ari = adjusted_rand_index(clusters, labels.codes);
        clustering.rand_index = ari;
        result.summary["ari"] = ari;
        result.cell_columns.push_back(decode_labels("label", labels));
        run.context().note("adjusted Rand index against ", settings.labels, ": ",
                           std::setprecision(3), ari);
    }
    result.page = cluster_page(run, estimate, sample, clustering);
    return run.finish();
}

}  // namespace scena::inline SCENA_ABI::workflow
