#include "scena/data/subset.hpp"

#include <doctest/doctest.h>

#include "scena/data/covariates.hpp"
#include "scena/data/totals.hpp"
#include "support/samples.hpp"

using namespace scena;

TEST_CASE("a subset and its totals equal those of the dense matrix") {
    const Counts counts = test::simulated(30, 900, 0.3);
    const Matrix dense = to_dense(counts.matrix());
    for (const Index kept : {5, 300, 900}) {
        const Selection chosen{sample_indices(30, 11, Random(1, "g")),
                               sample_indices(900, kept, Random(1, "c"))};
        const Counts part = collect(Subset(counts, chosen));
        const Matrix requested = dense(chosen.genes, chosen.cells);
        CHECK(to_dense(part.matrix()) == requested);
        CHECK(part.cells().back() == counts.cells()[chosen.cells.back()]);
        const Totals totals = count_totals(part);
        CHECK(totals.depth == requested.colwise().sum().transpose().cast<double>());
        CHECK(totals.gene_sum == requested.rowwise().sum().cast<double>());
        CHECK(totals.nonzeros() == (requested.array() > 0).count());
    }
    CHECK(to_dense(transpose(counts.matrix())) == dense.transpose());
    CHECK_THROWS_AS(static_cast<void>(select_genes(counts, {2, 1})), InputError);
}

TEST_CASE("a negative count in memory is refused by name") {
    Matrix dense = Matrix::Ones(3, 4);
    dense(1, 2) = -1;
    CHECK_THROWS_WITH(static_cast<void>(count_totals(Counts(dense))),
                      doctest::Contains("'gene2' is -1 in cell 'cell3'"));
}

TEST_CASE("numbered batches are a category, and many distinct numbers a measurement") {
    CellColumn batch{"batch", {}};
    CellColumn size{"size", {}};
    for (int c = 0; c < 100; ++c) {
        batch.values.push_back(std::to_string(c % 4));
        size.values.push_back(std::to_string(c * 1.5));
    }
    CHECK(make_covariate(batch).levels == 4);
    CHECK(make_covariate(size).levels == 1);
    size.values[7] = "";
    CHECK_THROWS_WITH(static_cast<void>(make_covariate(size)), doctest::Contains("cell 8"));
    CHECK_THROWS_WITH(static_cast<void>(make_covariate({"name", numbered_names("c", 100)})),
                      doctest::Contains("100 levels"));
}
