#include <filesystem>

#include "scena/io/read_cell_table.hpp"
#include "scena/workflow/settings/cell_settings.hpp"

namespace scena::inline SCENA_ABI::workflow {

SCENA_DEFINED std::vector<std::string> names_or_files(const std::vector<std::string>& words) {
    std::vector<std::string> names;
    for (const std::string& word : words) {
        const bool is_file = contains(word, "/") || std::filesystem::is_regular_file(word);
        for (auto& name : is_file ? read_gene_list(word) : std::vector{word})
            names.push_back(std::move(name));
    }
    return names;
}

SCENA_DEFINED SampleOptions GeneChoice::options() const {
    SampleOptions chosen;
    chosen.max_genes = 0;
    chosen.genes = names;
    chosen.variable = variable;
    chosen.exclude = exclude;
    chosen.include = names_or_files(include);
    if (variable && !parse_number<Index>(text))
        throw SettingError(setting("variable"), " needs a number as ", setting("genes"));
    if (!names.empty() || is_one_of(normalize_token(text), {"all", "common"}) || text.empty())
        return chosen;
    if (const auto number = parse_number<Index>(text)) {
        if (*number < 2) throw SettingError(setting("genes"), " must be at least 2, not ", text);
        chosen.max_genes = *number;
    } else if (std::filesystem::exists(text)) {
        chosen.genes = read_gene_list(text);
    } else {
        throw InputError(
            setting("genes"),
            " takes a whole number, all, common or a file of names, and there is no file ",
            in_quotes(text));
    }
    return chosen;
}

}  // namespace scena::inline SCENA_ABI::workflow
