#pragma once

#include <cmath>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "scena/data/gene_matrix.hpp"
#include "scena/workflow/settings/counts_input.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// The fields of an estimate's summary that later workflows need.
struct SavedEstimate {
    /// The group of cells, if this is a part of a grouped estimate.
    std::string group;
    /// The subdirectories of a grouped estimate.
    std::vector<Path> group_directories;
    /// True if the matrix has rows only for the genes of `against_all`.
    bool is_against_all = false;
    bool has_tests = false;
    Index tested_count = 0;
    Index significant_count = 0;
    Index listed_edge_count = 0;
};

/// An estimate of correlations for a later workflow, from a path or from memory.
struct EstimateInput {
    /// A result directory, a .npy file or a table.
    Path path = {};
    /// What `correlate` or `load` returned. It must outlive the call.
    const Result* result = nullptr;
    /// What `result` was made from, if that was in memory.
    Origin origin = {};
    /// Or a bare matrix of `size` genes, which is asked for once.
    std::function<GeneMatrix()> matrix = {};
    Index size = 0;

    [[nodiscard]] bool empty() const { return path.empty() && result == nullptr && !matrix; }
    [[nodiscard]] std::string name() const {
        return result != nullptr ? "the estimate" : matrix ? "the matrix" : path.string();
    }

    void describe(SettingList& list) {
        list.add("estimate", path, "A folder that `scena correlate` wrote, or a correlation matrix")
            .value("DIR|FILE")
            .positional();
    }

    /// The result directory that the path is, or whose matrix it is; else empty.
    [[nodiscard]] Path directory() const {
        if (std::filesystem::is_directory(path)) return path;
        const Path around = path.has_parent_path() ? path.parent_path() : ".";
        return path.filename() == "correlation.npy" &&
                       std::filesystem::exists(around / "summary.json")
                   ? around
                   : Path();
    }

    /// The approximate number of genes, from the size of the file.
    [[nodiscard]] Index rough_size() const {
        if (matrix) return size;
        if (result != nullptr) return result->summary.value("genes", Index{0});
        std::error_code unknown;
        const auto bytes = std::filesystem::file_size(
            std::filesystem::is_directory(path, unknown) ? path / "correlation.npy" : path,
            unknown);
        return unknown ? 0 : std::lround(std::sqrt(bytes / sizeof(float)));
    }

    /// Default values for a bare matrix.
    SCENA_DECLARED [[nodiscard]] SavedEstimate read_summary() const;

    /// The groups of a grouped estimate; none for any other.
    SCENA_DECLARED [[nodiscard]] std::vector<EstimateInput> list_groups() const;

    /// The matrix alone, unchecked.
    SCENA_DECLARED [[nodiscard]] GeneMatrix read(const Context& context) const;
};

/// A symmetric matrix of genes, with what its result says of it; a bare file has an empty summary.
struct EarlierEstimate {
    GeneMatrix correlation;
    Json summary = Json::object();
    Path directory;
    Origin origin;
    /// Of each gene's log values, if the result has it.
    std::optional<VectorD> variance;

    /// For a result of `against_all`, the gene of each column of `correlation.values`.
    Indices listed_genes;

    /// A result of `against_all` is an error unless `accept_against_all` is set.
    SCENA_DECLARED EarlierEstimate(const EstimateInput& input, const Context& context,
                                   bool accept_against_all = false);

    /// Whether the source of this name has any weight in the estimate, alone or in a blend.
    [[nodiscard]] bool used_prior(std::string_view source) const {
        const Json weights = summary.value("weights", Json::object());
        for (const auto& [member, weight] : weights.items()) {
            if (contains(member, source) && weight != 0) return true;
        }
        return false;
    }
};

}  // namespace scena::inline SCENA_ABI::workflow

#if !SCENA_COMPILED
#include "scena/workflow/inputs/earlier_estimate.ipp"
#endif
