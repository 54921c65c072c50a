#include <algorithm>
#include <optional>
#include <utility>

#include "scena/workflow/job.hpp"
#include "scena/workflow/registry.hpp"
#include "scena/workflow/settings/resources.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// The pointers are to the members of the workflow's settings, or null where it has none.
struct Job::State {
    std::string workflow;
    SettingList list;
    Resources resources;
    std::function<Result(const Context&)> run;
    bool has_run = false;
    Output* output = nullptr;
    CountsInput* counts = nullptr;
    GeneChoice* genes = nullptr;
    PriorSettings* priors = nullptr;
    EstimateInput* estimate = nullptr;
    const Result** result = nullptr;
    std::optional<GeneSets>* sets = nullptr;

    template <class Settings>
    void prepare(Result (*job)(Settings, const Context&)) {
        const auto held = std::make_shared<Settings>();
        run = [held, job](const Context& context) { return job(std::move(*held), context); };
        Settings& own = *held;
        own.describe(list);
        resources.describe(list);
        if constexpr (requires { own.output; }) output = &own.output;
        if constexpr (requires { own.counts; }) counts = &own.counts;
        if constexpr (requires { own.genes.names; }) genes = &own.genes;
        if constexpr (requires { own.priors; }) priors = &own.priors;
        if constexpr (requires { own.estimate; }) estimate = &own.estimate;
        if constexpr (requires { own.correlation; }) estimate = &own.correlation;
        if constexpr (requires { own.matrix; }) estimate = &own.matrix;
        if constexpr (requires { own.result; }) result = &own.result;
        if constexpr (requires { own.sets; }) sets = &own.sets;
        if constexpr (requires { own.pathways; }) sets = &own.pathways.sets;
        if (priors != nullptr) sets = &priors->pathways.sets;
        if (estimate != nullptr) result = &estimate->result;
    }

    template <class Member>
    Member& needs(Member* member, std::string_view what) const {
        if (member == nullptr) throw SettingError(workflow, " takes no ", what);
        return *member;
    }

    [[nodiscard]] static bool is_offered(const Setting& each) {
        return each.name != "out" && each.name != "format";
    }
};

SCENA_DEFINED Job::Job(std::string_view workflow,
                       std::function<std::string(std::string_view)> wording)
    : state_(std::make_shared<State>()) {
    State& state = *state_;
    state.workflow = workflow;
    for_each_workflow([&](const auto& entry) {
        if (workflow == entry.name) state.prepare(entry.run);
    });
    if (!state.run) throw SettingError("there is no workflow ", in_quotes(workflow));
    if (wording && state.output != nullptr) state.output->wording = std::move(wording);
}

SCENA_DEFINED std::vector<const Setting*> Job::settings() const {
    std::vector<const Setting*> offered;
    for (const Setting& each : state_->list.all()) {
        if (State::is_offered(each)) offered.push_back(&each);
    }
    return offered;
}

SCENA_DEFINED void Job::set(std::string_view name, const std::vector<std::string>& texts) {
    std::vector<std::string> names;
    for (const Setting* each : settings()) names.push_back(each->name);
    if (std::ranges::count(names, name) == 0) {
        throw SettingError(state_->workflow, " has no setting ", in_quotes(name), "; it has ",
                           format_name_list(names, names.size()));
    }
    const Setting& chosen = state_->list[name];
    if (!chosen.is_list && texts.size() != 1)
        throw SettingError(setting(name), " takes one value, not ", texts.size());
    for (const std::string& text : texts) chosen.store(text);
}

SCENA_DEFINED void Job::set_genes(std::vector<std::string> names) {
    GeneChoice& choice = state_->needs(state_->genes, "choice of genes");
    if (names.empty()) throw SettingError(setting("genes"), " is an empty list");
    choice.text = "all";
    choice.names = std::move(names);
}

