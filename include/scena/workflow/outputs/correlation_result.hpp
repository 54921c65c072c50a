#pragma once

#include <algorithm>
#include <iomanip>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "scena/pipeline/correlate.hpp"
#include "scena/pipeline/verdict.hpp"
#include "scena/workflow/result.hpp"

namespace scena::inline SCENA_ABI::workflow {

[[nodiscard]] inline Table edge_table(const GeneIndex& genes, const EdgeList& list) {
    const auto column = [&]<class T>(T TestedEdge::* member) {
        std::vector<std::conditional_t<std::is_integral_v<T>, Index, T>> values(list.edges.size());
        std::ranges::transform(list.edges, values.begin(), member);
        return values;
    };
    constexpr int digits = 5;
    Table table;
    const auto add = [&](const char* name, auto values, int shown = 0) {
        table.columns.push_back({name, std::move(values), shown});
    };
    add("gene_a", Labels{genes.names(), column(&TestedEdge::a)});
    add("gene_b", Labels{genes.names(), column(&TestedEdge::b)});
    add("correlation", column(&TestedEdge::correlation));
    add("z", column(&TestedEdge::z));
    add("p", column(&TestedEdge::p), digits);
    add("fdr", column(&TestedEdge::fdr), digits);
    add("low", column(&TestedEdge::low));
    add("high", column(&TestedEdge::high));
    add("score", column(&TestedEdge::score));
    Indices flags(list.edges.size());
    for (std::size_t e = 0; e < flags.size(); ++e)
        flags[e] = static_cast<Index>(list.edges[e].flag);
    add("flag", Labels{list_pair_flag_names(), std::move(flags)});
    return table;
}

/// Which depth and which noise the model of the counts used, and why.
struct MeasurementFacts {
    std::string depth;
    std::string depth_reason;
    std::string noise_reason;
    bool is_amplified = false;
    double gain = 1;
    double noise_factor = 1;

    MeasurementFacts(const Sample& sample, const std::string& depth_source)
        : noise_reason(sample.measurement().noise_reason) {
        const Depth kind = sample.preprocessing().depth;
        depth = kind == Depth::robust ? "robust" : kind == Depth::total ? "total" : "column";
        depth_reason = kind == Depth::robust
                           ? "a sum in which variable genes weigh less, over " + depth_source
                       : kind == Depth::total ? "the sum over " + depth_source
                                              : depth_source;
        if (const auto& amplification = sample.measurement().amplification) {
            is_amplified = true;
            gain = amplification->gain;
            noise_factor = amplification->noise_factor;
        }
    }

    [[nodiscard]] const char* get_noise_name() const {
        return is_amplified ? "amplified" : "counting";
    }

    [[nodiscard]] std::string describe() const {
        return concat(
            "Each cell's sequencing depth was taken from ", depth_reason,
            ". The values were read as ",
            is_amplified ? "amplified, as reads without UMIs are" : "counts of molecules (UMIs)",
            ": ", noise_reason, '.');
    }

