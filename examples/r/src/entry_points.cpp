// The entry points of `.Call`. R/run.R prepares the requests.

#include <array>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "counts.hpp"
#include "results.hpp"
#include "scena/data/counts.hpp"
#include "scena/workflow/job.hpp"
#include "scena/workflow/result_folder.hpp"
#include "scena/workflow/simulate.hpp"
#include "watched_job.hpp"

#define CPP11_PARTIAL
#include <R_ext/Visibility.h>

#include <cpp11/declarations.hpp>

namespace scena::r {
namespace {

void apply_settings(workflow::Job& job, const cpp11::list& request) {
    for_each_named(request["settings"],
                   [&](const std::string& name, SEXP texts) { job.set(name, texts_of(texts)); });
    if (Rf_isNull(request["genes"]) == 0) job.set_genes(texts_of(request["genes"]));
    if (Rf_isNull(request["columns"]) == 0) job.set_columns(cell_table_of(request["columns"]));
    for_each_named(request["priors"], [&](const std::string& name, SEXP counts) {
        job.set_counts(name, counts_of(counts));
    });
    if (Rf_isNull(request["gene_sets"]) != 0) return;
    workflow::NamedGeneLists sets;
    std::vector<std::vector<double>> weights;
    for_each_named(request["gene_sets"], [&](const std::string& name, SEXP genes) {
        // A weighted set is a numeric vector that is named by its genes.
        const bool is_weighted = TYPEOF(genes) == REALSXP;
        sets.emplace_back(name, texts_of(is_weighted ? Rf_getAttrib(genes, R_NamesSymbol) : genes));
        weights.push_back(is_weighted ? cpp11::as_cpp<std::vector<double>>(genes)
                                      : std::vector<double>());
    });
    job.set_gene_sets(sets, weights);
}

cpp11::sexp run_workflow(const cpp11::list& request, const cpp11::list& session) {
    workflow::Job job(one_text(request["workflow"]), format_settings_as_arguments);
    apply_settings(job, request);
    const auto counts = counts_of(request["counts"]);
    if (counts) job.set_counts("counts", counts);
    if (SEXP matrix = request["matrix"]; Rf_isNull(matrix) == 0)
        job.set_matrix(arrays_of(matrix), Rf_nrows(matrix), texts_of(request["matrix_genes"]));
    std::optional<LentResult> earlier;
    if (Rf_isNull(request["result"]) == 0) {
        SEXP origin = request["origin_counts"];
        job.set_result(earlier.emplace(request["result"]).get(),
                       {origin == request["counts"] ? counts : counts_of(origin),
                        cell_table_of(request["origin_columns"])});
    }
    workflow::Result result =
        WatchedJob(session).run([&](const Context& context) { return job.run(context); });
    earlier.reset();
    return result_to_r(std::move(result), one_text(session["scratch"]));
}

cpp11::sexp list_settings(const cpp11::list& request, const cpp11::list& /*session*/) {
    const workflow::Job job(one_text(request["workflow"]));
    ListBuilder settings;
    for (const workflow::Setting* each : job.settings()) {
        const bool is_number = each->kind == workflow::SettingKind::integer ||
                               each->kind == workflow::SettingKind::number;
        settings.add(each->name,
                     ListBuilder()
                         .add("help", text_to_r(format_settings_as_arguments(each->help)))
                         .add("default", to_r(each->texts()))
                         .add("choices", to_r(each->allowed))
                         .add("is_number", cpp11::as_sexp(is_number))
                         .add("is_positional", cpp11::as_sexp(each->is_positional))
                         .add("is_flag", cpp11::as_sexp(each->kind == workflow::SettingKind::flag))
                         .named());
    }
    return settings.named();
}

cpp11::sexp save_directory(const cpp11::list& request, const cpp11::list& session) {
    const LentResult result(request["result"]);
    const workflow::Output output{one_text(request["out"])};
    WatchedJob(session).run(
        [&](const Context& context) { workflow::save(result.get(), output, context); });
    return R_NilValue;
}

cpp11::sexp load_directory(const cpp11::list& request, const cpp11::list& session) {
    const Path directory = one_text(request["folder"]);
    return result_to_r(WatchedJob(session).run([&](const Context& context) {
        return workflow::load(directory, context);
    }),
                       one_text(session["scratch"]));
}

cpp11::sexp save_text(const cpp11::list& request, const cpp11::list& /*session*/) {
    write_text(one_text(request["file"]), one_text(request["text"]));
    return R_NilValue;
}

cpp11::sexp simulate_counts(const cpp11::list& request, const cpp11::list& session) {
    workflow::SimulateSettings settings;
    workflow::SettingList list;
    settings.describe(list);
    std::uint64_t seed = Context{}.seed;
    list.add("seed", seed, "");
    for_each_named(request["settings"],
                   [&](const std::string& name, SEXP text) { list[name].store(one_text(text)); });
    SparseCells cells;
    workflow::Result result = WatchedJob(session).run([&](Context context) {
        context.seed = seed;
        workflow::Result drawn = workflow::simulate(settings, context);
        drawn.counts->read({0, drawn.counts->cell_count()}, cells);
        drawn.names["genes"] = drawn.counts->genes().names();
        return drawn;
    });
    return ListBuilder()
        .add("offsets", column_to_r(Indices(cells.offsets.begin(), cells.offsets.end())))
        .add("positions", column_to_r(Indices(cells.genes.begin(), cells.genes.end())))
        .add("values", column_to_r(std::vector<double>(cells.values.begin(), cells.values.end())))
        .add("result", result_to_r(std::move(result), {}))
        .named();
}

cpp11::sexp find_genes(const cpp11::list& request, const cpp11::list& /*session*/) {
    Indices rows = locate_genes({.genes = axis_of(request["axis"])}, texts_of(request["genes"]),
                                one_text(request["gene_map"]));
    for (Index& row : rows) ++row;
    return column_to_r(rows);
}

/// R's `dimnames<-` would wrap the ALTREP vector, after which its floats could not be reached.
cpp11::sexp name_matrix(const cpp11::list& request, const cpp11::list& /*session*/) {
    cpp11::sexp matrix = cpp11::safe[Rf_shallow_duplicate](request["matrix"]);
    cpp11::safe[Rf_setAttrib](matrix, R_DimNamesSymbol, request["names"]);
    return matrix;
}

/// A weak reference keeps its value for as long as its key lives, and is serialised without it.
cpp11::sexp hold_unsaved(const cpp11::list& request, const cpp11::list& /*session*/) {
    const cpp11::sexp key = cpp11::safe[R_MakeExternalPtr](nullptr, R_NilValue, R_NilValue);
    R_SetExternalPtrProtected(key,
                              cpp11::safe[R_MakeWeakRef](key, request["value"], R_NilValue, FALSE));
    return key;
}

cpp11::sexp get_unsaved(const cpp11::list& request, const cpp11::list& /*session*/) {
    SEXP reference = cpp11::safe[R_ExternalPtrProtected](request["holder"]);
    return cpp11::safe[R_WeakRefValue](reference);
}

cpp11::sexp uses_r_blas(const cpp11::list& /*request*/, const cpp11::list& /*session*/) {
    return cpp11::as_sexp(SCENA_HAVE_LAPACK != 0);
}

using Entry = cpp11::sexp(const cpp11::list& request, const cpp11::list& session);

/// Converts the library's exceptions to R conditions, through the session's `fail(class, message)`.
cpp11::sexp with_conditions(Entry& entry, const cpp11::list& request, const cpp11::list& session) {
    std::vector<std::string> classes;
    std::string message;
    try {
        return entry(request, session);
    } catch (const Error& error) {
        if (dynamic_cast<const SettingError*>(&error) != nullptr)
            classes.emplace_back("scena_setting_error");
        if (dynamic_cast<const InputError*>(&error) != nullptr)
            classes.emplace_back("scena_input_error");
        if (dynamic_cast<const MemoryError*>(&error) != nullptr)
            classes.emplace_back("scena_memory_error");
        message = error.what();
    } catch (const std::bad_alloc&) {
        classes = {"scena_memory_error"};
        message = concat("out of memory; pass the real limit as ", setting("memory"),
                         ", or use fewer genes or cells");
    }
    return cpp11::function(session["fail"])(text_to_r(format_settings_as_arguments(message)),
                                            to_r(classes));
}

SEXP call_routine(SEXP name, SEXP request, SEXP session) {
    BEGIN_CPP11
    static const std::map<std::string, Entry*> routines{
        {"run_workflow", run_workflow},  {"list_settings", list_settings},
        {"save_folder", save_directory}, {"load_folder", load_directory},
        {"save_text", save_text},        {"simulate_counts", simulate_counts},
        {"find_genes", find_genes},      {"name_matrix", name_matrix},
        {"hold_unsaved", hold_unsaved},  {"get_unsaved", get_unsaved},
        {"uses_r_blas", uses_r_blas}};
    return with_conditions(*routines.at(one_text(name)), request, session);
    END_CPP11
}

}  // namespace
}  // namespace scena::r

extern "C" attribute_visible void R_init_scena(DllInfo* library) {
    // Casting through `void (*)()` avoids the warning about incompatible function types.
    const auto routine = reinterpret_cast<void (*)()>(scena::r::call_routine);
    const std::array<R_CallMethodDef, 2> routines{
        {{"call_routine", reinterpret_cast<DL_FUNC>(routine), 3}, {}}};
    R_registerRoutines(library, nullptr, routines.data(), nullptr, nullptr);
    R_useDynamicSymbols(library, FALSE);
    scena::r::FloatVector::register_class(library);
}
