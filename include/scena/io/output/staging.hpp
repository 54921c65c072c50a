#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include "scena/io/text/input_file.hpp"

namespace scena::inline SCENA_ABI {

/// Thrown if output cannot be written. Existing files are unchanged.
class OutputError : public Error {
public:
    OutputError(const Path& path, std::string_view cause)
        : Error(path.string(), ": cannot be written: ", cause) {}
};

/// An exclusive lock on a file, which is created if missing. NFS shares the locks of files between
/// nodes, but not those of directories.
class FileLock {
public:
    FileLock(const Path& file, bool wait)
        : descriptor_(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
        held_ = descriptor_ >= 0 && flock(descriptor_, wait ? LOCK_EX : LOCK_EX | LOCK_NB) == 0;
    }
    ~FileLock() {
        if (descriptor_ >= 0) close(descriptor_);
    }
    FileLock(const FileLock&) = delete;
    FileLock& operator=(const FileLock&) = delete;

    [[nodiscard]] bool held() const { return held_; }

    /// False if the previous holder removed `file` while this one waited.
    [[nodiscard]] bool is_on(const Path& file) const {
        struct stat own{};
        struct stat named{};
        return fstat(descriptor_, &own) == 0 && stat(file.c_str(), &named) == 0 &&
               own.st_ino == named.st_ino;
    }

private:
    int descriptor_;
    bool held_;
};

/// A hidden staging directory, from which output is renamed to its target. The destructor removes
/// it with its contents. One that a killed process left is removed by the next `Workspace` in the
/// same parent.
class Workspace {
public:
    /// The name under which earlier output is kept while it is replaced. Clean-up never removes it.
    static constexpr const char* earlier = "earlier";

    /// `target` is the output's final path, for messages.
    Workspace(const Path& parent, const Path& target) {
        std::error_code error;
        std::filesystem::create_directories(parent, error);
        if (error) throw OutputError(target, error.message());
        sweep(parent);
        std::string name = (parent / own_prefix()).string() + "XXXXXX";
        if (mkdtemp(name.data()) == nullptr) throw OutputError(target, detail::system_reason());
        path_ = name;
        // The lock file is renamed only once it is locked, so that the workspace never looks
        // abandoned.
        if (alive_.emplace(path_ / ".starting", true).held())
            std::filesystem::rename(path_ / ".starting", path_ / alive, error);
    }
    ~Workspace() { remove(); }
    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;

    [[nodiscard]] const Path& path() const { return path_; }

    void remove() {
        if (!alive_) return;
        // NFS cannot remove a file that is open.
        alive_.reset();
        std::error_code ignored;
        if (!holds_earlier(path_)) std::filesystem::remove_all(path_, ignored);
    }

private:
    static constexpr const char* prefix = ".scena-partial-";
    static constexpr const char* alive = ".alive";

    static std::string own_prefix() {
        std::array<char, 65> host{};
        gethostname(host.data(), host.size() - 1);
        return concat(prefix, host.data(), '@');
    }

    static bool holds_earlier(const Path& workspace) {
        std::error_code ignored;
        return std::filesystem::exists(workspace / earlier, ignored);
    }

    /// A cluster's file system may keep locks local to a node, so another host's workspace counts
    /// as abandoned only after a timeout longer than any job.
    static bool abandoned(const Path& workspace) {
        std::error_code error;
        const auto made = std::filesystem::last_write_time(workspace, error);
        const bool old =
            !error && std::filesystem::file_time_type::clock::now() - made > std::chrono::days(30);
        const bool own = workspace.filename().string().starts_with(own_prefix()) &&
                         std::filesystem::exists(workspace / alive, error);
        return (old || own) && !holds_earlier(workspace) &&
               FileLock(workspace / alive, false).held();
    }

    static void sweep(const Path& parent) {
        std::error_code ignored;
        for (const auto& entry : std::filesystem::directory_iterator(parent, ignored)) {
            if (entry.path().filename().string().starts_with(prefix) && abandoned(entry.path()))
                std::filesystem::remove_all(entry.path(), ignored);
        }
    }

    Path path_;
    std::optional<FileLock> alive_;
};

/// Returns `target` as an absolute path, with symbolic links resolved and no trailing slash.
[[nodiscard]] inline Path resolve_output(const Path& target) {
    std::error_code error;
    Path resolved = std::filesystem::absolute(target, error);
    if (!error) resolved = std::filesystem::weakly_canonical(resolved, error);
    if (error) throw OutputError(target, error.message());
    return resolved.has_filename() ? resolved : resolved.parent_path();
}

/// A file that is written at `path()` and renamed atomically to its target on `commit`.
class StagedFile {
public:
    explicit StagedFile(const Path& target)
        : shown_(target),
          target_(resolve_output(target)),
          workspace_(target_.parent_path(), target) {
        if (std::filesystem::exists(target_) && !std::filesystem::is_regular_file(target_)) {
            throw OutputError(target, "it exists and is not an ordinary file");
        }
    }

    [[nodiscard]] Path path() const { return workspace_.path() / "new"; }

    [[noreturn]] void fail(std::string_view cause) const { throw OutputError(shown_, cause); }

    void commit() {
        std::error_code error;
        std::filesystem::rename(path(), target_, error);
        if (error) fail(error.message());
        workspace_.remove();
    }

private:
    Path shown_;
    Path target_;
    Workspace workspace_;
};

/// Throws `OutputError` if `target` cannot be written, so that a job can fail before it starts.
inline void require_writable(const Path& target) {
    const StagedFile trial(target);
}

}  // namespace scena::inline SCENA_ABI
