#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "scena/pipeline/prepare.hpp"
#include "scena/workflow/result.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// How to read the cells: the same in every workflow, and kept in the summary so that a later one
/// reads them alike.
struct CellSettings {
    std::string normalize = "depth";
    std::string values = "counts";
    /// Columns of the cells whose effects are removed.
    std::vector<std::string> covariates = {};
    /// robust, total, or a column of the cells.
    std::string depth = "robust";
    std::string noise = "auto";

    void describe_normalize(SettingList& list) {
        list.add("normalize", normalize, "Scale cells to one depth, or not, as in the paper")
            .choices({"depth", "none"});
    }

    void describe_model(SettingList& list) {
        list.add("depth", depth,
                 "Each cell's depth: one that no few genes can move, its total, or a column of the "
                 "cells")
            .value("robust|total|COLUMN");
        list.add("noise", noise,
                 "Whether a count is one molecule, as with UMIs, or amplified, as reads are")
            .choices({"auto", "counting", "amplified"});
    }

    void describe(SettingList& list) {
        describe_normalize(list);
        list.add("values", values, "What the numbers are")
            .choices({"counts", "tpm", "rpkm", "cpm", "log"});
        list.add("covariates", covariates,
                 "Columns of the cells whose effects are removed; NAME:category or NAME:number "
                 "states the kind");
        describe_model(list);
    }

    [[nodiscard]] Json record() const {
        return {{"values", values},
                {"normalize", normalize},
                {"covariates", covariates},
                {"depth", depth},
                {"noise", noise}};
    }

    [[nodiscard]] static CellSettings recall(const Json& summary) {
        CellSettings settings;
        settings.normalize = summary.value("normalize", settings.normalize);
        settings.values = summary.value("values", settings.values);
        settings.covariates = summary.value("covariates", settings.covariates);
        settings.depth = summary.value("depth", settings.depth);
        settings.noise = summary.value("noise", settings.noise);
        return settings;
    }

    /// The same for cells that need not have these columns.
    [[nodiscard]] CellSettings for_other_cells() const {
        CellSettings plain;
        plain.normalize = normalize;
        plain.values = values;
        return plain;
    }

    /// Without what needs the counts: the covariates and any column of depths.
    [[nodiscard]] SampleOptions options() const {
        SampleOptions options;
        options.values = values == "counts" ? Values::counts
                         : values == "log"  ? Values::logs
                                            : Values::normalized;
        options.normalize = normalize == "none" ? Normalize::none : Normalize::depth;
        options.depth = lower_case(depth) == "robust"  ? Depth::robust
                        : lower_case(depth) == "total" ? Depth::total
                                                       : Depth::given;
        options.noise = noise == "counting"    ? Noise::counting
                        : noise == "amplified" ? Noise::amplified
                                               : Noise::automatic;
        return options;
    }
};

/// The names themselves, and those in any of them that is a file.
SCENA_DECLARED [[nodiscard]] std::vector<std::string> names_or_files(
    const std::vector<std::string>& words);

/// Which genes to analyse: the same words in every workflow.
struct GeneChoice {
    /// A number of genes with the highest means; "all" with a count; those "common" to every prior;
    /// or a file of names.
    std::string text;
    /// If not empty, these instead.
    std::vector<std::string> names;
    /// See `SampleOptions`. `include` may also name files.
    bool variable = false;
    std::vector<std::string> exclude = {};
    std::vector<std::string> include = {};

    GeneChoice(std::string word = {}) : text(std::move(word)) {}
    GeneChoice(const char* word) : text(word) {}
    GeneChoice(Index count) : text(std::to_string(count)) {}
    GeneChoice(std::vector<std::string> listed) : text("all"), names(std::move(listed)) {}

    void describe(SettingList& list) {
        list.add("genes", text,
                 "A number of genes with the highest means; all; common (to every prior); or a "
                 "file of names")
            .value("N|all|common|FILE");
        list.add("variable", variable,
                 "Take the genes that vary most for their mean, not those of the highest means");
        list.add("exclude", exclude, "Genes to leave out, such as 'RP[LS]*,MT-*'")
            .value("PATTERN,...");
        list.add("include", include, "Genes that must be in: names, or a file of them")
            .value("NAME,...");
    }

    [[nodiscard]] bool common() const { return normalize_token(text) == "common"; }

    /// Why a gene with counts is not in the result.
    [[nodiscard]] std::string reason() const {
        return "not chosen by " + setting("genes", names.empty() ? text : "") +
               (exclude.empty() ? "" : " and " + setting("exclude"));
    }

    /// Whether anything is asked beyond a workflow's own default.
    [[nodiscard]] bool given() const {
        return !text.empty() || variable || !exclude.empty() || !include.empty();
    }

    /// With the genes filled in. It reads any file, so call it before the counts are opened.
    SCENA_DECLARED [[nodiscard]] SampleOptions options() const;
};

}  // namespace scena::inline SCENA_ABI::workflow

#if !SCENA_COMPILED
#include "scena/workflow/settings/cell_settings.ipp"
#endif
