#pragma once

#include "scena/core/gene_index.hpp"

namespace scena::inline SCENA_ABI {

/// A genes x genes matrix, such as a correlation estimate, with its gene names.
struct GeneMatrix {
    GeneIndex genes;
    Matrix values;
};

/// The rows and columns of some of the genes.
[[nodiscard]] inline GeneMatrix select_genes(const GeneMatrix& matrix, const Indices& genes) {
    return {matrix.genes.subset(genes), matrix.values(genes, genes)};
}

}  // namespace scena::inline SCENA_ABI
