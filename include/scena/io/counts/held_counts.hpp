#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scena/core/context.hpp"
#include "scena/data/held_matrix.hpp"
#include "scena/io/counts/stored_counts.hpp"

/// An annotated matrix in memory, such as an AnnData or a Seurat object, which is read by the rules
/// for an .h5ad file.

namespace scena::inline SCENA_ABI {

/// A matrix that holds all of a layer, part of it (a split layer of Seurat), or more than it (the
/// matrix behind a view of an AnnData).
struct HeldBlock {
    HeldMatrix matrix;
    /// The index in the object of each gene and each cell of the matrix, or `absent`. Empty for the
    /// identity mapping. The indices must be distinct.
    Indices genes = {};
    Indices cells = {};
};

/// Genes or cells. Without `names` they are numbered.
struct HeldAxis {
    std::vector<std::string> names = {};
    /// Each column is read on demand, and only on the thread that called scena. Format a number
    /// with `number_text`, a missing value as an empty string, and a boolean as True or False.
    StoredColumns columns = {};
};

struct HeldLayer {
    /// Such as "X", "counts" or "data". The name takes part in the choice of a layer.
    std::string name;
    /// Blocks must not share a cell. Entries outside every block are zero.
    std::vector<HeldBlock> blocks;
    /// Set if the layer has its own genes. The layer named "raw" may also provide the cells' full
    /// depth.
    std::optional<HeldAxis> genes = {};
};

struct HeldCounts {
    /// The object's name in messages.
    std::string name = "the counts";
    HeldAxis genes = {};
    HeldAxis cells = {};
    std::vector<HeldLayer> layers = {};
    /// For a bare matrix, the orientation assumed by the convention of the caller's language. The
    /// matrix is transposed if `CountsOptions::orientation` is the opposite, and rejected if its
    /// names indicate the opposite. Use `detect` for an object that labels its axes.
    Orientation taken_as = Orientation::detect;
};

/// The chosen layer, with the genes' symbols and feature types. It keeps no reference to `held`
/// itself, but does to its arrays and functions.
SCENA_DECLARED [[nodiscard]] StoredCounts open_stored_counts(const HeldCounts& held,
                                                             const CountsOptions& options = {},
                                                             const Context& context = {});

/// For each of a result's genes, its position in `held.genes`, or `absent`. A result may name genes
/// otherwise than the object does: by their symbols, or as the `gene_map` that it was made with.
SCENA_DECLARED [[nodiscard]] Indices locate_genes(const HeldCounts& held,
                                                  const std::vector<std::string>& genes,
                                                  const Path& gene_map = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/io/counts/held_counts.ipp"
#endif
