#include <doctest/doctest.h>

#include "scena/analysis/cluster_points.hpp"
#include "scena/analysis/rand_index.hpp"

using namespace scena;

TEST_CASE("Ward's tree matches R's hclust with ward.D2 and with ward.D") {
    Matrix points(2, 14);
    for (Index i = 0; i < 14; ++i) {
        points.col(i) << static_cast<float>(i * i * 37 % 101),
            static_cast<float>((i * 59 + i * i * i) % 83);
    }
    const auto check = [](const Dendrogram& tree, const std::vector<double>& heights) {
        for (std::size_t m = 0; m < heights.size(); ++m) {
            CHECK(tree.merges[m].height == doctest::Approx(heights[m]));
        }
        CHECK(tree.cut(4) == number_by_size({0, 1, 1, 1, 2, 0, 1, 3, 1, 3, 3, 1, 3, 2}));
    };
    check(ward(points), {4.472136, 9.433981, 11.7047, 13.17826, 16.76305, 17.72005, 20.81666,
                         24.35843, 34.88075, 46.4471, 66.62332, 108.8458, 142.5272});
    check(ward(points + points.cwiseSqrt(), Distance::manhattan),
          {6.513643, 12.96364, 13.804, 19.89479, 23.77145, 27.23607, 30.9436, 34.14957, 48.98098,
           75.22837, 119.9389, 221.5347, 318.1274});
}

TEST_CASE("a small population stays apart from a large, long one") {
    Matrix points = normal_matrix(2, 330, Random(1, "populations"));
    points.row(0).head(300) *= 5;
    points.row(1).tail(30).array() += 9;
    Indices truth(330, 0);
    std::fill(truth.begin() + 300, truth.end(), 1);
    CHECK(adjusted_rand_index(ward(points).cut(2), truth) < 0.5);
    CHECK(cluster_points(points, 2) == truth);
    CHECK(cluster_points(points, 2, {.largest_tree = 200}) == truth);
}

TEST_CASE("any number of clusters up to the cells is delivered, even of coinciding cells") {
    const Matrix apart = 100 * normal_matrix(3, 4, Random(1, "islands")).replicate(1, 6);
    for (const Matrix& points : {apart, Matrix(Matrix::Zero(3, 24))}) {
        for (const Index clusters : {1, 2, 3, 7, 24}) {
            CHECK(std::ssize(members_by_label(cluster_points(points, clusters))) == clusters);
        }
    }
    CHECK_THROWS_AS((void)cluster_points(apart, 25), InputError);
    CHECK_THROWS_AS((void)ward(Matrix::Constant(2, 2, NAN)), InputError);
    CHECK_THROWS_AS((void)ward(apart, Distance::manhattan, {.memory = 100}), MemoryError);
}
