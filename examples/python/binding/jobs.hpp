#pragma once

#include <atomic>
#include <mutex>
#include <utility>

#include "scena/data/subset.hpp"
#include "scena/workflow/job.hpp"
#include "scena/workflow/simulate.hpp"
#include "values.hpp"

namespace scena::python {

/// Passes progress and stop requests between the thread that runs a job and the one that waits for
/// it, so that the job needs the GIL neither to report nor to detect Ctrl-C.
class Monitor {
public:
    [[nodiscard]] Context context() {
        return {.on_progress =
                    [this](const Progress& progress) {
                        const std::scoped_lock lock(mutex_);
                        stage_ = progress.stage;
                        fraction_ = progress.fraction;
                    },
                .on_note =
                    [this](std::string_view note) {
                        const std::scoped_lock lock(mutex_);
                        notes_.push_back(format_settings_as_arguments(note));
                    },
                .stop = Token{&stopped_}};
    }

    /// Returns the current stage, its completed fraction, and the notes since the last call.
    [[nodiscard]] nb::tuple poll() {
        const std::scoped_lock lock(mutex_);
        return nb::make_tuple(to_text(stage_), fraction_, to_texts(std::exchange(notes_, {})));
    }

    void stop() { stopped_ = true; }

private:
    struct Token {
        const std::atomic<bool>* stopped;
        [[nodiscard]] bool stop_requested() const { return *stopped; }
    };

    std::mutex mutex_;
    std::string stage_;
    double fraction_ = 0;
    Texts notes_;
    std::atomic<bool> stopped_ = false;
};

/// The CSR arrays, the genes, and a result whose table "labels" describes the cells.
[[nodiscard]] inline nb::tuple simulate(const std::map<std::string, std::string>& given,
                                        std::uint64_t seed) {
    workflow::SimulateSettings settings;
    workflow::SettingList list;
    settings.describe(list);
    for (const auto& [name, text] : given) list[name].store(text);
    workflow::Result result;
    Counts counts;
    {
        const nb::gil_scoped_release others_run;
        result = workflow::simulate(settings, {.seed = seed});
        counts = collect(result.counts.value());
    }
    const SparseCells& matrix = counts.matrix();
    return nb::make_tuple(
        nb::make_tuple(to_array(matrix.values), to_array(matrix.genes), to_array(matrix.offsets)),
        counts.genes().names(), std::move(result));
}

inline void bind_jobs(nb::module_& module) {
    using workflow::Job;
    using workflow::Setting;
    nb::class_<Monitor>(module, "Monitor")
        .def(nb::init<>())
        .def("poll", &Monitor::poll)
        .def("stop", &Monitor::stop);
    nb::class_<Setting>(module, "Setting")
        .def_ro("name", &Setting::name)
        .def_ro("is_list", &Setting::is_list)
        .def_ro("choices", &Setting::allowed)
        .def_prop_ro("help",
                     [](const Setting& self) { return format_settings_as_arguments(self.help); })
        .def_prop_ro("default", [](const Setting& self) { return self.texts(); });
    nb::class_<workflow::Origin>(module, "Origin")
        .def(nb::init<>())
        .def_rw("counts", &workflow::Origin::counts)
        .def_rw("columns", &workflow::Origin::columns);
    nb::class_<Job>(module, "Job")
        .def(
            nb::new_([](std::string_view name) { return Job(name, format_settings_as_arguments); }))
        .def("settings", &Job::settings, nb::rv_policy::reference_internal)
        .def("set", &Job::set)
        .def("set_genes", &Job::set_genes)
        .def("set_counts", &Job::set_counts)
        .def("set_columns", &Job::set_columns)
        .def("set_matrix", &Job::set_matrix)
        .def("set_gene_sets", &Job::set_gene_sets)
        .def("set_result", &Job::set_result, nb::keep_alive<1, 2>())
        .def(
            "run", [](Job& self, Monitor& monitor) { return self.run(monitor.context()); },
            nb::call_guard<nb::gil_scoped_release>());
    module.def("simulate", &simulate);
}

}  // namespace scena::python
