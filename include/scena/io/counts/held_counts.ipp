#include <algorithm>
#include <memory>
#include <utility>

#include "scena/io/counts/deduplicate_genes.hpp"
#include "scena/io/counts/gene_annotations.hpp"
#include "scena/io/counts/held_counts.hpp"
#include "scena/io/counts/held_runs.hpp"
#include "scena/io/counts/orientation.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// A layer's blocks as one matrix of the object's genes and cells.
class JoinedBlocks {
public:
    JoinedBlocks(const HeldLayer& layer, Index genes, Index cells, const std::string& location,
                 const Context& context)
        : genes_(genes), sources_(cells) {
        for (const HeldBlock& block : layer.blocks) {
            check_positions(block.genes, block.matrix.genes, genes, location, "genes");
            check_positions(block.cells, block.matrix.cells, cells, location, "cells");
            for (Index c = 0; c < block.matrix.cells; ++c) {
                const Index cell = block.cells.empty() ? c : block.cells[c];
                if (cell == absent) continue;
                if (sources_[cell].block != absent)
                    throw InputError(location, "cell ", cell + 1, " occurs twice");
                sources_[cell] = {std::ssize(runs_), c};
            }
            runs_.emplace_back(block.matrix, location).prepare(context);
            gene_positions_.push_back(block.genes);
        }
        full_ = runs_.size() == 1 && layer.blocks[0].cells.empty();
    }

    [[nodiscard]] bool in_memory() const {
        return std::ranges::all_of(runs_, &HeldRuns::in_memory);
    }

    void read(Range cells, SparseCells& chunk) const {
        if (full_) return read_block(0, cells, chunk);
        chunk.reset(genes_);
        SparseCells part;
        for (Index begin = cells.first, end = begin; begin < cells.end(); begin = end) {
            const Source first = sources_[end++];
            if (first.block == absent) {
                chunk.finish_cell();
                continue;
            }
            // For a matrix on disk, the cost per call exceeds the cost per cell.
            const Index max_step = runs_[first.block].in_memory() ? 1 : 64;
            for (; end < cells.end() && sources_[end].block == first.block; ++end) {
                const Index step = sources_[end].cell - sources_[end - 1].cell;
                if (step < 1 || step > max_step || sources_[end].cell - first.cell >= 2048) break;
            }
            read_block(first.block, {first.cell, sources_[end - 1].cell - first.cell + 1}, part);
            for (Index c = begin; c < end; ++c)
                chunk.append(part, {sources_[c].cell - first.cell, 1});
        }
    }

private:
    struct Source {
        Index block = absent;
        Index cell = 0;
    };

    static void check_positions(const Indices& positions, Index own, Index named,
                                const std::string& location, const char* kind) {
        const auto is_named = [&](Index position) {
            return position >= absent && position < named;
        };
        if (positions.empty()
                ? own == named
                : std::ssize(positions) == own && std::ranges::all_of(positions, is_named))
            return;
        throw InputError(location, "the matrix has ", own, ' ', kind, ", which do not fit the ",
                         named, " that are named");
    }

    void read_block(Index block, Range cells, SparseCells& chunk) const {
        runs_[block].read(cells, chunk);
        const Indices& positions = gene_positions_[block];
        if (positions.empty()) return;
        for (auto& gene : chunk.genes) gene = static_cast<std::int32_t>(positions[gene]);
        chunk.gene_count = genes_;
        sort_and_sum(chunk);
    }

    Index genes_;
    std::vector<Source> sources_;
    std::vector<HeldRuns> runs_;
    std::vector<Indices> gene_positions_;
    bool full_ = false;
};

[[nodiscard]] inline std::vector<std::string> names_of(const HeldAxis& axis, const char* prefix,
                                                       Index count) {
    return axis.names.empty() ? numbered_names(prefix, count) : axis.names;
}

/// Wraps `columns` so that reading one throws `InputError` unless it has `rows` values.
[[nodiscard]] inline StoredColumns checked_columns(const StoredColumns& columns, std::size_t rows,
                                                   const std::string& owner) {
    return {columns.names, [columns, rows, owner](Index position) {
                CellColumn column = columns.read(position);
                column.name = columns.names[position];
                if (column.values.size() != rows)
                    throw_input_error(owner, "the column ", in_quotes(column.name), " has ",
                                      column.values.size(), " values for ", rows, " rows");
                return column;
            }};
}

