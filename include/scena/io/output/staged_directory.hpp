#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "scena/core/context.hpp"
#include "scena/io/output/file_backups.hpp"
#include "scena/io/output/output_file.hpp"

namespace scena::inline SCENA_ABI {

/// A result directory that is written to a staging directory and moved to its target on `commit`.
/// It replaces the files of an earlier result, which a hidden manifest lists, and keeps all other
/// files.
class StagedDirectory {
public:
    explicit StagedDirectory(const Path& target)
        : shown_(target),
          target_(checked(target)),
          workspace_(std::filesystem::exists(target_) ? target_ : target_.parent_path(), target) {
        std::filesystem::create_directory(fresh());
    }

    /// The staging path for the result's file `name`, such as "T cell/edges.tsv".
    [[nodiscard]] Path file(const Path& name) const {
        if (!is_inside_directory(name))
            throw OutputError(name, "it would be outside the result directory");
        std::filesystem::create_directories((fresh() / name).parent_path());
        return fresh() / name;
    }

    /// The files of the result in `directory`, according to its manifest.
    SCENA_DECLARED [[nodiscard]] static std::set<Path> listed_files(const Path& directory) {
        std::set<Path> names;
        std::ifstream list(directory / list_name);
        for (std::string name; std::getline(list, name);) {
            if (is_inside_directory(name)) names.insert(name);
        }
        return names;
    }

    /// True if `commit` would remove `path` as a part of the earlier result.
    SCENA_DECLARED [[nodiscard]] bool replaces(const Path& path) const {
        std::error_code error;
        const Path real = std::filesystem::canonical(path, error);
        return !error && earlier_files().contains(real.lexically_relative(target_));
    }

    /// Commits to one directory are serialised by a lock. `check` runs under that lock, and may
    /// throw.
    SCENA_DECLARED void commit(const Context& context = {},
                               const std::function<void()>& check = {}) {
        std::set<Path> names;
        for (const auto& entry : std::filesystem::recursive_directory_iterator(fresh())) {
            if (!entry.is_directory()) names.insert(entry.path().lexically_relative(fresh()));
        }
        write_names(fresh() / list_name, {names.begin(), names.end()});
        names.insert(list_name);
        context.throw_if_cancelled();
        std::error_code error;
        if (!std::filesystem::exists(target_)) {
            std::filesystem::rename(fresh(), target_, error);
            if (!error) return;
            if (!std::filesystem::is_directory(target_)) throw OutputError(shown_, error.message());
        }
        const DirectoryLock directory_lock(target_ / ".scena-lock");
        if (check) check();
        const Path earlier = workspace_.path() / Workspace::earlier;
        const std::set<Path> stale = earlier_files();
        try {
            for (const auto& name : stale) move(target_ / name, earlier / name);
            for (const auto& name : names) {
                if (present(target_ / name)) back_up_user_file(target_ / name, context);
                move(fresh() / name, target_ / name);
            }
        } catch (...) {
            for (; !moves_.empty(); moves_.pop_back())
                std::filesystem::rename(moves_.back().second, moves_.back().first);
            std::filesystem::remove_all(earlier, error);
            throw;
        }
        std::filesystem::rename(earlier, workspace_.path() / "replaced", error);
        for (const auto& name : stale) {
            // Removes only empty directories.
            for (Path up = name.parent_path(); !up.empty(); up = up.parent_path())
                rmdir((target_ / up).c_str());
        }
    }

private:
    static constexpr const char* list_name = ".scena-files";

    /// An exclusive lock on a directory, through a lock file that is removed on release.
    class DirectoryLock {
    public:
        explicit DirectoryLock(Path file) : file_(std::move(file)) {
            while (lock_.emplace(file_, true).held() && !lock_->is_on(file_)) {
            }
        }
        ~DirectoryLock() { unlink(file_.c_str()); }

    private:
        Path file_;
        std::optional<FileLock> lock_;
    };

    static Path checked(const Path& target) {
        Path resolved = resolve_output(target);
        if (std::filesystem::exists(resolved) && !std::filesystem::is_directory(resolved)) {
            throw OutputError(target, "it exists and is not a directory");
        }
        return resolved;
    }

    static bool is_inside_directory(const Path& name) {
        return !name.empty() && name.is_relative() &&
               std::find(name.begin(), name.end(), "..") == name.end();
    }

    static bool present(const Path& path) {
        return std::filesystem::exists(std::filesystem::symlink_status(path));
    }

    [[nodiscard]] Path fresh() const { return workspace_.path() / "new"; }

    SCENA_DECLARED [[nodiscard]] std::set<Path> earlier_files() const {
        std::set<Path> names = listed_files(target_);
        std::erase_if(names, [&](const Path& name) {
            const Path path = target_ / name;
            return !std::filesystem::is_regular_file(path) || resolve_output(path) != path;
        });
        if (present(target_ / list_name)) names.insert(list_name);
        return names;
    }

    /// Backs up a user's file that has the same name as one of the result's.
    void back_up_user_file(const Path& path, const Context& context) {
        const Path kept = find_backup_path(path);
        move(path, kept);
        context.note(path.string(), " was not part of an earlier result, and is kept as ",
                     kept.filename().string());
    }

    void move(const Path& from, const Path& to) {
        std::error_code error;
        std::filesystem::create_directories(to.parent_path(), error);
        if (!error) std::filesystem::rename(from, to, error);
        if (error) throw OutputError(shown_, error.message());
        moves_.emplace_back(from, to);
    }

    Path shown_;
    Path target_;
    Workspace workspace_;
    std::vector<std::pair<Path, Path>> moves_;
};

}  // namespace scena::inline SCENA_ABI
