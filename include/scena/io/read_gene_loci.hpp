#pragma once

#include "scena/data/gene_loci.hpp"
#include "scena/io/text/input_file.hpp"

namespace scena::inline SCENA_ABI {

/// The span of each gene of a GTF or GFF3 file, which may be compressed, from all of its lines.
/// Genes are known by their names and by their ids.
SCENA_DECLARED [[nodiscard]] GeneLoci read_gene_loci(const Path& path);

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/io/read_gene_loci.ipp"
#endif
