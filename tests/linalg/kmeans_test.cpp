#include "scena/linalg/kmeans.hpp"

#include <doctest/doctest.h>

#include <set>

using namespace scena;

TEST_CASE("k-means finds separated groups, with their centres") {
    const Matrix centres = 20 * normal_matrix(5, 18, Random(1, "centres"));
    const Matrix points = centres.replicate(1, 6) + normal_matrix(5, 108, Random(1, "points"));
    const KmeansResult found = kmeans(points, 18, {.starts = 5}, {.threads = 3});
    for (Index i = 0; i < points.cols(); ++i) {
        CHECK((found.centres.col(found.clusters[i]) - centres.col(i % 18)).norm() < 2);
    }
    CHECK(kmeans(points, 18, {.starts = 5}, {.threads = 1}).clusters == found.clusters);
}

TEST_CASE("k-means leaves no cluster empty, even of coinciding points") {
    const KmeansResult found = kmeans(Matrix::Ones(2, 5), 4);
    CHECK(std::set(found.clusters.begin(), found.clusters.end()).size() == 4);
    CHECK(found.sum_of_squares == 0);
    CHECK_THROWS_AS((void)kmeans(Matrix::Ones(2, 5), 6), InputError);
}
