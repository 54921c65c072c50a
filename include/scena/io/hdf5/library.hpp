#pragma once

#include <algorithm>
#include <cstdint>

#include <memory>
#include <mutex>
#include <string>

#include "scena/core/config.hpp"

/// The global lock on the HDF5 library, and RAII handles for its ids.

#if SCENA_HAVE_HDF5
#include <hdf5.h>

namespace scena::inline SCENA_ABI::hdf5 {

/// Held around every call, since HDF5 is seldom built thread-safe. It also suppresses HDF5's
/// printing of errors.
class Lock {
public:
    Lock() : held_(mutex()) {
        ++depth_;
        H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
        H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    }
    ~Lock() {
        H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_);
        --depth_;
    }
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;

    /// True if the calling thread may be inside the HDF5 library. Async-signal-safe.
    [[nodiscard]] static bool is_held_by_this_thread() { return depth_ > 0; }

private:
    static std::recursive_mutex& mutex() {
        static std::recursive_mutex instance;
        return instance;
    }

    static inline thread_local int depth_ = 0;
    std::scoped_lock<std::recursive_mutex> held_;
    H5E_auto2_t printer_ = nullptr;
    void* printer_data_ = nullptr;
};

/// Shared ownership of any HDF5 id. A failed call's id is held too, and is not `valid`.
class Handle {
public:
    Handle() = default;
    explicit Handle(hid_t id) : id_(id) {
        if (id < 0) return;
        owner_ = {nullptr, [id](void*) {
                      const Lock lock;
                      H5Idec_ref(id);
                  }};
    }

    [[nodiscard]] bool valid() const { return id_ >= 0; }
    operator hid_t() const { return id_; }

private:
    hid_t id_ = -1;
    std::shared_ptr<void> owner_;
};

/// The innermost cause of the last failed call. Needs the lock.
[[nodiscard]] inline std::string last_error() {
    std::string cause;
    const auto first = [](unsigned position, const H5E_error2_t* error, void* text) -> herr_t {
        if (position == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
        return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, first, &cause);
    return cause;
}

/// File access properties without caches. HDF5 then transfers uncompressed data directly, and a
/// full disk fails the call that writes. Needs the lock.
[[nodiscard]] inline Handle make_unbuffered_access() {
    Handle access(H5Pcreate(H5P_FILE_ACCESS));
    H5Pset_cache(access, 0, 0, 0, 0);
    H5Pset_sieve_buf_size(access, 0);
#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && H5_VERS_MINOR == 10)
    // Cluster file systems often have no locks.
    H5Pset_file_locking(access, false, true);
#endif
    return access;
}

[[nodiscard]] inline Handle string_type(std::size_t size, H5T_cset_t characters) {
    Handle type(H5Tcopy(H5T_C_S1));
    H5Tset_size(type, size);
    H5Tset_cset(type, characters);
    if (size != H5T_VARIABLE) H5Tset_strpad(type, H5T_STR_NULLPAD);
    return type;
}

}  // namespace scena::inline SCENA_ABI::hdf5

#endif
