#include <utility>

#include "scena/io/read_counts.hpp"
#include "scena/io/read_gene_sets.hpp"
#include "scena/io/read_network.hpp"
#include "scena/workflow/settings/prior_settings.hpp"

namespace scena::inline SCENA_ABI::workflow {

namespace detail {

inline void require_main_file(const Path& file, const char* name, bool has_companions) {
    if (file.empty() && has_companions)
        throw SettingError("the settings that start with ", setting(name), " need ", setting(name),
                           " itself");
}

}  // namespace detail

SCENA_DEFINED std::optional<GeneSets> GeneSetSettings::load(const Context& context) const {
    detail::require_main_file(kegg, "kegg", !kegg_genes.empty() || !kegg_pathways.empty());
    if (!gene_sets.empty() && !kegg.empty())
        throw SettingError("give ", setting("gene_sets"), " or ", setting("kegg"),
                           ", not both; join two GMT files into one");
    if (!gene_sets.empty()) return read_gene_sets(gene_sets);
    if (kegg.empty()) return sets;
    GeneSets read =
        read_gene_sets(kegg, {.kegg_genes = kegg_genes, .kegg_pathways = kegg_pathways});
    if (kegg_genes.empty() && all_digits(read.genes[0])) {
        context.note(kegg.string(), ": genes are named by Entrez id; ", setting("kegg_genes"),
                     " or ", setting("gene_map"), " gives their symbols");
    }
    return read;
}

SCENA_DEFINED Priors PriorSettings::load(const Path& gene_map, const Context& context) const {
    detail::require_main_file(string, "string",
                              !string_info.empty() || !string_aliases.empty() ||
                                  string_min_score > 0 || string_no_coexpression);
    Priors priors = loaded;
    if (auto sets = pathways.load(context))
        priors.kegg.emplace(std::move(*sets), pathways.get_origin());
    if (!biogrid.empty())
        priors.biogrid.emplace(read_network(biogrid, {.organism = organism}, context),
                               biogrid.string());
    if (!string.empty()) {
        NetworkOptions options{.protein_names = {string_info, string_aliases},
                               .min_score = string_min_score,
                               .coexpression = !string_no_coexpression};
        std::erase(options.protein_names, Path{});
        priors.string.emplace(read_network(string, options, context), string.string());
    }
    const CountsOptions renamed{.gene_map = gene_map};
    const auto load_expression = [&](auto& prior, const Path& file,
                                     const std::shared_ptr<const HeldCounts>& held) {
        if (!file.empty()) {
            prior.emplace(read_counts(file, renamed, context), file.string());
        } else if (held) {
            prior.emplace(CountsFile(held, renamed, context).load(context), held->name);
        }
    };
    load_expression(priors.bulk, bulk, held_bulk);
    load_expression(priors.single_cell, single_cell, held_single_cell);
    return priors;
}

}  // namespace scena::inline SCENA_ABI::workflow
