#include <iomanip>

#include "scena/evaluate/study.hpp"
#include "scena/workflow/evaluate.hpp"
#include "scena/workflow/inputs/sampler.hpp"
#include "scena/workflow/outputs/study_tables.hpp"
#include "scena/workflow/pages/study_page.hpp"

namespace scena::inline SCENA_ABI::workflow {

SCENA_DEFINED Result evaluate(EvaluateSettings settings, const Context& context) {
    Run run("evaluate", settings, context);
    if (settings.methods.empty()) throw SettingError(setting("methods"), " is empty");
    const SampleOptions requested = settings.genes.options();
    const Sampler sampler(open_input(settings.counts, run.context()), {}, run.context());
    const OpenedCounts& input = sampler.input();
    const Labels labels =
        settings.labels.empty()
            ? Labels{}
            : input.labels(settings.labels, all_indices(input.counts.cell_count()));
    const MethodOptions options{
        .priors = settings.priors.load(settings.counts.file.gene_map, run.context()),
        .share_imputations = true};
    options.priors.report_matches(input.counts.genes(), run.context());
    const Indices genes = sampler.choose(
        requested, settings.genes.common() ? options.priors : Priors{}, run.context());
    sampler.list_dropped_genes(run.result, genes, settings.genes.reason());

    GeneIndex names;
    for (const auto& name : settings.methods) names.add(name);
    std::vector<StudyMethod> methods;
    for (const auto& name : names.names())
        methods.push_back(study_method(name, named_pipeline(name, options)));
    if (names.find("paper-ridge") != absent)
        settings.study.single_estimates = paper_members(options);
    const SampleOptions reading = settings.cells.options();
    if (reading.depth == Depth::given)
        throw SettingError("downsampling changes the depths, so ", setting("depth"),
                           " is robust or total here");
    settings.study.normalize = reading.normalize;
    settings.study.depth = reading.depth;
    settings.study.noise = reading.noise;
    run.count_memory_held();
    const Study study = scena::evaluate(select_genes(input.counts, genes), labels.codes, methods,
                                        settings.study, run.context());

    run.result.summary.update({{"input", input.name},
                               {"normalize", settings.cells.normalize},
                               {"genes", study.reference.genes.size()},
                               {"cells", study.reference.cells.size()},
                               {"repeats", settings.study.repeats},
                               {"rate", study.rate},
                               {"zeros", study.zeros}});
    add_study(run.result, study, input.counts.cells(), labels);
    for (const MethodScores& method : study.methods)
        run.context().note(method.name, ": MSE ", std::setprecision(3), method.mse, ", CMD ",
                           method.cmd);
    run.result.page = study_page(run, study, labels, input.name, settings.study.repeats);
    return run.finish();
}

}  // namespace scena::inline SCENA_ABI::workflow
