#pragma once

#include <unistd.h>

#include <csignal>
#include <string>
#include <vector>

#include "scena/core/text.hpp"
#include "scena/io/hdf5/library.hpp"

namespace scena::cli {

/// The HDF5 library does not validate some sizes in a file, and can crash on a corrupt one. This
/// installs signal handlers that turn a crash inside HDF5 into a message and exit code 1. Other
/// crashes are re-raised.
inline void guard_hdf5([[maybe_unused]] const std::vector<std::string>& arguments) {
#if SCENA_HAVE_HDF5
    // After a corrupt file or a full disk, HDF5's exit handler also prints errors or crashes.
    H5dont_atexit();
    static std::string message = "scena: ";
    for (const auto& word : arguments) {
        if (contains(word, ".h5") || contains(word, ".loom")) message += word + ": ";
    }
    message +=
        "the HDF5 data is damaged (the HDF5 library crashed on it); download or copy the file "
        "again\n";
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT}) {
        std::signal(fault, [](int signal) {
            if (hdf5::Lock::is_held_by_this_thread() &&
                write(STDERR_FILENO, message.data(), message.size()) > 0)
                _exit(1);
            std::signal(signal, SIG_DFL);
            std::raise(signal);
        });
    }
#endif
}

}  // namespace scena::cli
