#include <filesystem>

#include "scena/io/read_matrix.hpp"
#include "scena/linalg/correlation.hpp"
#include "scena/workflow/inputs/earlier_estimate.hpp"
#include "scena/workflow/result_folder.hpp"

namespace scena::inline SCENA_ABI::workflow {

SCENA_DEFINED SavedEstimate EstimateInput::read_summary() const {
    SavedEstimate saved;
    if (result == nullptr && directory().empty()) return saved;
    const Json summary = result != nullptr ? result->summary : workflow::read_summary(directory());
    saved.group = summary.value("group", "");
    for (const Json& group : summary.value("groups", Json::array()))
        saved.group_directories.push_back(path / group.value("folder", ""));
    saved.is_against_all = summary.contains("listed");
    const Json edges = summary.value("edges", Json());
    saved.has_tests = edges.is_object();
    if (!saved.has_tests) return saved;
    saved.tested_count = edges.value("tested", Index{0});
    saved.significant_count = edges.value("significant", Index{0});
    saved.listed_edge_count = edges.value("listed", saved.significant_count);
    return saved;
}

SCENA_DEFINED std::vector<EstimateInput> EstimateInput::list_groups() const {
    std::vector<EstimateInput> groups;
    if (result != nullptr) {
        for (const Result& part : result->parts) groups.push_back({{}, &part, origin});
    } else {
        for (const Path& group : read_summary().group_directories) groups.push_back({group});
    }
    return groups;
}

SCENA_DEFINED GeneMatrix EstimateInput::read(const Context& context) const {
    if (empty()) throw SettingError("give the estimate as a path or as a result");
    if (matrix) return matrix();
    if (const auto groups = read_summary().group_directories; !groups.empty()) {
        throw_input_error(name(), "holds one result for each group; pass one of ",
                          format_name_list(std::vector<std::string>(groups.begin(), groups.end())));
    }
    if (result == nullptr) return read_gene_matrix(path, context);
    if (!result->matrices.contains("correlation") || !result->names.contains("genes"))
        throw_input_error(name(), "holds no correlations; pass a result of correlate");
    const Matrix& values = result->matrix("correlation");
    const auto& genes = result->names.at("genes");
    if (values.rows() != std::ssize(genes) || values.cols() != values.rows())
        throw_input_error(name(), "is ", values.rows(), " x ", values.cols(), " and names ",
                          genes.size(), " genes");
    return {GeneIndex(genes), values};
}

SCENA_DEFINED EarlierEstimate::EarlierEstimate(const EstimateInput& input, const Context& context,
                                               bool accept_against_all)
    : origin(input.origin) {
    if (accept_against_all && input.read_summary().is_against_all) {
        directory = input.result != nullptr ? Path() : input.directory();
        const Result loaded = input.result != nullptr ? Result() : load(directory, context);
        const Result& saved = input.result != nullptr ? *input.result : loaded;
        if (!saved.matrices.contains("against_all") || !saved.names.contains("genes") ||
            !saved.names.contains("listed"))
            throw_input_error(input.name(),
                              "lacks its matrix or gene names; make the result again");
        summary = saved.summary;
        correlation = {GeneIndex(saved.names.at("genes")), saved.matrix("against_all").transpose()};
        for (const std::string& name : saved.names.at("listed"))
            listed_genes.push_back(correlation.genes.find(name));
        if (correlation.values.rows() != correlation.genes.size() ||
            correlation.values.cols() != std::ssize(listed_genes) ||
            std::ranges::count(listed_genes, absent) > 0)
            throw_input_error(input.name(),
                              "has a matrix that does not match its genes; make the result again");
        return;
    }
    correlation = input.read(context);
    require_symmetric(correlation.values, input.name(), context);
    std::optional<Matrix> stored;
    if (input.result != nullptr) {
        summary = input.result->summary;
        if (input.result->matrices.contains("variance")) stored = input.result->matrix("variance");
    } else {
        directory = input.directory();
        if (directory.empty()) return;
        summary = read_summary(directory);
        if (std::filesystem::exists(directory / "variance.npy"))
            stored = read_npy(directory / "variance.npy", context);
    }
    if (!stored) return;
    if (stored->size() != correlation.genes.size() || !stored->allFinite())
        throw_input_error(input.name(),
                          "does not hold a variance for each gene; make the result again");
    variance = stored->reshaped().cast<double>();
}

}  // namespace scena::inline SCENA_ABI::workflow
