#include <exception>
#include <filesystem>

#include "inputs.hpp"
#include "jobs.hpp"
#include "plots.hpp"
#include "results.hpp"

namespace scena::python {
namespace {

void raise_as(const char* kind, const Error& error) {
    const nb::object type = nb::module_::import_("scena._errors").attr(kind);
    PyErr_SetObject(type.ptr(), to_text(format_settings_as_arguments(error.what())).ptr());
}

void translate(const std::exception_ptr& thrown, void*) {
    try {
        std::rethrow_exception(thrown);
    } catch (const SettingError& error) {
        raise_as("SettingError", error);
    } catch (const InputError& error) {
        raise_as("InputError", error);
    } catch (const MemoryError& error) {
        raise_as("MemoryBudgetError", error);
    } catch (const Error& error) {
        raise_as("Error", error);
    } catch (const std::filesystem::filesystem_error& error) {
        PyErr_SetObject(PyExc_OSError,
                        nb::make_tuple(error.code().value(), to_text(error.what())).ptr());
    }
}

}  // namespace
}  // namespace scena::python

NB_MODULE(_core, module) {
    using namespace scena::python;
    // A notebook or a traceback may hold results until the interpreter ends.
    nb::set_leak_warnings(false);
    nb::register_exception_translator(translate);
    module.attr("version") = SCENA_VERSION;
    bind_inputs(module);
    bind_results(module);
    bind_jobs(module);
    bind_plots(module);
}
