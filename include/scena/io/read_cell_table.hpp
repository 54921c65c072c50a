#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "scena/data/cell_table.hpp"
#include "scena/io/text/table_reader.hpp"

namespace scena::inline SCENA_ABI {

/// A table with one row for each cell. The cells are named by a column headed "cell" or "barcode",
/// else by the first. A table of one column has values only, and its `cells` are empty.
SCENA_DECLARED [[nodiscard]] CellTable read_cell_table(const Path& path);

/// Assigns `cells` in order to the rows of a one-column `table` that was read from `path`.
SCENA_DECLARED [[nodiscard]] CellTable name_rows(CellTable table,
                                                 const std::vector<std::string>& cells,
                                                 const Path& path);

/// Reads the table with its rows in the order of `cells`. A one-column table must already be in
/// that order.
SCENA_DECLARED [[nodiscard]] CellTable read_cell_table(const Path& path,
                                                       const std::vector<std::string>& cells);

/// The names in the first column of a file, or in its only line. A heading such as "gene" is
/// skipped.
SCENA_DECLARED [[nodiscard]] std::vector<std::string> read_gene_list(const Path& path);

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/io/read_cell_table.ipp"
#endif