/// True if a bare matrix has the opposite orientation to `held.taken_as`.
[[nodiscard]] inline bool is_transposed(const HeldCounts& held, Orientation stated) {
    if (held.taken_as == Orientation::detect) {
        if (stated == Orientation::detect) return false;
        throw SettingError(held.name, " knows its genes from its cells; leave out ",
                           setting("cells_in_rows"), " and ", setting("genes_in_rows"));
    }
    if (stated != Orientation::detect) return stated != held.taken_as;
    if (classify_names(held.cells.names) <= classify_names(held.genes.names)) return false;
    const bool cells_in_rows = held.taken_as == Orientation::cells_in_rows;
    throw_input_error(held.name, "the ", cells_in_rows ? "rows" : "columns",
                      " should be the cells, and the names suggest the opposite; say which with ",
                      setting("genes_in_rows"), " or ", setting("cells_in_rows"));
}

[[nodiscard]] inline HeldCounts transpose_counts(HeldCounts held) {
    std::swap(held.genes, held.cells);
    for (HeldLayer& layer : held.layers) {
        for (auto& [matrix, genes, cells] : layer.blocks) {
            std::swap(genes, cells);
            std::swap(matrix.genes, matrix.cells);
            matrix.by = matrix.by == CompressedBy::cell ? CompressedBy::gene : CompressedBy::cell;
        }
    }
    return held;
}

[[nodiscard]] inline const HeldLayer& chosen_layer(const HeldCounts& held,
                                                   const std::string& requested,
                                                   const Context& context) {
    std::vector<std::string> names;
    for (const HeldLayer& layer : held.layers) {
        if (layer.blocks.empty())
            throw_input_error(held.name, "the layer ", in_quotes(layer.name), " has no matrix");
        names.push_back(layer.name);
    }
    const std::string location = held.name + ": ";
    const auto sample = [&](Index layer) {
        return HeldRuns(held.layers[layer].blocks.front().matrix, location).sample();
    };
    // A bare matrix has only one layer, so the note on the choice is suppressed.
    const bool bare = held.taken_as != Orientation::detect;
    return held.layers[choose_layer(names, sample, requested, held.name, location,
                                    bare ? context.without_notes() : context)];
}

inline void name_genes(StoredCounts& stored, const HeldCounts& held, const HeldLayer& layer) {
    const HeldAxis& axis = layer.genes ? *layer.genes : held.genes;
    const auto index = names_of(axis, "gene", layer.blocks.front().matrix.genes);
    stored.genes = index;
    describe_genes(stored, checked_columns(axis.columns, index.size(), held.name));
    if (!layer.genes) return;
    const auto& [names, columns] = held.genes;
    complete_raw_genes(stored, index, names, checked_columns(columns, names.size(), held.name));
}

[[nodiscard]] inline StoredCounts open_held(const HeldCounts& held, const std::string& requested,
                                            const Context& context) {
    const HeldLayer& layer = chosen_layer(held, requested, context);
    StoredCounts stored;
    stored.format = "memory";
    stored.layer = layer.name;
    for (const HeldLayer& other : held.layers) {
        if (&other != &layer && other.genes && other.name == "raw") stored.raw_layer = other.name;
    }
    stored.cells = names_of(held.cells, "cell", layer.blocks.front().matrix.cells);
    stored.cell_columns = checked_columns(held.cells.columns, stored.cells.size(), held.name);
    name_genes(stored, held, layer);
    if (are_row_numbers(stored.genes))
        context.note(held.name, ": the genes of ", layer.name, " have numbers, and no names");
    const std::string within =
        held.layers.size() > 1 ? concat("in ", in_quotes(layer.name), ", ") : "";
    const auto blocks = std::make_shared<const JoinedBlocks>(
        layer, std::ssize(stored.genes), std::ssize(stored.cells), concat(held.name, ": ", within),
        context);
    stored.in_memory = blocks->in_memory();

    stored.stream = [blocks](Range cells, SparseCells& chunk) { blocks->read(cells, chunk); };
    return stored;
}

}  // namespace detail

SCENA_DEFINED StoredCounts open_stored_counts(const HeldCounts& held, const CountsOptions& options,
                                              const Context& context) {
    if (detail::is_transposed(held, options.orientation))
        return detail::open_held(detail::transpose_counts(held), options.layer, context);
    return detail::open_held(held, options.layer, context);
}

SCENA_DEFINED Indices locate_genes(const HeldCounts& held, const std::vector<std::string>& genes,
                                   const Path& gene_map) {
    StoredCounts stored;
    stored.genes = held.genes.names;
    if (stored.genes.empty()) throw_input_error(held.name, "has no names for its genes");
    detail::describe_genes(
        stored, detail::checked_columns(held.genes.columns, stored.genes.size(), held.name));
    const DeduplicatedGenes tidy =
        deduplicate_genes(stored, gene_map.empty() ? GeneMap() : GeneMap(gene_map), held.name, {});
    Indices rows = GeneIndex(genes).positions_in(tidy.genes);
    for (Index& row : rows) {
        if (row != absent) row = tidy.first_rows[row];
    }
    return rows;
}

}  // namespace scena::inline SCENA_ABI
