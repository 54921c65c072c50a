#pragma once

#include <string>
#include <vector>

#include "scena/data/cell_table.hpp"
#include "scena/evaluate/study_design.hpp"
#include "scena/workflow/result.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// Tables in long form, one for each table or figure of the paper's study.
inline void add_study(Result& result, const Study& study, const std::vector<std::string>& cells,
                      const Labels& labels) {
    const auto to_float = [](double value) { return static_cast<float>(value); };
    const bool labelled = !study.labels.empty();
    TableBuilder<Text, float, float, float, float> errors(
        {"method", "mse", "cmd", "lowest_mse", "highest_mse"});
    TableBuilder<Text, Text, float> weights({"method", "estimate", "weight"});
    TableBuilder<Text, Index, float> f1({"method", "edges", "f1"});
    for (const MethodScores& method : study.methods) {
        errors.row(method.name, to_float(method.mse), to_float(method.cmd),
                   to_float(method.lowest_mse), to_float(method.highest_mse));
        Json& facts =
            result.summary["methods"][method.name] = {{"mse", method.mse}, {"cmd", method.cmd}};
        if (labelled) facts["ari"] = method.default_ari;
        if (method.f1.size() > 0) facts["f1"] = method.f1.mean();
        for (Index m = 0; m < method.weights.size() && method.weights.size() > 1; ++m) {
            weights.row(method.name, method.members[m], to_float(method.weights[m]));
        }
        for (Index k = 0; k < method.f1.size(); ++k)
            f1.row(method.name, study.edge_counts[k], to_float(method.f1[k]));
    }
    result.tables["errors"] = errors.finish();
    result.tables["weights"] = weights.finish();
    result.tables["f1"] = f1.finish();

    std::vector<const MethodScores*> with_truth{&study.truth};
    for (const MethodScores& method : study.methods) with_truth.push_back(&method);
    TableBuilder<Text, Text, Text, float, float> scores({"method", "cell", "label", "pc1", "pc2"});
    TableBuilder<Text, Index, Text, Text, float> networks(
        {"method", "edges", "gene_a", "gene_b", "partial_correlation"});
    for (const MethodScores* method : with_truth) {
        for (Index c = 0; c < method->scores.rows(); ++c) {
            const std::string label =
                labelled && study.labels[c] != absent ? labels.levels[study.labels[c]] : "";
            scores.row(method->name, cells[study.reference.cells[c]], label, method->scores(c, 0),
                       method->scores(c, 1));
        }
        for (std::size_t k = 0; k < method->networks.size(); ++k) {
            const Network& graph = method->networks[k];
            for (const Edge& edge : graph.edges) {
                networks.row(method->name, study.edge_counts[k], graph.genes[edge.a],
                             graph.genes[edge.b], edge.weight);
            }
        }
    }
    result.tables["scores"] = scores.finish();
    result.tables["networks"] = networks.finish();

    if (labelled) {
        TableBuilder<Text, Text, double, float> ari({"method", "recipe", "variance", "ari"});
        for (const MethodScores* method : with_truth) {
            for (Index s = 0; s < method->ari.size(); ++s)
                ari.row(method->name, "paper", study.variance_shares[s], to_float(method->ari[s]));
            ari.row(method->name, "default", NAN, to_float(method->default_ari));
        }
        result.tables["ari"] = ari.finish();
    }
    if (!study.single_estimates.empty()) {
        TableBuilder<Text, float, float> singles({"estimate", "mse", "cmd"});
        for (const MethodScores& single : study.single_estimates)
            singles.row(single.name, to_float(single.mse), to_float(single.cmd));
        result.tables["single_estimates"] = singles.finish();
    }
}

}  // namespace scena::inline SCENA_ABI::workflow
