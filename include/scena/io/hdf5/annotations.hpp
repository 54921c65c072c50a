#pragma once

#include <string>

#include "scena/core/statistics.hpp"
#include "scena/data/counts.hpp"
#include "scena/io/counts/gene_annotations.hpp"
#include "scena/io/hdf5/data_frame.hpp"

/// Names and annotations from a file's tables of genes and cells.

#if SCENA_HAVE_HDF5

namespace scena::inline SCENA_ABI::hdf5::detail {

[[nodiscard]] inline Texts row_names(const DataFrame& frame, const char* prefix) {
    if (frame.index() != absent) return frame.column(frame.index());
    return numbered_names(prefix, frame.names().empty() ? 0 : std::ssize(frame.column(0)));
}

/// The columns of `frame`, except the column of row names `names`.
[[nodiscard]] inline StoredColumns annotations(const DataFrame& frame, Index names,
                                               std::size_t rows) {
    const Indices positions = indices_where(
        std::ssize(frame.names()), [&](Index c) { return c != names && frame.is_list(c); });
    return {gather(frame.names(), positions), [frame, positions, rows](Index c) {
                return frame.typed_column(positions.at(c), rows);
            }};
}

/// Sets the symbols, ids and feature types of `stored` from the table `genes`. `stored.genes` must
/// be set.
inline void describe_genes(StoredCounts& stored, const DataFrame& genes) {
    scena::detail::describe_genes(stored, annotations(genes, genes.index(), stored.genes.size()));
}

}  // namespace scena::inline SCENA_ABI::hdf5::detail

#endif
