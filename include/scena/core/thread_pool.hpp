#pragma once

#include <pthread.h>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "scena/core/blas_threads.hpp"
#include "scena/core/function_ref.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// The process-wide pool of helper threads. It grows to the largest number that any call requests,
/// and concurrent calls share it. A call never waits for a free helper: the calling thread does any
/// remaining work.
class ThreadPool {
public:
    /// The singleton. It is never destroyed, so that exit need not join it, and is recreated in a
    /// forked child, which inherits no threads.
    [[nodiscard]] static ThreadPool& shared() {
        static ThreadPool* pool = [] {
            pthread_atfork(nullptr, nullptr, [] { pool = new ThreadPool; });
            return new ThreadPool;
        }();
        return *pool;
    }

    /// True if this thread is in `run`, as the caller or as a helper.
    [[nodiscard]] static bool inside() { return call_ != nullptr; }

    /// Calls `work(0)` here, and `work(1)`, ... on as many of `helpers` as come free before that
    /// returns. After an exception it calls `on_cancel`, and rethrows once all have returned.
    void run(int helpers, FunctionRef<void(int)> work, FunctionRef<void()> on_cancel) {
        const BlasThreads serial_blas(1);
        Call call{.work = work, .on_cancel = on_cancel, .requested = helpers};
        {
            const std::scoped_lock lock(mutex_);
            for (; threads_ < helpers; ++threads_) std::thread([this] { run_helper(); }).detach();
            waiting_.push_back(&call);
        }
        for (int h = 0; h < helpers; ++h) requested_.notify_one();
        call_ = &call;
        run_guarded(call, [&] { work(0); });
        std::unique_lock lock(mutex_);
        std::erase(waiting_, &call);
        while (call.active_count > 0 || !call.messages.empty()) {
            call.changed.wait(lock,
                              [&] { return call.active_count == 0 || !call.messages.empty(); });
            lock.unlock();
            run_guarded(call, [] { deliver(); });
            lock.lock();
        }
        call_ = nullptr;
        if (call.failure) std::rethrow_exception(call.failure);
    }

    /// Queues `message` for the thread that called `run`. Requires `inside()`.
    static void post(std::function<void()> message) {
        const std::scoped_lock lock(shared().mutex_);
        call_->messages.push_back(std::move(message));
        call_->changed.notify_one();
    }

    /// Runs the queued messages if this thread called `run`, and does nothing otherwise.
    static void deliver() {
        if (call_ == nullptr || is_helper_) return;
        std::vector<std::function<void()>> messages;
        {
            const std::scoped_lock lock(shared().mutex_);
            messages.swap(call_->messages);
        }
        for (const auto& message : messages) message();
    }

private:
    struct Call {
        FunctionRef<void(int)> work;
        FunctionRef<void()> on_cancel;
        int requested = 0;
        int joined_count = 0;
        int active_count = 0;
        std::vector<std::function<void()>> messages = {};
        std::exception_ptr failure = {};
        std::condition_variable changed = {};
    };

    void run_guarded(Call& call, FunctionRef<void()> step) {
        try {
            step();
        } catch (...) {
            call.on_cancel();
            const std::scoped_lock lock(mutex_);
            if (!call.failure) call.failure = std::current_exception();
        }
    }

    [[noreturn]] void run_helper() {
        is_helper_ = true;
        BlasThreads::make_thread_serial();
        std::unique_lock lock(mutex_);
        for (;;) {
            requested_.wait(lock, [&] { return !waiting_.empty(); });
            Call& call = *(call_ = waiting_.front());
            const int worker = ++call.joined_count;
            if (worker == call.requested) waiting_.erase(waiting_.begin());
            ++call.active_count;
            lock.unlock();
            run_guarded(call, [&] { call.work(worker); });
            lock.lock();
            --call.active_count;
            call.changed.notify_one();
        }
    }

    static inline thread_local Call* call_ = nullptr;
    static inline thread_local bool is_helper_ = false;

    std::mutex mutex_;
    std::condition_variable requested_;
    std::vector<Call*> waiting_;
    int threads_ = 0;
};

}  // namespace detail

}  // namespace scena::inline SCENA_ABI
