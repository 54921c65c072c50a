#pragma once

#include <string>
#include <vector>

#include "scena/core/gene_index.hpp"

namespace scena::inline SCENA_ABI {

/// An interval of a chromosome, with both ends included.
struct Locus {
    std::string chromosome;
    Index start = 0;
    Index end = 0;
};

/// One locus for each of `genes`.
struct GeneLoci {
    GeneIndex genes;
    std::vector<Locus> loci;
};

}  // namespace scena::inline SCENA_ABI
