#pragma once

#include "scena/core/context.hpp"
#include "scena/data/gene_sets.hpp"
#include "scena/io/text/input_file.hpp"

namespace scena::inline SCENA_ABI {

/// One weighted set for each regulator, from a table with a row for each regulator and target:
/// CollecTRI, DoRothEA, OmniPath, TRRUST, or motif or ChIP hits. Repeated rows are averaged, and a
/// pair without a sign gets the weight 1. A single column gives sets without members, and a file
/// named `*.gmt` is read as gene sets.
SCENA_DECLARED [[nodiscard]] GeneSets read_regulons(const Path& path);

/// True if the file is such a table, judged by its headings or by a third column of weights.
SCENA_DECLARED [[nodiscard]] bool is_regulon_table(const Path& path);

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/io/read_regulons.ipp"
#endif
