#include "scena/data/sparse_products.hpp"

#include <doctest/doctest.h>

#include "scena/core/random.hpp"
#include "scena/linalg/products.hpp"

using namespace scena;

TEST_CASE("sparse products are the dense ones, for every height of the last block of rows") {
    const Matrix written = (normal_matrix(23, 9, Random(1, "sparse")).array() - 0.5F).max(0.0F);
    const SparseCells sparse = to_sparse(written);
    const Range columns{2, 6};
    for (Index rows = 16; rows <= 144; rows += 16) {
        const Matrix left = normal_matrix(rows, 23, Random(1, "left"));
        const Matrix right = normal_matrix(rows, 6, Random(1, "right"));
        Matrix sums = right;
        detail::add_sparse_product(sums, left, {sparse, columns});
        CHECK(sums.isApprox(right + product(left, written.middleCols(2, 6), {})));
        sums = left;
        detail::add_transposed_sparse_product(sums, right, {sparse, columns});
        CHECK(sums.isApprox(left + product(right, written.middleCols(2, 6).transpose(), {})));
    }
}
