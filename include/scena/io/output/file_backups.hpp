#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <utility>
#include <vector>

#include "scena/core/context.hpp"
#include "scena/io/output/staging.hpp"

namespace scena::inline SCENA_ABI {

/// The first unused path of NAME.backup, NAME.backup2, ...
[[nodiscard]] inline Path find_backup_path(const Path& file) {
    Path backup = concat(file.string(), ".backup");
    for (int copy = 2; exists(std::filesystem::symlink_status(backup)); ++copy)
        backup = concat(file.string(), ".backup", copy);
    return backup;
}

/// Keeps each of `files` that exists and whose contents `write` changes as NAME.backup. `write`
/// must replace a file by renaming, as `StagedFile` does, since a backup is a hard link where
/// possible.
template <class Write>
void write_with_backups(const std::vector<Path>& files, const Context& context,
                        const Write& write) {
    std::vector<std::pair<Path, Path>> backups;
    const auto remove_unchanged = [&] {
        std::erase_if(backups, [](const auto& paths) {
            using Bytes = std::istreambuf_iterator<char>;
            std::ifstream current(paths.first, std::ios::binary);
            std::ifstream previous(paths.second, std::ios::binary);
            std::error_code ignored;
            return (equivalent(paths.first, paths.second, ignored) ||
                    (current && previous &&
                     std::equal(Bytes(current), Bytes(), Bytes(previous), Bytes()))) &&
                   std::filesystem::remove(paths.second, ignored);
        });
    };
    try {
        for (const Path& file : files) {
            if (!is_regular_file(file)) continue;
            const Path backup = find_backup_path(file);
            std::error_code error;
            std::filesystem::create_hard_link(resolve_output(file), backup, error);
            if (error) std::filesystem::copy_file(file, backup);
            backups.emplace_back(file, backup);
        }
        context.throw_if_cancelled();
        write();
    } catch (...) {
        remove_unchanged();
        throw;
    }
    remove_unchanged();
    for (const auto& [file, backup] : backups)
        context.note("the previous ", file.string(), " is kept as ", backup.filename().string());
}

}  // namespace scena::inline SCENA_ABI