SCENA_DEFINED void Job::set_counts(std::string_view name,
                                   std::shared_ptr<const HeldCounts> counts) {
    const std::string what = "matrix as " + setting(name);
    if (name == "counts") {
        state_->needs(state_->counts, what).held = std::move(counts);
        return;
    }
    PriorSettings& priors =
        state_->needs(is_one_of(name, {"bulk", "single_cell"}) ? state_->priors : nullptr, what);
    (name == "bulk" ? priors.held_bulk : priors.held_single_cell) = std::move(counts);
}

SCENA_DEFINED void Job::set_columns(CellTable columns) {
    state_->needs(state_->counts, "columns of cells").columns = std::move(columns);
}

SCENA_DEFINED void Job::set_result(const Result& result, Origin origin) {
    state_->needs(state_->result, "earlier result") = &result;
    if (state_->estimate != nullptr) state_->estimate->origin = std::move(origin);
}

SCENA_DEFINED void Job::set_matrix(HeldArrays values, Index size, std::vector<std::string> genes) {
    EstimateInput& estimate = state_->needs(state_->estimate, "matrix of genes");
    if (genes.empty()) genes = numbered_names("gene", size);
    if (size == 0 || size_of(values.values) != size * size || std::ssize(genes) != size) {
        throw InputError("the matrix has ", size_of(values.values), " values and ", genes.size(),
                         " genes; give a square one, with a row and a column for each gene");
    }
    estimate.size = size;
    estimate.matrix = [arrays = std::move(values), size, index = GeneIndex(genes)] {
        GeneMatrix copy{index, Matrix(size, size)};
        copy_values(arrays.values, {0, size * size}, copy.values.data());
        if (!copy.values.allFinite())
            throw_input_error("the matrix",
                              "has values that are missing or not finite; fill them in");
        return copy;
    };
}

SCENA_DEFINED void Job::set_gene_sets(const NamedGeneLists& sets,
                                      const std::vector<std::vector<double>>& weights) {
    GeneSets& held = state_->needs(state_->sets, "gene sets").emplace();
    GeneIndex names;
    for (const auto& [name, genes] : sets) {
        if (const Index next = names.size(); name.empty() || names.add(name) != next)
            throw InputError("give each gene set a name of its own, not ", in_quotes(name));
        if (genes.empty()) throw InputError("the gene set ", in_quotes(name), " has no genes");
        const auto given =
            held.sets.size() < weights.size() ? weights[held.sets.size()] : std::vector<double>();
        if (!given.empty() && !is_one_of(state_->workflow, {"score", "regulons"}))
            throw InputError(
                "the gene set ", in_quotes(name),
                " has weights, which only score and regulons use; give the genes' names alone");
        if (!given.empty() && given.size() != genes.size())
            throw InputError("the gene set ", in_quotes(name), " has ", given.size(),
                             " weights for ", genes.size(), " genes; give one for each gene");
        GeneSet& set = held.sets.emplace_back(GeneSet{name, "", {}});
        for (std::size_t i = 0; i < genes.size(); ++i) {
            const Index index = held.genes.add(genes[i]);
            if (std::ranges::count(set.members, index) > 0) {
                if (given.empty()) continue;
                throw InputError("the gene set ", in_quotes(name), " has two weights for ",
                                 in_quotes(genes[i]), "; give one");
            }
            set.members.push_back(index);
            if (!given.empty()) set.weights.push_back(given[i]);
        }
    }
    if (sets.empty()) throw InputError("the list of gene sets is empty");
}

SCENA_DEFINED Result Job::run(Context context) {
    if (std::exchange(state_->has_run, true)) throw SettingError("a job runs only once");
    Result result = state_->run(state_->resources.given_to(std::move(context)));
    // The caller may change or free its arrays from now on.
    const auto release_matrices = [](Result& each) {
        each.counts.reset();
        each.counts_file.reset();
    };
    release_matrices(result);
    std::ranges::for_each(result.parts, release_matrices);
    return result;
}

}  // namespace scena::inline SCENA_ABI::workflow
