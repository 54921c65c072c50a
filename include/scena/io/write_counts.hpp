#pragma once

#include <string>
#include <vector>

#include "scena/data/cell_table.hpp"
#include "scena/data/subset.hpp"
#include "scena/data/totals.hpp"
#include "scena/io/output/h5ad_writer.hpp"
#include "scena/io/output/table_writer.hpp"

namespace scena::inline SCENA_ABI {

/// Writes .csv, .tsv, .mtx or .h5ad, by the extension of `path`, without loading all counts.
/// NAME.mtx is accompanied by NAME.genes.tsv and NAME.barcodes.tsv. Only an .h5ad stores the cells'
/// `columns`.
SCENA_DECLARED void write_counts(const Cells& source, const Path& path, const Context& context = {},
                                 const std::vector<CellColumn>& columns = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/io/write_counts.ipp"
#endif
