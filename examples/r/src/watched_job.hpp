#pragma once

#include <atomic>
#include <chrono>
#include <future>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "scena/core/context.hpp"
#include "values.hpp"

namespace scena::r {

/// Runs a job on a worker thread while R's main thread polls it. Only the main thread calls R, so
/// neither an interrupt nor a handler's longjmp skips a stack frame of the library.
class WatchedJob {
public:
    /// `session` has the R functions `note(text)` and `progress(stage, fraction)`.
    explicit WatchedJob(const cpp11::list& session)
        : note_callback_(session["note"]), progress_callback_(session["progress"]) {}

    /// Returns the result of `work(context)`, or rethrows its exception. The worker has always
    /// finished on return.
    template <class Work>
    auto run(Work work) {
        auto done = std::async(std::launch::async, std::move(work), context());
        try {
            while (done.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
                cpp11::check_user_interrupt();
                notify();
            }
        } catch (...) {
            stop_ = true;
            done.wait();
            throw;
        }
        notify();
        return done.get();
    }

private:
    struct Stop {
        const std::atomic<bool>* flag;
        [[nodiscard]] bool stop_requested() const { return *flag; }
    };

    struct JobUpdate {
        std::vector<std::string> notes;
        std::string stage;
        double fraction = 0;
    };

    Context context() {
        return {.on_progress =
                    [this](const Progress& progress) {
                        const std::scoped_lock lock(mutex_);
                        job_update_.stage = progress.stage;
                        job_update_.fraction = progress.fraction;
                    },
                .on_note =
                    [this](std::string_view note) {
                        const std::scoped_lock lock(mutex_);
                        job_update_.notes.emplace_back(note);
                    },
                .stop = Stop{&stop_}};
    }

    void notify() {
        JobUpdate job_update;
        {
            const std::scoped_lock lock(mutex_);
            std::swap(job_update, job_update_);
        }
        for (const std::string& note : job_update.notes)
            note_callback_(format_settings_as_arguments(note));
        if (!job_update.stage.empty()) progress_callback_(job_update.stage, job_update.fraction);
    }

    cpp11::function note_callback_;
    cpp11::function progress_callback_;
    std::atomic<bool> stop_ = false;
    std::mutex mutex_;
    JobUpdate job_update_;
};

}  // namespace scena::r
