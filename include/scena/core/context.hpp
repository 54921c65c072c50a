#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <version>
#ifdef __cpp_lib_jthread
#include <stop_token>
#endif

#include "scena/core/error.hpp"
#include "scena/core/reduction.hpp"
#include "scena/core/thread_pool.hpp"

namespace scena::inline SCENA_ABI {

/// The progress of one stage of a job.
struct Progress {
    std::string_view stage;
    /// From 0 to 1.
    double fraction = 0;
};

/// Holds a `std::stop_token`, or anything else with `stop_requested()`, which any thread may call.
class StopToken {
public:
    StopToken() = default;

    template <class Token>
        requires requires(const Token& token) { token.stop_requested(); }
    StopToken(const Token& token) : requested_([token] { return token.stop_requested(); }) {}

    [[nodiscard]] bool stop_requested() const { return requested_ && requested_(); }

private:
    std::function<bool()> requested_;
};

/// The settings that every job takes: random seed, resource limits, callbacks and cancellation.
struct Context {
    std::uint64_t seed = 1;
    /// 0 uses every core that the process may use. Fewer are used if memory is short.
    int threads = 0;
    /// The budget in bytes. 0 allows 80% of `machine_memory()`.
    std::size_t memory = 0;
    /// The bytes of `memory` that the caller or an outer job already uses.
    std::size_t memory_held = 0;
    /// Like `on_note`, called only on the thread that called scena. It may throw to end the job.
    std::function<void(const Progress&)> on_progress = {};
    /// Receives informational messages, such as how many genes matched.
    std::function<void(std::string_view)> on_note = {};
    /// When triggered, the job throws `Cancelled`.
    StopToken stop = {};
    /// The processes among which the cells are partitioned, such as `MpiReduction{}`.
    Communicator team = {};
    /// If true, a workflow counts the process's resident memory against `memory`, as the command
    /// does. Otherwise it counts only its own allocations.
    bool budget_covers_process = false;
    /// The bytes that later steps of the job need in addition. `MemoryError` includes them in the
    /// budget that it suggests.
    std::size_t memory_later = 0;

    template <class... Parts>
    void note(const Parts&... parts) const {
        if (on_note) emit_note({detail::TextPart(parts)...});
    }

    void throw_if_cancelled() const {
        if (stop.stop_requested()) throw Cancelled{};
    }

    /// Returns a copy without `on_note`, for an inner job whose notes should be suppressed.
    [[nodiscard]] Context without_notes() const {
        Context inner = *this;
        inner.on_note = nullptr;
        return inner;
    }

private:
    [[gnu::noinline]] void emit_note(detail::TextParts parts) const {
        const std::string text = detail::TextPart::join(parts);
        if (!detail::ThreadPool::inside()) return on_note(text);
        detail::ThreadPool::post([notify = on_note, text] { notify(text); });
        detail::ThreadPool::deliver();
    }
};

}  // namespace scena::inline SCENA_ABI
