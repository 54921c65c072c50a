#pragma once

#include <dlfcn.h>
#include <pthread.h>

#include <condition_variable>
#include <mutex>
#include <utility>

#include "scena/core/config.hpp"

#if SCENA_HAVE_OPENBLAS
extern "C" {
void openblas_set_num_threads(int);
int openblas_get_num_threads();
}
#endif

namespace scena::inline SCENA_ABI {

/// Sets BLAS's thread count for one scope, so that BLAS threads never nest inside the pool's.
/// OpenBLAS has one count per process. So single-threaded scopes may overlap, a scope gets several
/// threads only if no other thread has one, and the last scope to end restores the original count.
class BlasThreads {
public:
    explicit BlasThreads(int count) {
        if (SCENA_HAVE_LAPACK == 0 || count == own_count_ || own_count_ > 1) return;
        // Read first: OpenBLAS may set OpenMP's count with its own.
        open_mp_before_ = exchange_open_mp_threads(1);
        if (count > 1 && !acquire_exclusive(count)) count = 1;
        if (count == own_count_) return;
        if (count == 1) acquire_serial();
        outer_count_ = std::exchange(own_count_, count);
        exchange_open_mp_threads(count);
        active_ = true;
    }

    ~BlasThreads() {
        if (!active_) return;
        release();
        exchange_open_mp_threads(open_mp_before_);
        own_count_ = outer_count_;
    }

    BlasThreads(const BlasThreads&) = delete;
    BlasThreads& operator=(const BlasThreads&) = delete;

    /// Makes BLAS single-threaded for the lifetime of the calling thread, which is a pool worker.
    static void make_thread_serial() {
        own_count_ = 1;
        if (SCENA_HAVE_LAPACK != 0) exchange_open_mp_threads(1);
    }

private:
    struct Shared {
        std::mutex mutex;
        std::condition_variable released;
        int scopes = 0;
        bool threaded = false;
        int original = 1;
    };

    /// The process-wide state. It is never destroyed, and is recreated in a forked child, where the
    /// scopes of the parent's other threads never end.
    static Shared& shared() {
        static Shared* state = [] {
            pthread_atfork(nullptr, nullptr, [] { state = new Shared; });
            return new Shared;
        }();
        return *state;
    }

    static int exchange_openblas_threads(int count) {
#if SCENA_HAVE_OPENBLAS
        const int before = openblas_get_num_threads();
        if (before != count) openblas_set_num_threads(count);
        return before;
#else
        return count;
#endif
    }

    /// Sets the calling thread's OpenMP thread count and returns the previous one. MKL and some
    /// builds of OpenBLAS use it. The functions are resolved with `dlsym`, since scena does not
    /// link OpenMP.
    static int exchange_open_mp_threads(int count) {
        static const auto get =
            reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "omp_get_max_threads"));
        static const auto set =
            reinterpret_cast<void (*)(int)>(dlsym(RTLD_DEFAULT, "omp_set_num_threads"));
        if (get == nullptr || set == nullptr) return count;
        const int before = get();
        set(count);
        return before;
    }

    static void acquire_serial() {
        Shared& all = shared();
        std::unique_lock lock(all.mutex);
        all.released.wait(lock, [&] { return !all.threaded; });
        if (all.scopes++ == 0) all.original = exchange_openblas_threads(1);
    }

    /// Gives BLAS `count` threads. Returns false if another thread has an open scope.
    static bool acquire_exclusive(int count) {
        Shared& all = shared();
        const std::scoped_lock lock(all.mutex);
        if (all.scopes > own_count_) return false;
        const int before = exchange_openblas_threads(count);
        if (all.scopes++ == 0) all.original = before;
        all.threaded = true;
        return true;
    }

    static void release() {
        Shared& all = shared();
        const std::scoped_lock lock(all.mutex);
        exchange_openblas_threads(--all.scopes == 0 ? all.original : 1);
        all.threaded = false;
        all.released.notify_all();
    }

    /// The thread count of this thread's innermost scope; 0 outside any scope.
    static inline thread_local int own_count_ = 0;

    bool active_ = false;
    int outer_count_ = 0;
    int open_mp_before_ = 1;
};

}  // namespace scena::inline SCENA_ABI
