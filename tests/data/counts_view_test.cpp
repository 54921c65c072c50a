#include "scena/data/counts_view.hpp"

#include <doctest/doctest.h>

#include <Eigen/SparseCore>

#include "scena/data/subset.hpp"
#include "support/scratch.hpp"
#include "support/typed_cells.hpp"

using namespace scena;

namespace {

struct ForeignArrays {
    std::vector<std::int32_t> offsets{0};
    std::vector<std::int64_t> positions;
    std::vector<double> values;
};

/// The columns as runs, with explicit zeros and with values split in two, perhaps out of order.
ForeignArrays noncanonical_columns(const Matrix& matrix, bool shuffled, Random random) {
    ForeignArrays arrays;
    for (Index j = 0; j < matrix.cols(); ++j) {
        for (const Index i : shuffled ? shuffled_indices(matrix.rows(), random.fork(j))
                                      : all_indices(matrix.rows())) {
            const Index pieces = random.below(2) + static_cast<Index>(matrix(i, j) != 0);
            for (Index piece = 0; piece < pieces; ++piece) {
                arrays.positions.push_back(i);
                arrays.values.push_back(matrix(i, j) / static_cast<double>(pieces));
            }
        }
        arrays.offsets.push_back(static_cast<std::int32_t>(arrays.values.size()));
    }
    return arrays;
}

void check_same_entries(const SparseCells& found, const SparseCells& expected) {
    CHECK(found.gene_count == expected.gene_count);
    CHECK(found.offsets == expected.offsets);
    CHECK(found.genes == expected.genes);
    CHECK(found.values == expected.values);
}

}  // namespace

TEST_CASE("zeros, repeats and disorder in CSR or CSC arrays give the tidy matrix") {
    const Matrix dense = test::typed_cells(17, 40, 3, 0.5F).counts;
    const Counts clean(dense);
    for (int seed = 0; seed < 8; ++seed) {
        const bool by_gene = seed % 2 == 1;
        const auto [offsets, positions, values] = noncanonical_columns(
            by_gene ? Matrix(dense.transpose()) : dense, seed % 4 >= 2, Random(seed, "untidy"));
        const CountsView view(clean.genes(), clean.cells(),
                              compressed(offsets, positions, values,
                                         by_gene ? CompressedBy::gene : CompressedBy::cell));
        SparseCells chunk;
        for (const Range cells : {Range{0, 40}, Range{seed, 9}, Range{39, 1}}) {
            view.read(cells, chunk);
            check_same_entries(chunk, to_sparse(dense.middleCols(cells.first, cells.size)));
        }
        if (by_gene) continue;
        const Counts held(clean.genes(), clean.cells(),
                          {17,
                           {offsets.begin(), offsets.end()},
                           {positions.begin(), positions.end()},
                           {values.begin(), values.end()}});
        check_same_entries(held.matrix(), clean.matrix());
    }
}

TEST_CASE("an Eigen sparse matrix is copied or viewed, in either order") {
    const Matrix dense = test::typed_cells(17, 40, 3, 0.5F).counts;
    const Counts clean(dense);
    Eigen::SparseMatrix<double> by_cell = dense.cast<double>().sparseView();
    const Eigen::SparseMatrix<double, Eigen::RowMajor> by_gene = by_cell;
    check_same_entries(Counts(by_gene).matrix(), clean.matrix());
    check_same_entries(
        collect(CountsView(clean.genes(), clean.cells(), compressed(by_gene))).matrix(),
        clean.matrix());
    const CountsView view(clean.genes(), clean.cells(), compressed(by_cell));
    by_cell.valuePtr()[0] = 99;
    CHECK(collect(view).matrix().values[0] == 99);
    by_cell.reserve(Eigen::VectorXi::Constant(40, 3));
    CHECK(Counts(by_cell).matrix().genes == clean.matrix().genes);
    test::check_throws_input_error([&] { return compressed(by_cell); }, {"makeCompressed"});
}

TEST_CASE("arrays that are no matrix of counts are refused") {
    const GeneIndex genes(numbered_names("gene", 2));
    const auto cells = numbered_names("cell", 2);
    const auto refused = [&](const SparseCells& arrays, std::string_view message_text) {
        test::check_throws_input_error([&] { return Counts(genes, cells, arrays); },
                                       {message_text});
        test::check_throws_input_error(
            [&] {
                return CountsView(genes, cells,
                                  compressed(arrays.offsets, arrays.genes, arrays.values));
            },
            {message_text});
    };
    refused({2, {0, 1, 2}, {1, 2}, {1, 1}}, "count from 0");
    refused({2, {0, 1, 2}, {-1, 0}, {1, 1}}, "count from 0");
    refused({2, {1, 2, 3}, {0, 1}, {1, 1}}, "must rise from 0");
    refused({2, {0, 3, 2}, {0, 1}, {1, 1}}, "must rise from 0");
    refused({2, {0, 1, 2}, {0, 1}, {1}}, "must rise from 0");
    refused({2, {0, 2}, {0, 1}, {1, 1}}, "cell");
    refused({2, {}, {}, {}}, "cell");
    refused({2, {0, 1, 2}, {0, 1}, {1, -1}}, "'gene2' is -1 in cell 'cell2'");
    refused({2, {0, 1, 2}, {0, 1}, {NAN, 1}}, "finite");
}
