#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "scena/evaluate/study_design.hpp"
#include "scena/workflow/pages/common.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// Who leads on each measure that the page charts. Within 1% of the best is level with it.
inline void add_study_verdict(Page& page, const Study& study) {
    const auto& methods = study.methods;
    if (methods.size() < 2) {
        page.verdict(concat("Only '", methods.front().name, "' was run, so nothing is compared."),
                     "Its mean squared error was " + format_number(methods.front().mse) + '.',
                     Page::Tone::neutral);
        return;
    }
    std::vector<std::pair<std::string, std::string>> measures_by_leader;
    std::string figures;
    bool one_leader = false;
    // `sign` makes more better.
    const auto add_measure = [&](const char* measure, const char* unit, double sign,
                                 const auto& value_of) {
        double best = -HUGE_VAL;
        for (const auto& method : methods) best = std::max(best, sign * value_of(method));
        std::string leaders;
        Index count = 0;
        figures += concat(unit, ':');
        for (const auto& method : methods) {
            figures += concat(' ', method.name, ' ', format_number(value_of(method)),
                              &method == &methods.back() ? ". " : ",");
            if (sign * value_of(method) >= best - 0.01 * std::abs(best))
                leaders += concat(count++ == 0 ? "'" : " and '", method.name, "'");
        }
        if (count == 0 || count == std::ssize(methods)) leaders = "no method";
        const auto known = std::ranges::find_if(
            measures_by_leader, [&](const auto& pair) { return pair.first == leaders; });
        if (known == measures_by_leader.end()) {
            measures_by_leader.emplace_back(leaders, measure);
        } else {
            if (const auto last = known->second.find(" and "); last != std::string::npos)
                known->second.replace(last, 5, ", ");
            known->second += concat(" and ", measure);
        }
        one_leader = measures_by_leader.size() == 1 && count == 1;
    };
    add_measure("squared error", "Mean squared error", -1, [](const auto& m) { return m.mse; });
    add_measure("matrix distance", "Matrix distance", -1, [](const auto& m) { return m.cmd; });
    if (!study.edge_counts.empty())
        add_measure("networks", "Mean F1 of the networks", 1,
                    [](const auto& m) { return m.f1.mean(); });
    if (!study.labels.empty())
        add_measure("clusters", "Adjusted Rand index by the default recipe", 1,
                    [](const auto& m) { return m.default_ari; });
    std::string finding;
    for (const auto& [leaders, measures] : measures_by_leader)
        finding += concat(finding.empty() ? "On " : "; on ", measures, ", ", leaders, " did best");
    page.verdict(finding + '.', figures, one_leader ? Page::Tone::good : Page::Tone::neutral);
}

inline void add_errors(Page& page, const std::vector<MethodScores>& methods, bool in_colour) {
    std::vector<Bar> mse;
    std::vector<Bar> cmd;
    for (const MethodScores& method : methods) {
        const Index series = in_colour ? std::ssize(mse) : absent;
        mse.push_back({method.name, method.mse, series});
        cmd.push_back({method.name, method.cmd, series});
    }
    page.figure("Mean squared error", bar_chart(mse, {"MSE of the correlations (lower is better)"}))
        .figure("Correlation matrix distance", bar_chart(cmd, {"CMD (lower is better)"}));
}

inline void add_study_curves(Page& page, const Study& study) {
    std::vector<Curve> f1;
    std::vector<Curve> ari;
    std::vector<Bar> default_ari;
    const auto add_clustering = [&](const MethodScores& method) {
        default_ari.push_back({method.name, method.default_ari, std::ssize(ari)});
        ari.push_back({method.name});
        for (Index s = 0; s < method.ari.size(); ++s)
            ari.back().points.push_back({100 * study.variance_shares[s], method.ari[s]});
    };
    for (const MethodScores& method : study.methods) {
        add_clustering(method);
        f1.push_back({method.name});
        for (Index k = 0; k < method.f1.size(); ++k)
            f1.back().points.push_back({static_cast<double>(study.edge_counts[k]), method.f1[k]});
    }
    add_clustering(study.truth);
    page.section("Clusters and networks");
    if (!study.labels.empty()) {
        page.figure(
                "Clustering by the paper's recipe",
                line_chart(ari, {"% of the variance in the components"}, {"adjusted Rand index"}),
                "Agreement with the known labels.")
            .figure("Clustering by the default recipe",
                    bar_chart(default_ari, {"adjusted Rand index (higher is better)"}));
    }
    if (!study.edge_counts.empty()) {
        page.figure("Recovery of the reference's network",
                    line_chart(f1, {"edges in the network"}, {"F1 score"}),
                    "Graphical lasso with the same number of edges on both sides.");
    }
}

[[nodiscard]] inline std::string study_page(const Run& run, const Study& study,
                                            const Labels& labels, const std::string& input_name,
                                            Index repeat_count) {
    Page page("Comparison of methods");
    page.paragraph(concat("The best-measured genes and cells of ", input_name,
                          " were taken as a reference and downsampled. Each method then estimated "
                          "the reference's correlations from the downsampled counts alone."));
    add_study_verdict(page, study);
    page.facts({{format_number(std::ssize(study.reference.genes)), "genes"},
                {format_number(std::ssize(study.reference.cells)), "cells"},
                {percent(study.zeros), "zeros after downsampling"},
                {format_number(repeat_count), "repeats"}});
    add_errors(page.section("Error of the correlations"), study.methods, true);
    add_study_curves(page, study);
    const Labels types{labels.levels, study.labels};
    add_scores(page.section("The cells"), "The cells by " + study.truth.name, study.truth.scores,
               types);
    for (const MethodScores& method : study.methods)
        add_scores(page, "The cells by " + method.name, method.scores, types);
    if (!study.single_estimates.empty())
        add_errors(page.section("The paper's single estimates"), study.single_estimates, false);
    for (const MethodScores& method : study.methods) {
        if (method.weights.size() < 2 || method.name == "paper-average") continue;
        add_weights(page.section("The stack of " + method.name), method.members,
                    {method.weights.data(), method.members.size()});
    }
    return finish_page(page, run);
}

}  // namespace scena::inline SCENA_ABI::workflow
