#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "scena/io/networks/edge_rows.hpp"
#include "scena/io/networks/string_names.hpp"

namespace scena::inline SCENA_ABI {

struct NetworkOptions {
    /// STRING's protein.info and protein.aliases files, which name its proteins. If none is given,
    /// those that lie beside the links are used.
    std::vector<Path> protein_names = {};
    /// Edges with lower scores are dropped. From 0 to 1; a value above 1 is on STRING's scale of
    /// 1000.
    double min_score = 0;
    /// False recomputes STRING's score without the channel that itself comes from expression data.
    bool coexpression = true;
    /// The NCBI taxon that both ends must belong to in BioGRID. 0 selects the file's most frequent
    /// taxon.
    Index organism = 0;
    /// Keeps STRING's protein ids and every organism, to show what the file itself holds.
    bool as_stored = false;
};

/// An undirected network from a plain edge list, from STRING's links or website export, or from
/// BioGRID's TAB2, TAB3 or MITAB. Weights are from 0 to 1; a repeated pair keeps its highest.
SCENA_DECLARED [[nodiscard]] Network read_network(const Path& path,
                                                  const NetworkOptions& options = {},
                                                  const Context& context = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/io/read_network.ipp"
#endif