    [[nodiscard]] Json to_json() const {
        Json facts = {{"depth", depth},
                      {"depth_reason", depth_reason},
                      {"noise", get_noise_name()},
                      {"noise_reason", noise_reason}};
        if (is_amplified) facts.update({{"gain", gain}, {"noise_factor", noise_factor}});
        return facts;
    }
};

/// What a run's estimates have in common.
struct EstimateContext {
    std::string input;
    std::string method = "scena";
    bool normalizes_depth = true;
    std::vector<std::string> covariates = {};
    double fdr = EdgeOptions{}.fdr;
    /// The number of genes that each prior has, by its name.
    std::vector<std::pair<std::string, Index>> matched = {};
    /// With `group_by`: the column, and the name and the directory of each group.
    std::string group_by = {};
    std::vector<std::pair<std::string, std::string>> groups = {};
};

/// One estimate of all pairs, of all cells or of a group.
struct CorrelationResult {
    TestedFit fit;
    std::optional<MeasurementFacts> measurement = {};
    std::optional<Verdict> verdict = {};
    /// The genes of each module that the page shows, the lead genes first.
    std::vector<Indices> modules = {};
    std::optional<std::string> group = {};
};

/// The intervals are the default model's, so another method gets a verdict only if there is no
/// edge.
[[nodiscard]] inline std::optional<Verdict> choose_verdict(const TestedFit& fit) {
    const bool is_listed = !fit.edges.edges.empty();
    if (fit.edges.significant > 0 && (!is_listed || !fit.stack.held_out)) return std::nullopt;
    return grade_edges(fit.edges);
}

[[nodiscard]] inline Json describe_verdict(const Verdict& verdict) {
    return {{"grade", verdict.grade == Grade::good   ? "good"
                      : verdict.grade == Grade::fair ? "fair"
                                                     : "poor"},
            {"finding", verdict.finding},
            {"reason", verdict.reason}};
}

[[nodiscard]] inline Json describe_edges(const EdgeList& edges) {
    return {{"tested", edges.tested},
            {"significant", edges.significant},
            {"listed", edges.edges.size()}};
}

/// What the summary says of an estimate, but for its edges.
[[nodiscard]] inline Json describe_fit(const Sample& sample, const Fit& fit) {
    const StackWeights& stack = fit.stack;
    Json facts = {{"genes", sample.gene_count()},
                  {"cells", sample.cell_count()},
                  {"density", sample.density()},
                  {"median_depth", median(sample.totals().depth)},
                  {"weights", Json::object()},
                  {"intercept", stack.intercept},
                  {"link", stack.link == Link::fisher ? "fisher" : "identity"}};
    for (std::size_t m = 0; m < stack.names.size(); ++m)
        facts["weights"][stack.names[m]] = stack.weights[m];
    if (stack.penalty) facts["penalty"] = *stack.penalty;
    if (stack.prior_share) facts["prior_share"] = *stack.prior_share;
    if (const auto& errors = stack.held_out) {
        Json held_out = {{"error", errors->stack},
                         {"pearson_error", errors->pearson},
                         {"zeros_error", errors->zeros},
                         {"genes", errors->genes},
                         {"cells", errors->cells}};
        if (errors->without_priors) held_out["error_without_priors"] = *errors->without_priors;
        for (const auto& [name, error] : errors->by_prior)
            held_out["error_with_prior"][name] = error;
        facts["held_out"] = std::move(held_out);
    }
    facts["converged"] = fit.converged;
    facts["projection"] = {{"converged", fit.projection.converged},
                           {"iterations", fit.projection.iterations},
                           {"distance", fit.projection.distance}};
    return facts;
}

[[nodiscard]] inline Json describe_result(const Sample& sample, const CorrelationResult& result) {
    Json facts = describe_fit(sample, result.fit);
    facts["edges"] = describe_edges(result.fit.edges);
    if (result.verdict) facts["verdict"] = describe_verdict(*result.verdict);
    if (result.measurement) facts["measurement"] = result.measurement->to_json();
    return facts;
}

/// How each prior changed the error on held-out cells; empty without priors.
[[nodiscard]] inline std::string describe_prior_effects(const StackWeights& stack) {
    if (!stack.held_out || !stack.held_out->without_priors) return {};
    const HeldOutError& errors = *stack.held_out;
    std::string text =
        concat(std::setprecision(3), "On held-out cells, the mean squared error was ",
               *errors.without_priors, " without priors");
    for (const auto& [name, error] : errors.by_prior)
        text += concat(std::setprecision(3), ", ", error, " with ", name);
    return errors.by_prior.size() > 1
               ? concat(std::setprecision(3), text, ", and ", errors.stack, " with all.")
               : text + '.';
}

/// What a user should know of an estimate.
inline void note_result(const CorrelationResult& result, const Context& context) {
    const EdgeList& edges = result.fit.edges;
    if (result.measurement) context.note(result.measurement->describe());
    if (result.verdict) context.note(result.verdict->finding, ' ', result.verdict->reason);
    if (const std::string effects = describe_prior_effects(result.fit.stack); !effects.empty())
        context.note(effects);
    if (!result.fit.projection.converged)
        context.note("the projection did not converge: the matrix is valid, but not the nearest");
    context.note(edges.significant, " of ", edges.tested, " pairs are edges");
    if (edges.significant > std::ssize(edges.edges))
        context.note("the edges are cut to the first ", edges.edges.size(), "; ",
                     setting("max_edges"), " allows more");
    const auto flagged_count =
        std::count_if(edges.edges.begin(), edges.edges.end(),
                      [](const TestedEdge& edge) { return edge.flag != PairFlag::none; });
    if (flagged_count > 0)
        context.note(flagged_count,
                     " edges may be genes that share reads; they are listed last, with the reason "
                     "in the column 'flag'");
}

inline void add_correlation(Result& result, GeneMatrix correlation, Table edges) {
    result.names["genes"] = correlation.genes.names();
    result.tables["edges"] = std::move(edges);
    result.matrices["correlation"] = {std::move(correlation.values), "varp/correlation"};
}

}  // namespace scena::inline SCENA_ABI::workflow
