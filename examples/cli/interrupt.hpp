#pragma once

#include <atomic>
#include <csignal>

namespace scena::cli {

/// Turns Ctrl-C and SIGTERM into a stop request, so that the job unwinds and removes its partial
/// output. A second signal ends the process at once.
class Interrupt {
public:
    Interrupt() {
        struct sigaction action{};
        action.sa_handler = [](int signal) { received_ = signal; };
        action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
        sigaction(SIGINT, &action, nullptr);
        sigaction(SIGTERM, &action, nullptr);
        // A write past the file size limit should fail like one to a full disk.
        std::signal(SIGXFSZ, SIG_IGN);
    }

    [[nodiscard]] static bool stop_requested() { return received_ != 0; }
    /// The number of the signal received, or 0.
    [[nodiscard]] static int received() { return received_; }

private:
    static inline std::atomic<int> received_ = 0;
};

}  // namespace scena::cli
