#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "scena/core/context.hpp"
#include "scena/io/output/staging.hpp"

namespace scena::test {

using Names = std::vector<std::string>;

/// A temporary directory for one test's files.
class Scratch {
public:
    Scratch() { std::filesystem::create_directory(directory_); }

    [[nodiscard]] Path operator/(const Path& name) const { return directory_ / name; }

    Path write(const Path& name, std::string_view bytes) const {
        std::filesystem::create_directories((*this / name).parent_path());
        std::ofstream(*this / name, std::ios::binary) << bytes;
        return *this / name;
    }

    [[nodiscard]] std::string read(const Path& name) const {
        std::ostringstream bytes;
        bytes << std::ifstream(*this / name, std::ios::binary).rdbuf();
        return bytes.str();
    }

    /// The names of all its entries, including hidden ones.
    [[nodiscard]] std::set<std::string> list() const {
        std::set<std::string> names;
        for (const auto& entry : std::filesystem::recursive_directory_iterator(directory_)) {
            names.insert(entry.path().lexically_relative(directory_).string());
        }
        return names;
    }

private:
    Workspace workspace_{std::filesystem::temp_directory_path(), "a scratch directory"};
    Path directory_ = workspace_.path() / "files";
};

/// Checks that `work` throws a `scena::Error` whose message contains each of `parts`.
template <class Work>
void check_throws_input_error(const Work& work, std::initializer_list<std::string_view> parts) {
    std::string message = "nothing was thrown";
    try {
        static_cast<void>(work());
    } catch (const Error& error) {
        message = error.what();
    }
    for (const auto part : parts)
        CHECK_MESSAGE(contains(message, part), concat("'", part, "' is not in: ", message));
}

/// A context that collects its notes.
struct Notes {
    std::string text;
    Context context{.on_note = [this](std::string_view note) { text.append(note).append("\n"); }};
};

/// The same table as people and programs save it, from a clean one with commas.
[[nodiscard]] inline std::vector<std::string> saved_variants(const std::string& clean) {
    const auto replaced = [](std::string text, std::string_view from, std::string_view to) {
        for (auto at = text.find(from); at != std::string::npos;
             at = text.find(from, at + to.size()))
            text.replace(at, from.size(), to);
        return text;
    };
    std::string quoted = '"' + replaced(replaced(clean, ",", "\",\""), "\n", "\"\n\"");
    quoted.pop_back();
    return {clean,
            replaced(clean, "\n", "\r\n"),
            replaced(clean, "\n", "\r"),
            "\xef\xbb\xbf" + quoted,
            replaced(clean, ",", "\t"),
            replaced(replaced(clean, ",", ";"), ".", ","),
            replaced(clean, ",", " , "),
            replaced(clean, "\n", ",,\n"),
            replaced(clean, "\n", "\n\n,,\n"),
            "Table 1: my results\n\n" + clean,
            "Exported in May,,,\n# a comment, with, commas\n" + clean,
            "sep=;\n" + replaced(clean, ",", ";"),
            clean.substr(0, clean.size() - 1)};
}

}  // namespace scena::test
