#pragma once

#include <algorithm>
#include <mutex>
#include <string>
#include <string_view>

#include "scena/core/context.hpp"
#include "scena/core/types.hpp"

namespace scena::inline SCENA_ABI {

/// Reports the progress of one stage of a job, and checks for cancellation.
class ProgressReporter {
public:
    [[gnu::noinline]] ProgressReporter(const Context& context, std::string_view name, Index steps)
        : context_(context), name_(name), steps_(std::max<Index>(steps, 1)) {
        advance(0);
    }

    /// Thread-safe. Throws `Cancelled` if a stop was requested.
    void advance(Index steps = 1) {
        context_.throw_if_cancelled();
        if (!context_.on_progress) return;
        {
            const std::scoped_lock lock(mutex_);
            done_ = std::min(done_ + steps, steps_);
            const double fraction = static_cast<double>(done_) / static_cast<double>(steps_);
            if (!detail::ThreadPool::inside()) return context_.on_progress({name_, fraction});
            // Captured by value, since a stage inside a loop may end before its message is
            // delivered.
            detail::ThreadPool::post(
                [show = context_.on_progress, name = name_, fraction] { show({name, fraction}); });
        }
        detail::ThreadPool::deliver();
    }

    /// Reports completion, for a stage that converges before its last step.
    void finish() { advance(steps_); }

private:
    const Context& context_;
    std::string name_;
    Index steps_;
    Index done_ = 0;
    std::mutex mutex_;
};

}  // namespace scena::inline SCENA_ABI
