#pragma once

#include <memory>
#include <optional>
#include <string>

#include "scena/data/cell_source.hpp"
#include "scena/data/cell_table.hpp"
#include "scena/io/counts/held_counts.hpp"
#include "scena/workflow/result.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// How to read a file of counts.
struct FileSettings {
    std::string layer = {};
    Path gene_map = {};
    bool cells_in_rows = false;
    bool genes_in_rows = false;

    void describe(SettingList& list) {
        list.add(
            "layer", layer,
            "Matrix of an .h5ad, .h5mu or loom file (X, raw, a layer), or genome of a 10x file");
        list.add("cells_in_rows", cells_in_rows, "The table has one row for each cell");
        list.add("genes_in_rows", genes_in_rows, "The table has one row for each gene")
            .excludes("cells_in_rows");
        list.add("gene_map", gene_map, "Table of gene ids and symbols");
    }

    [[nodiscard]] CountsOptions options() const {
        const auto rows = cells_in_rows   ? Orientation::cells_in_rows
                          : genes_in_rows ? Orientation::genes_in_rows
                                          : Orientation::detect;
        return {.layer = layer, .orientation = rows, .gene_map = gene_map};
    }
};

/// The inputs in memory from which an estimate was made. With them a later job finds the estimate's
/// cells again, as it does those of a file: it reads them alike, and checks that they are
/// unchanged.
struct Origin {
    std::shared_ptr<const HeldCounts> counts = {};
    CellTable columns = {};
};

/// A workflow's counts, from `path`, `source` or `held`, and what is known about their cells.
struct CountsInput {
    Path path = {};
    FileSettings file = {};
    /// Counts in memory, or any other cell source.
    std::optional<Cells> source = {};
    /// An annotated matrix in memory, which `file` says how to read.
    std::shared_ptr<const HeldCounts> held = {};
    /// Annotations of the cells. Without `columns.cells`, the rows are in the order of the counts.
    CellTable columns = {};
    /// A file of more annotations.
    Path cells = {};
    /// Which cells to keep: COLUMN=VALUE or COLUMN!=VALUE. A further value, alone or with the same
    /// column, is an alternative; conditions on different columns must all hold.
    std::vector<std::string> where = {};
    /// The `columns` of the estimate that these counts were recalled from.
    CellTable earlier_columns = {};

    [[nodiscard]] bool empty() const { return path.empty() && !source && !held; }

    /// For messages.
    [[nodiscard]] std::string name() const {
        return held ? held->name : source ? "the counts" : path.string();
    }

    /// For a workflow whose counts are optional, `help` says what they are for.
    void describe(SettingList& list, const char* help = nullptr) {
        list.add("counts", path,
                 help != nullptr
                     ? help
                     : "Counts: a table, a 10x folder, .mtx, .h5, .h5ad, .h5mu or .loom")
            .is_positional = help == nullptr;
        file.describe(list);
        list.add("cells", cells, "Table of cells, with a column for each annotation");
        list.add("where", where,
                 "Keep only these cells, such as 'label=B cells,NK cells' or 'donor!=d4'")
            .value("COLUMN=VALUE,...");
    }

    /// The keys of a summary from which `recall` finds these counts again.
    [[nodiscard]] Json record() const {
        return {{"input", name()},
                {"reading",
                 {{"run_from", std::filesystem::current_path().string()},
                  {"in_memory", path.empty()},
                  {"layer", file.layer},
                  {"gene_map", file.gene_map.string()},
                  {"cells_in_rows", file.cells_in_rows},
                  {"genes_in_rows", file.genes_in_rows},
                  {"cells", cells.string()},
                  {"where", where}}}};
    }

    /// Fills in what was left out from the summary of `directory`, unless these are other counts.
    /// The input stays empty if the counts are gone.
    void recall(const Json& summary, const Path& directory, const Origin& origin = {}) {
        const Json reading = summary.value("reading", Json::object());
        if (source) return;
        const auto locate = [&](const Path& typed) -> Path {
            if (typed.empty()) return {};
            for (const Path& location :
                 {directory / reading.value("run_from", "") / typed, typed}) {
                if (std::filesystem::exists(location)) return location;
            }
            return {};
        };
        const Path counts =
            reading.value("in_memory", false) ? Path() : locate(summary.value("input", ""));
        if (empty()) held = origin.counts;
        if (empty()) path = counts;
        if (std::error_code missing;
            held ? held != origin.counts : !std::filesystem::equivalent(path, counts, missing))
            return;
        earlier_columns = origin.columns;
        if (file.layer.empty()) file.layer = reading.value("layer", "");
        if (file.gene_map.empty()) file.gene_map = locate(reading.value("gene_map", ""));
        if (!file.cells_in_rows && !file.genes_in_rows) {
            file.cells_in_rows = reading.value("cells_in_rows", false);
            file.genes_in_rows = reading.value("genes_in_rows", false);
        }
        if (where.empty()) where = reading.value("where", where);
        if (cells.empty()) cells = locate(reading.value("cells", ""));
    }
};

}  // namespace scena::inline SCENA_ABI::workflow
