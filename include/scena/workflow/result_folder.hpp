#pragma once

#include <functional>
#include <string>
#include <vector>

#include "scena/io/npy.hpp"
#include "scena/io/output/staged_directory.hpp"
#include "scena/workflow/result.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// The output directory of a result. Construct it before the work starts, so that an unwritable
/// path fails early. Nothing appears until `commit`.
class ResultDirectory {
public:
    ResultDirectory(Output output, std::string command)
        : output_(std::move(output)), command_(std::move(command)), staged_(output_.out) {
        reject_other_command();
    }

    /// Throws `InputError` if `commit` would replace `input`, the value of the setting `name`. A
    /// result's own genes.txt may select the genes of the next; it is backed up if it changes.
    void protect(const Path& input, std::string_view name) {
        if (!staged_.replaces(input)) return;
        if (name == "genes" && input.filename() == "genes.txt")
            return reused_inputs_.push_back(input);
        throw_input_error(input, "is part of the earlier result in ", output_.out.string(),
                          ", which the new one would replace; choose another ", setting("out"));
    }

    /// Writes `result` and its parts to the staging directory.
    SCENA_DECLARED void write(const Result& result, const Path& subdirectory,
                              const Context& context) const;
    /// The same, but moves the matrices out of `result` and frees them as they are written.
    SCENA_DECLARED void write_and_release(Result& result, const Path& subdirectory,
                                          const Context& context) const;

    void commit(const Context& context) {
        // Another command may have finished here meanwhile.
        write_with_backups(reused_inputs_, context,
                           [&] { staged_.commit(context, [&] { reject_other_command(); }); });
        context.note("wrote ", output_.out.string());
    }

private:
    using MatrixWriter = std::function<void(const std::string& name, const Path&, NpyOrder)>;

    SCENA_DECLARED void write_files(const Result& result, const Path& subdirectory,
                                    const MatrixWriter& write_matrix, const Context& context) const;
    SCENA_DECLARED void reject_other_command() const;

    Output output_;
    std::string command_;
    StagedDirectory staged_;
    std::vector<Path> reused_inputs_;
};

/// Writes a result that was kept in memory, as its workflow would have with this output.
SCENA_DECLARED void save(const Result& result, Output output, const Context& context = {});

/// The summary.json of a result folder whose format this version knows.
SCENA_DECLARED [[nodiscard]] Json read_summary(const Path& directory);

/// The result that any release saved, migrated to the current format. Fractions in its tables are
/// doubles.
SCENA_DECLARED [[nodiscard]] Result load(const Path& directory, const Context& context = {});

}  // namespace scena::inline SCENA_ABI::workflow

#if !SCENA_COMPILED
#include "scena/workflow/result_folder.ipp"
#endif
