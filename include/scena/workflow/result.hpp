#pragma once

#include <functional>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "scena/data/cell_source.hpp"
#include "scena/io/counts/deduplicate_genes.hpp"
#include "scena/workflow/settings/settings.hpp"
#include "scena/workflow/table.hpp"

namespace scena::inline SCENA_ABI {
class CountsFile;
}

namespace scena::inline SCENA_ABI::workflow {

using Json = nlohmann::ordered_json;

inline constexpr int result_format_version = 2;

[[nodiscard]] inline std::string json_text(const Json& value) {
    return value.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

/// What every summary starts with.
[[nodiscard]] inline Json new_summary(const std::string& command) {
    return {{"format_version", result_format_version},
            {"version", SCENA_VERSION},
            {"command", command}};
}

struct ResultMatrix {
    Matrix values;
    /// In an AnnData object: "X", or a key below "varp/", "obsm/" or "varm/". Empty for none.
    std::string slot = {};
    /// Of "obsm/": the matrix is components x cells, not cells x components.
    bool cells_in_columns = false;
};

/// What every workflow returns. It is a result folder in memory, so saving, loading and a front
/// end's conversions are each written once.
struct Result {
    /// summary.json.
    Json summary = Json::object();
    /// NAME.npy.
    std::map<std::string, ResultMatrix> matrices = {};
    /// NAME.tsv.
    std::map<std::string, Table> tables = {};
    /// NAME.txt, such as "genes".
    std::map<std::string, std::vector<std::string>> names = {};
    /// dropped.tsv.
    std::vector<Dropped> dropped = {};
    /// report.html.
    std::string page = {};
    /// Any other file, with the function that writes it.
    std::map<std::string, std::function<void(const Path&)>> files = {};
    /// Results in subfolders, such as those of groups of cells. Each has its "folder" in its
    /// summary.
    std::vector<Result> parts = {};
    /// The counts of the matrices' genes and cells. It may refer to the caller's, and is not
    /// loaded.
    std::optional<Cells> counts = {};
    /// What the job adds to the annotations of those cells.
    std::vector<CellColumn> cell_columns = {};
    /// The file that they came from, if any, whose annotations an .h5ad keeps.
    std::shared_ptr<const CountsFile> counts_file = {};
    /// The positions in that file or object of the cells that the matrices and tables describe.
    Indices cells_in_file = {};

    [[nodiscard]] const Matrix& matrix(const std::string& name) const {
        return matrices.at(name).values;
    }

    /// Lists as dropped those of `before` that `after` lacks. `kind` is "gene" or "cell".
    void drop_missing(const std::string& kind, const std::vector<std::string>& before,
                      const std::vector<std::string>& after, const std::string& reason) {
        if (before.size() == after.size()) return;
        const std::unordered_set<std::string_view> kept(after.begin(), after.end());
        for (const auto& name : before) {
            if (!kept.contains(name)) dropped.push_back({kind, name, reason});
        }
    }
};

/// Where a result goes, and what it records of the front end.
struct Output {
    /// A folder. If empty, the result is only returned.
    Path out = {};
    /// npy, or csv or h5ad for more copies of the matrices.
    std::string format = "npy";
    /// The command line, if there is one.
    std::vector<std::string> arguments = {};
    /// Puts the settings that the saved notes name in the front end's terms.
    std::function<std::string(std::string_view)> wording = [](std::string_view text) {
        return std::string(text);
    };
    /// If false, saving releases the matrices, and the returned result lacks them.
    bool keep = true;

    void describe(SettingList& list) { list.add("out", out, "Folder for the result").value("DIR"); }

    void describe_with_format(SettingList& list) {
        describe(list);
        auto& formats = list.add("format", format, "Also write the matrices in this format")
                            .choices({"npy", "csv"});
        if (SCENA_HAVE_HDF5 != 0) formats.allowed.emplace_back("h5ad");
    }
};

}  // namespace scena::inline SCENA_ABI::workflow
