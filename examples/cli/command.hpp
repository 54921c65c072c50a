#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "scena/core/context.hpp"
#include "scena/workflow/settings/settings.hpp"

namespace scena::cli {

/// Converts a setting's `name` to its command-line flag.
[[nodiscard]] inline std::string format_flag(std::string_view name) {
    std::string flag = concat("--", name);
    std::replace(flag.begin(), flag.end(), '_', '-');
    return flag;
}

/// Returns the library's `message` with each setting written as a flag.
[[nodiscard]] inline std::string format_settings_as_flags(std::string_view message) {
    return reword(message, [](std::string_view name, std::string_view value) {
        return value.empty() ? format_flag(name) : concat(format_flag(name), ' ', value);
    });
}

/// Hooks that initialise and finalise a multi-process job. scena-mpi replaces the defaults.
struct Launcher {
    Communicator (*join)() = [] { return Communicator{}; };
    /// Called only after success. A process that fails exits, which aborts the other ranks.
    void (*leave)() = [] {};
};

inline Launcher& launcher() {
    static Launcher chosen;
    return chosen;
}

struct Command {
    std::string name;
    std::string description;
    bool supports_mpi = false;
    std::function<void(workflow::SettingList&)> describe;
    /// `arguments` is the command line, after the program's name.
    std::function<void(const std::vector<std::string>& arguments, const Context&)> run;
};

/// One command for each workflow of workflow/registry.hpp.
[[nodiscard]] std::vector<Command> list_commands();

}  // namespace scena::cli
