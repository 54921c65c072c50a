#pragma once

#include <string>
#include <utility>
#include <vector>

#include "scena/core/gene_index.hpp"
#include "scena/data/compressed.hpp"

namespace scena::inline SCENA_ABI {

/// Returns `count` names such as gene1, gene2, ...
[[nodiscard]] inline std::vector<std::string> numbered_names(const std::string& prefix,
                                                             Index count) {
    std::vector<std::string> names;
    names.reserve(count);
    for (Index i = 1; i <= count; ++i) names.push_back(prefix + std::to_string(i));
    return names;
}

/// Non-negative values of named genes in named cells, held in memory. A `CellSource`.
class Counts {
public:
    Counts() = default;

    /// Removes explicit zeros, sums duplicate entries and sorts each cell. Throws `InputError` if
    /// `matrix` is otherwise invalid.
    Counts(GeneIndex genes, std::vector<std::string> cells, SparseCells matrix)
        : genes_(std::move(genes)), cells_(std::move(cells)), matrix_(std::move(matrix)) {
        if (genes_.size() != matrix_.gene_count || std::ssize(cells_) != matrix_.cell_count()) {
            throw InputError("a matrix of ", matrix_.gene_count, " genes x ", matrix_.cell_count(),
                             " cells came with ", genes_.size(), " gene names and ", cells_.size(),
                             " cell names");
        }
        if (!compressed(matrix_.offsets, matrix_.genes, matrix_.values).check(genes_, cells_))
            sort_and_sum(matrix_);
    }

    /// From a genes x cells `Eigen::SparseMatrix`, which is copied.
    template <EigenSparse M>
    Counts(GeneIndex genes, std::vector<std::string> cells, const M& sparse)
        : Counts(std::move(genes), std::move(cells), to_sparse(sparse)) {}

    template <EigenSparse M>
    explicit Counts(const M& sparse)
        : Counts(GeneIndex(numbered_names("gene", sparse.rows())),
                 numbered_names("cell", sparse.cols()), sparse) {}

    /// From a dense genes x cells matrix, with numbered names.
    explicit Counts(const MatrixView& dense)
        : Counts(GeneIndex(numbered_names("gene", dense.rows())),
                 numbered_names("cell", dense.cols()), to_sparse(dense)) {}

    [[nodiscard]] const GeneIndex& genes() const { return genes_; }
    [[nodiscard]] const std::vector<std::string>& cells() const { return cells_; }
    [[nodiscard]] const SparseCells& matrix() const& { return matrix_; }
    [[nodiscard]] SparseCells matrix() && { return std::move(matrix_); }
    [[nodiscard]] Index gene_count() const { return genes_.size(); }
    [[nodiscard]] Index cell_count() const { return matrix_.cell_count(); }

    /// Each cell's sum over all genes, if `genes()` is a subset of them; otherwise empty.
    [[nodiscard]] const std::vector<double>& full_depth() const { return full_depth_; }
    void set_full_depth(std::vector<double> depth) {
        if (std::ssize(depth) != cell_count())
            throw InputError("there are ", depth.size(), " depths for ", cell_count(), " cells");
        full_depth_ = std::move(depth);
    }

    void read(Range cells, SparseCells& chunk) const {
        chunk.reset(gene_count());
        chunk.append(matrix_, cells);
    }

private:
    GeneIndex genes_;
    std::vector<std::string> cells_;
    SparseCells matrix_;
    std::vector<double> full_depth_;
};

}  // namespace scena::inline SCENA_ABI
