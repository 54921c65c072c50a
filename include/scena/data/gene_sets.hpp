#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "scena/core/gene_index.hpp"

namespace scena::inline SCENA_ABI {

struct GeneSet {
    std::string id;
    std::string description;
    /// Distinct indices into `GeneSets::genes`.
    Indices members;
    /// One signed weight for each member, or none for equal weights. Scores and regulons use them.
    std::vector<double> weights = {};

    /// Throws `InputError` unless `weights` is empty or has a finite number for each member.
    void require_valid_weights(const GeneIndex& genes) const {
        if (!weights.empty() && weights.size() != members.size())
            throw InputError("the gene set ", in_quotes(id), " has ", weights.size(),
                             " weights for ", members.size(), " genes; give one for each gene");
        for (std::size_t i = 0; i < weights.size(); ++i) {
            if (!std::isfinite(weights[i]))
                throw InputError("the gene set ", in_quotes(id), " gives ",
                                 in_quotes(genes[members[i]]), " the weight ", weights[i],
                                 "; each weight must be a finite number");
        }
    }
};

/// Named sets of genes, such as KEGG's pathways.
struct GeneSets {
    GeneIndex genes;
    std::vector<GeneSet> sets;
};

}  // namespace scena::inline SCENA_ABI
