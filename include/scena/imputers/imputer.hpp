#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <utility>

#include "scena/core/memory.hpp"
#include "scena/imputers/scale.hpp"
#include "scena/linalg/correlation.hpp"

namespace scena::inline SCENA_ABI {

struct Imputation {
    /// Genes x cells.
    Matrix values;
    Scale scale = {};
    /// The rank of a low-rank method; otherwise 0.
    Index rank = 0;
    int iterations = 0;
    bool converged = true;
};

/// How many dense matrices of each shape an imputer holds at its peak.
struct DenseNeeds {
    double genes_by_cells = 1;
    double cells_by_cells = 0;

    [[nodiscard]] double bytes(Index genes, Index cells) const {
        return genes_by_cells * bytes_of(genes, cells) + cells_by_cells * bytes_of(cells, cells);
    }

    /// Throws `MemoryError` if the matrices of `method` and `other_bytes` exceed the budget.
    void require(std::string_view method, Index genes, Index cells, const Context& context,
                 double other_bytes = 0) const {
        require_memory(context, bytes(genes, cells) + other_bytes,
                       concat(method, " on ", genes, " genes x ", cells, " cells"),
                       "use fewer genes or cells, or WEDGE's factors, which need no dense matrix");
    }
};

/// Imputes the dropouts of raw counts, on its own scale. Optional members:
/// `correlation_factor(counts, context)` overrides the function of that name; `needs`, a
/// `DenseNeeds`, lets a pipeline check the memory in advance; and `scales_by_depth`, for an imputer
/// that divides each cell by its sum without `dense_on_scale`, adds the sum of the unselected genes
/// as a last gene.
template <class I>
concept Imputer = requires(const I& imputer, const Counts& counts, const Context& context) {
    { imputer.name() } -> std::convertible_to<std::string>;
    { imputer.impute(counts, context) } -> std::same_as<Imputation>;
};

/// F with one row for each gene, such that F Fᵀ is the genes' correlation after imputation, off the
/// diagonal. By default that is Pearson's correlation on the log scale. The second value is true if
/// the imputer converged.
template <class I>
[[nodiscard]] std::pair<Matrix, bool> imputed_factor(const I& imputer, const Counts& counts,
                                                     const Context& context = {}) {
    static_assert(Imputer<I>,
                  "an imputer needs the const members `std::string name()` and "
                  "`scena::Imputation impute(const scena::Counts&, const scena::Context&)`");
    if constexpr (requires { imputer.correlation_factor(counts, context); }) {
        return {imputer.correlation_factor(counts, context), true};
    } else {
        Imputation imputed = imputer.impute(counts, context);
        if (!imputed.scale.log) imputed.values = imputed.values.array().log1p();
        return {standardize_rows(std::move(imputed.values)), imputed.converged};
    }
}

/// The factor of `imputed_factor`, without the convergence flag.
template <class I>
[[nodiscard]] Matrix correlation_factor(const I& imputer, const Counts& counts,
                                        const Context& context = {}) {
    return imputed_factor(imputer, counts, context).first;
}

namespace detail {

inline void require_imputable(std::string_view method, Index genes, Index cells, Index nonzeros) {
    if (genes < 2 || cells < 3) {
        throw InputError(method, " needs at least 2 genes and 3 cells, and was given ", genes,
                         " and ", cells);
    }
    if (nonzeros == 0) throw InputError(method, " has nothing to learn from: every count is zero");
}

inline void require_imputable(std::string_view method, const Counts& counts, DenseNeeds needs,
                              const Context& context) {
    const Index genes = counts.gene_count();
    const Index cells = counts.cell_count();
    const Index nonzeros = counts.matrix().nonzeros();
    require_imputable(method, genes, cells, nonzeros);
    needs.require(method, genes, cells, context, bytes_of(4, nonzeros));
}

inline void require_rank(Index rank, Index genes, Index cells) {
    if (rank >= 0 && rank <= std::min(genes, cells)) return;
    throw InputError("a matrix of ", genes, " genes x ", cells, " cells cannot have rank ", rank,
                     "; give a rank from 1 to ", std::min(genes, cells),
                     ", or none to have it estimated");
}

}  // namespace detail

}  // namespace scena::inline SCENA_ABI
