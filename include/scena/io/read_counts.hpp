#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "scena/data/subset.hpp"
#include "scena/io/counts/deduplicate_genes.hpp"
#include "scena/io/counts/held_counts.hpp"

namespace scena::inline SCENA_ABI {

/// Opens a file or 10x directory, as stored. The format is detected from the contents, not the
/// name.
SCENA_DECLARED [[nodiscard]] StoredCounts open_stored_counts(const Path& path,
                                                             const CountsOptions& options = {},
                                                             const Context& context = {});

/// The counts of a file, with repeated genes summed and other rows left out. A `CellSource`: the
/// counts of an HDF5 file that is stored by cell stay in the file and are read as they are needed.
class CountsFile {
public:
    SCENA_DECLARED explicit CountsFile(const Path& path, const CountsOptions& options = {},
                                       const Context& context = {});

    /// Reads an object in memory.
    SCENA_DECLARED explicit CountsFile(std::shared_ptr<const HeldCounts> held,
                                       const CountsOptions& options = {},
                                       const Context& context = {});

    [[nodiscard]] const GeneIndex& genes() const { return deduplicated_.genes; }
    [[nodiscard]] const std::vector<std::string>& cells() const { return stored_.cells; }

    void read(Range cells, SparseCells& chunk) const {
        if (stored_.stream) {
            stored_.stream(cells, chunk);
            deduplicated_.apply(chunk);
        } else {
            chunk.reset(genes().size());
            chunk.append(stored_.matrix, cells);
        }
    }

    /// True if each pass reads the file again.
    [[nodiscard]] bool streams() const { return stored_.stream && !stored_.in_memory; }
    [[nodiscard]] const std::string& format() const { return stored_.format; }
    [[nodiscard]] const std::string& layer() const { return stored_.layer; }
    [[nodiscard]] const std::vector<Dropped>& dropped() const { return deduplicated_.dropped; }

    /// The bytes of counts held in memory.
    [[nodiscard]] double bytes() const { return sparse_bytes(stored_.matrix.nonzeros()); }

    /// The annotations of the cells that the file holds: obs of an .h5ad, col_attrs of a loom.
    [[nodiscard]] const std::vector<std::string>& cell_columns() const {
        return stored_.cell_columns.names;
    }

    [[nodiscard]] CellColumn read_cell_column(Index position) const {
        return stored_.cell_columns.read(position);
    }

    /// The annotations of the genes: var, or row_attrs. A merged gene has the values of its first
    /// row.
    [[nodiscard]] const std::vector<std::string>& gene_columns() const {
        return stored_.gene_columns.names;
    }

    [[nodiscard]] CellColumn read_gene_column(Index position) const {
        return stored_.gene_columns.read(position).subset(deduplicated_.first_rows);
    }

    /// The same cells with more genes: `raw` of an .h5ad, if it has more genes and its first cells
    /// hold integers.
    SCENA_DECLARED [[nodiscard]] std::optional<CountsFile> wider_counts(
        const Context& context = {}) const;

    /// Loads all counts into memory.
    [[nodiscard]] Counts load(const Context& context = {}) && {
        if (stored_.stream) return collect(*this, context);
        return {std::move(deduplicated_.genes), std::move(stored_.cells),
                std::move(stored_.matrix)};
    }

private:
    Path path_;
    std::shared_ptr<const HeldCounts> held_;
    Path gene_map_;
    StoredCounts stored_;
    DeduplicatedGenes deduplicated_;
};

/// Counts from any supported file or 10x directory, streamed where the format allows.
SCENA_DECLARED [[nodiscard]] Cells open_counts(const Path& path, const CountsOptions& options = {},
                                               const Context& context = {});

/// Counts from any supported file or 10x directory, in memory.
SCENA_DECLARED [[nodiscard]] Counts read_counts(const Path& path, const CountsOptions& options = {},
                                                const Context& context = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/io/read_counts.ipp"
#endif
