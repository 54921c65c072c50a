#include <deque>
#include <filesystem>
#include <fstream>
#include <set>

#include "scena/io/read_matrix.hpp"
#include "scena/workflow/migration.hpp"
#include "scena/workflow/outputs/matrix_copies.hpp"
#include "scena/workflow/outputs/table_files.hpp"
#include "scena/workflow/outputs/table_output.hpp"
#include "scena/workflow/result_folder.hpp"

namespace scena::inline SCENA_ABI::workflow {

namespace detail {

/// Applies `change` to the summary's working directory. It is absolute in memory, and relative to
/// the result on disk, so that a project directory can be moved.
inline void change_run_from(Json& summary, const std::function<Path(const Path&)>& change) {
    const Json::json_pointer location("/reading/run_from");
    if (summary.contains(location))
        summary[location] = change(summary[location].get<std::string>()).string();
}

/// `own` lists the result's files; a copy that lacks the list is taken whole.
inline Result load_directory(const Path& top, const Path& subdirectory, const std::set<Path>& own,
                             const Context& context) {
    const Path directory = subdirectory.empty() ? top : top / subdirectory;
    Result result{.summary = read_summary(directory)};
    change_run_from(result.summary,
                    [&](const Path& relative) { return resolve_output(directory / relative); });
    if (!subdirectory.empty()) result.summary["folder"] = subdirectory.filename().string();
    const std::set<Path> paths{std::filesystem::directory_iterator(directory), {}};
    for (const Path& path : paths) {
        const Path name = path.filename();
        const std::string stem = path.stem().string();
        const bool is_part = std::filesystem::is_directory(path);
        const Path needed = is_part ? name / "summary.json" : name;
        if (name == "summary.json" || stem.starts_with('.') ||
            !(own.empty() ? std::filesystem::exists(directory / needed)
                          : own.contains(subdirectory / needed)))
            continue;
        if (is_part) {
            result.parts.push_back(load_directory(top, subdirectory / name, own, context));
        } else if (name == "dropped.tsv") {
            const Table table = read_table(path);
            for (Index r = 0; r < table.rows(); ++r)
                result.dropped.push_back(
                    {table["kind"].text(r), table["name"].text(r), table["reason"].text(r)});
        } else if (name == "report.html") {
            result.page = concat(std::ifstream(path).rdbuf());
        } else if (name.extension() == ".npy") {
            result.matrices[stem] = {read_npy(path, context)};
        } else if (name.extension() == ".tsv") {
            result.tables[stem] = read_table(path);
        } else if (name.extension() == ".txt") {
            result.names[stem] = read_names(path);
        } else {
            result.files[name.string()] = [from = std::filesystem::absolute(path)](const Path& to) {
                std::filesystem::copy_file(from, to);
            };
        }
    }
    migrate_result(result);
    return result;
}

}  // namespace detail

SCENA_DEFINED void ResultDirectory::write(const Result& result, const Path& subdirectory,
                                          const Context& context) const {
    write_files(
        result, subdirectory,
        [&](const std::string& name, const Path& path, NpyOrder order) {
            write_npy(path, result.matrix(name), order);
        },
        context);
}

SCENA_DEFINED void ResultDirectory::write_and_release(Result& result, const Path& subdirectory,
                                                      const Context& context) const {
    write_files(
        result, subdirectory,
        [&](const std::string& name, const Path& path, NpyOrder order) {
            write_npy_and_release(path, std::move(result.matrices.at(name).values), order);
        },
        context);
    result.matrices.clear();
}

SCENA_DEFINED void ResultDirectory::write_files(const Result& result, const Path& subdirectory,
                                                const MatrixWriter& write_matrix,
                                                const Context& context) const {
    const auto file = [&](const std::string& name) {
        context.throw_if_cancelled();
        return staged_.file(subdirectory / name);
    };
    write_copies(result, output_.format, file, context);
    // The system copies a matrix on one thread, while the others turn tables into text.
    std::deque<std::function<void()>> tasks;
    for (const auto& named : result.matrices) {
        const bool is_symmetric = named.second.slot.starts_with("varp/");
        tasks.emplace_back([&, path = file(named.first + ".npy"), is_symmetric] {
            write_matrix(named.first, path, is_symmetric ? NpyOrder::symmetric : NpyOrder::columns);
        });
    }
    std::deque<TableOutput> tables;
    for (const auto& [name, table] : result.tables) {
        TableOutput& output = tables.emplace_back(file(name + ".tsv"), table);
        for (const Range rows : output.blocks())
            tasks.emplace_back([&output, rows] { output.write(rows); });
    }
    parallel_for(context, std::ssize(tasks), [&](Index task, int) { tasks[task](); });
    for (TableOutput& table : tables) table.close();
    for (const auto& [name, names] : result.names) write_names(file(name + ".txt"), names);
    for (const auto& [name, write_file] : result.files) write_file(file(name));
    if (!result.dropped.empty()) {
        TableWriter table(file("dropped.tsv"), {"kind", "name", "reason"});
        for (const auto& item : result.dropped) table.row(item.kind, item.name, item.reason);
        table.close();
    }
    if (!result.page.empty()) write_text(file("report.html"), result.page);
    for (const Result& part : result.parts)
        write(part, subdirectory / part.summary.value("folder", ""), context);
    Json summary = result.summary;
    detail::change_run_from(summary, [&](const Path& location) {
        return std::filesystem::proximate(location, resolve_output(output_.out / subdirectory));
    });
    write_text(file("summary.json"), json_text(summary));
}

SCENA_DEFINED void ResultDirectory::reject_other_command() const {
    const Json earlier = Json::parse(std::ifstream(output_.out / "summary.json"), nullptr, false);
    if (earlier.contains("format_version") && earlier.contains("command") &&
        earlier["command"] != command_) {
        throw_input_error(output_.out, "holds a result of the command ", earlier["command"].dump(),
                          ", which this one would destroy; choose another ", setting("out"));
    }
}

SCENA_DEFINED void save(const Result& result, Output output, const Context& context) {
    SettingList list;
    output.describe_with_format(list);
    for (Setting& each : list.all()) each.store(each.texts().front());

    ResultDirectory directory(std::move(output), result.summary.value("command", ""));
    directory.write(result, {}, context);
    directory.commit(context);
}

SCENA_DEFINED Json read_summary(const Path& directory) {
    const Path path = directory / "summary.json";
    if (!std::filesystem::exists(path))
        throw_input_error(directory, "is not a result folder: it has no summary.json");
    Json summary = Json::parse(std::ifstream(path), nullptr, false);
    if (!summary.contains("format_version"))
        throw_input_error(path, "is damaged: it is not JSON with a format_version");
    if (const Json& version = summary["format_version"];
        !version.is_number_integer() || version < 1 || version > result_format_version) {
        throw_input_error(path, "has the format version ", summary["format_version"].dump(),
                          " and this scena reads versions 1 to ", result_format_version,
                          "; use the scena that wrote it, or make the result again");
    }
    return summary;
}

SCENA_DEFINED Result load(const Path& directory, const Context& context) {
    const std::set<Path> own = StagedDirectory::listed_files(directory);
    for (const Path& name : own) {
        if (name.extension() == ".npy" && !std::filesystem::exists(directory / name))
            throw_input_error(directory, "has lost its ", name.string(), "; make the result again");
    }
    return detail::load_directory(directory, {}, own, context);
}

}  // namespace scena::inline SCENA_ABI::workflow
