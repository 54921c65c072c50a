#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "scena/core/memory.hpp"
#include "scena/workflow/result_folder.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// One run of a workflow: validates the settings, collects the notes, and saves the result if
/// `output.out` is set.
class Run {
public:
    template <class Settings>
    Run(const std::string& command, Settings& settings, const Context& context)
        : Run(command, check(settings), settings.output, context) {}

    Result result;

    [[nodiscard]] const Context& context() const { return context_; }
    [[nodiscard]] const Output& output() const { return output_; }
    [[nodiscard]] const std::vector<std::string>& notes() const { return *notes_; }

    /// Marks the notes so far as applying to every part.
    void end_shared_notes() { shared_notes_ = part_start_ = std::ssize(*notes_); }

    /// The shared notes, and the notes since `begin_part`.
    [[nodiscard]] std::vector<std::string> notes_of_part() const {
        std::vector<std::string> own = *notes_;
        own.erase(own.begin() + shared_notes_, own.begin() + part_start_);
        return own;
    }

    /// Starts the notes of the next part.
    void begin_part() { part_start_ = std::ssize(*notes_); }

    /// Declares the `bytes` that later steps need, so that a `MemoryError` thrown while loading the
    /// inputs reports a sufficient budget.
    void expect_memory(double bytes) {
        context_.memory_later = static_cast<std::size_t>(std::min(bytes, 1e18));
    }

    /// Subtracts the resident memory from the budget; call it after loading the inputs.
    /// `counted_later` is an input that the next step includes in its own peak.
    void count_memory_held(const Matrix& counted_later = {}) {
        const std::size_t resident = resident_bytes();
        context_.memory_later = 0;
        context_.memory_held =
            held_by_caller_ + (context_.budget_covers_process ? process_overhead : 0) + resident -
            std::min(resident, resident_before_ + counted_later.size() * sizeof(float));
    }

    /// Calls `count_memory_held`, and throws `MemoryError` unless `peak` bytes fit the budget.
    void reserve_memory(double peak, std::string_view job, std::string_view remedy,
                        const Matrix& counted_in_peak = {}) {
        count_memory_held(counted_in_peak);
        require_memory(context_, peak, job, remedy);
    }

    /// A run that saves its result writes each part at once and does not hold it, so that a
    /// hundred groups need the memory of one.
    void add_part(const std::string& directory, Result part) {
        part.summary["folder"] = directory;
        if (directory_) {
            directory_->write_and_release(part, directory, context_);
        } else if (output_.out.empty()) {
            result.parts.push_back(std::move(part));
        }
    }

    [[nodiscard]] Result finish() {
        for (Dropped& item : result.dropped) item.reason = output_.wording(item.reason);
        result.summary["notes"] = *notes_;
        if (directory_) {
            if (output_.keep) {
                directory_->write(result, {}, context_);
            } else {
                directory_->write_and_release(result, {}, context_);
            }
            directory_->commit(context_);
        }
        return std::move(result);
    }

private:
    Run(const std::string& command, SettingList&& list, const Output& output,
        const Context& context)
        : output_(output),
          context_(context),
          held_by_caller_(context.memory_held),
          resident_before_(context.budget_covers_process ? 0 : resident_bytes()) {
        context_.on_note = [notes = notes_, notify = context.on_note,
                            wording = output_.wording](std::string_view note) {
            notes->push_back(wording(note));
            if (notify) notify(note);
        };
        result.summary = new_summary(command);
        result.summary.update({{"arguments", output_.arguments}, {"seed", context.seed}});
        // Only MPI rank 0 writes output.
        if (output_.out.empty() || context.team.rank() > 0) return;
        directory_.emplace(output_, command);
        for (const Setting& each : list.all()) {
            if (!each.may_name_file()) continue;
            for (const std::string& text : each.texts()) directory_->protect(text, each.name);
        }
    }

    Output output_;
    Context context_;
    std::size_t held_by_caller_;
    std::size_t resident_before_;
    /// Shared with copies of the context, which the result's counts may keep.
    std::shared_ptr<std::vector<std::string>> notes_ = std::make_shared<std::vector<std::string>>();
    Index shared_notes_ = 0;
    Index part_start_ = 0;
    std::optional<ResultDirectory> directory_;
};

}  // namespace scena::inline SCENA_ABI::workflow
