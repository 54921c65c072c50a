#pragma once

#include "scena/workflow/cluster.hpp"
#include "scena/workflow/compare.hpp"
#include "scena/workflow/correlate.hpp"
#include "scena/workflow/demo.hpp"
#include "scena/workflow/evaluate.hpp"
#include "scena/workflow/impute.hpp"
#include "scena/workflow/inspect.hpp"
#include "scena/workflow/modules.hpp"
#include "scena/workflow/nearest.hpp"
#include "scena/workflow/network.hpp"
#include "scena/workflow/query.hpp"
#include "scena/workflow/regulons.hpp"
#include "scena/workflow/score.hpp"
#include "scena/workflow/simulate.hpp"

/// The registry of workflows. The command makes a subcommand of each; Python and R reach them by
/// name through `Job`.

namespace scena::inline SCENA_ABI::workflow {

template <class Settings, class Returned = Result>
struct Workflow {
    const char* name;
    const char* description;
    Returned (*run)(Settings, const Context&);
};

/// Calls `visit(workflow)` for each workflow that every front end offers.
template <class Visit>
void for_each_workflow(const Visit& visit) {
    visit(Workflow<ClusterSettings>{"cluster", "Group the cells into types", cluster});
    visit(Workflow<CompareSettings>{
        "compare", "Test what changes between conditions, across replicates", compare});
    visit(Workflow<CorrelateSettings>{
        "correlate", "Estimate the correlations between genes, and test each pair", correlate});
    visit(Workflow<ImputeSettings>{"impute", "Fill in dropouts", impute});
    visit(Workflow<ModulesSettings>{
        "modules", "Find modules of correlated genes, and score the cells on them", modules});
    visit(
        Workflow<NearestSettings>{"nearest", "Find the nearest valid correlation matrix", nearest});
    visit(Workflow<NetworkSettings>{
        "network", "Find direct links between genes, and their communities", network});
    visit(
        Workflow<QuerySettings>{"query", "List the best-supported partners of some genes", query});
    visit(Workflow<RegulonsSettings>{
        "regulons", "Find the supported targets of regulators, and score the cells on them",
        regulons});
    visit(Workflow<ScoreSettings>{"score", "Score other cells on modules, or on gene sets", score});
}

/// The same for the workflows that `Job` does not offer, so that the packages need not link them.
template <class Visit>
void for_each_command_only_workflow(const Visit& visit) {
    visit(Workflow<DemoSettings, DemoResult>{
        "demo", "Analyse simulated counts, and compare with the truth", demo});
    visit(Workflow<EvaluateSettings>{
        "evaluate", "Compare methods on your own counts, by downsampling them", evaluate});
    visit(Workflow<InspectSettings, InspectResult>{"inspect", "Say what a file holds", inspect});
    visit(Workflow<SimulateSettings>{"simulate", "Write counts whose true correlations are known",
                                     simulate});
}

}  // namespace scena::inline SCENA_ABI::workflow
