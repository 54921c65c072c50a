#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "scena/model/gene_prior.hpp"
#include "scena/priors/biogrid.hpp"
#include "scena/priors/expression.hpp"
#include "scena/priors/kegg.hpp"
#include "scena/priors/string_db.hpp"

namespace scena::inline SCENA_ABI {

/// Any converter, such as a class derived from `Auxiliary`, as a prior of the default model.
struct CustomPrior {
    std::function<SingleEstimate(const Sample&)> kernel;
    std::function<double(Index genes)> kernel_bytes;

    template <Converter C>
    CustomPrior(const C& converter)
        : kernel([converter](const Sample& sample) { return converter.kernel(sample); }),
          kernel_bytes([converter](Index genes) { return converter.kernel_bytes(genes); }) {}
};

/// The sources of prior knowledge at hand. Copies share their data.
struct Priors {
    std::optional<Kegg> kegg = {};
    std::optional<BioGrid> biogrid = {};
    std::optional<StringDb> string = {};
    std::optional<Bulk> bulk = {};
    std::optional<SingleCell> single_cell = {};
    /// For the default method only.
    std::vector<CustomPrior> custom = {};

    /// What the priors say of the sample's genes, for `fit_latent_model`.
    SCENA_DECLARED [[nodiscard]] GenePriors evaluate(const Sample& sample) const;
    SCENA_DECLARED [[nodiscard]] double peak_bytes(Index genes, const Context& context) const;

    template <class Visit>
    void for_each(const Visit& visit) const {
        if (kegg) visit(*kegg);
        if (biogrid) visit(*biogrid);
        if (string) visit(*string);
        if (bulk) visit(*bulk);
        if (single_cell) visit(*single_cell);
    }

    /// The positions of the genes that every source has: the paper's choice.
    [[nodiscard]] Indices common_genes(const GeneIndex& genes) const {
        Indices common = all_indices(genes.size());
        for_each([&](const auto& prior) {
            const Indices positions = prior.match(genes);
            std::erase_if(common, [&](Index g) { return positions[g] == absent; });
        });
        return common;
    }

    /// How many of the genes each source has, by its name; also as a note for each.
    std::vector<std::pair<std::string, Index>> report_matches(const GeneIndex& genes,
                                                              const Context& context) const {
        std::vector<std::pair<std::string, Index>> matches;
        for_each([&](const auto& prior) {
            const Indices positions = prior.match(genes, context);
            matches.emplace_back(
                prior.name, genes.size() - std::count(positions.begin(), positions.end(), absent));
            context.note(prior.origin(), ": matched ", matches.back().second, " of ", genes.size(),
                         " genes");
        });
        return matches;
    }
};

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/pipeline/priors.ipp"
#endif
