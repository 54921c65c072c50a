#include <doctest/doctest.h>

#include "scena/analysis/betweenness.hpp"
#include "scena/analysis/enrichment.hpp"
#include "scena/analysis/louvain.hpp"
#include "scena/analysis/modules.hpp"
#include "scena/analysis/rand_index.hpp"
#include "scena/data/counts.hpp"
#include "scena/linalg/correlation.hpp"

using namespace scena;

namespace {

template <class Linked>
Network graph_where(std::int32_t size, const Linked& linked) {
    Network network{GeneIndex(numbered_names("g", size)), {}};
    for (std::int32_t a = 0; a < size; ++a) {
        for (std::int32_t b = a + 1; b < size; ++b) {
            if (linked(a, b)) network.edges.push_back({a, b});
        }
    }
    return network;
}

}  // namespace

TEST_CASE("edge betweenness and its communities match igraph's") {
    const Network network = graph_where(30, [](int a, int b) {
        return (a * a * 31 + b * b * b * 17 + a * b * 7) % 97 < (a % 3 == b % 3 ? 40 : 6);
    });
    const VectorD first{{13.59359, 9.597436, 9.283333, 10.24103, 10.70397}};
    CHECK(edge_betweenness(network).head(5).isApprox(first, 1e-6));
    const Communities found = EdgeBetweenness::find(network);
    CHECK(found.membership == number_by_size({0, 1, 0, 2, 1, 0, 2, 1, 0, 2, 1, 0, 2, 0, 0,
                                              3, 1, 0, 2, 1, 0, 2, 1, 0, 1, 1, 0, 2, 1, 0}));
    CHECK(found.modularity == doctest::Approx(0.3693000563));
}

TEST_CASE("an edge of a path lies between the nodes on its two sides") {
    const Network path = graph_where(41, [](int a, int b) { return b == a + 1 && b < 40; });
    const VectorD found = edge_betweenness(path);
    for (int e = 0; e < 39; ++e) CHECK(found[e] == doctest::Approx((e + 1) * (39 - e)));
    CHECK(degrees(path)[1] == 2);
}

TEST_CASE("both methods find planted communities, and leave lone genes alone") {
    Random random(1, "planted");
    const Network network = graph_where(49, [&](int a, int b) {
        return b < 48 && random.uniform() < (a / 12 == b / 12 ? 0.6 : 0.02);
    });
    Indices planted = all_indices(49);
    for (Index& label : planted) label /= 12;
    CHECK(Louvain{}.find(network).membership == planted);
    CHECK(EdgeBetweenness::find(network).membership == planted);
    const Network empty = graph_where(3, [](int, int) { return false; });
    CHECK(Louvain{}.find(empty).membership == all_indices(3));
    CHECK(EdgeBetweenness::find(empty).modularity == 0);
}

TEST_CASE("hypergeometric tails match R's phyper") {
    CHECK(hypergeometric_tail(5, 20, 30, 500) == doctest::Approx(0.004533461).scale(0));
    CHECK(hypergeometric_tail(150, 200, 180, 5000) == doctest::Approx(3.440989e-210).scale(0));
    CHECK(hypergeometric_tail(8, 9, 10, 12) == doctest::Approx(0.4545455));
    CHECK(hypergeometric_tail(7, 9, 10, 12) == 1);
    CHECK(hypergeometric_tail(10, 9, 10, 12) == 0);
}

TEST_CASE("enrichment counts only the analysed genes, and every test in the FDR") {
    const GeneSets sets{GeneIndex(numbered_names("G", 40)),
                        {{"first", "", {0, 1, 2, 3, 30, 31}},
                         {"mixed", "", {4, 5, 15}},
                         {"tiny", "", {0, 35, 36}}}};
    Indices groups(20, 1);
    std::fill_n(groups.begin(), 5, 0);
    const auto found = enrichment(GeneIndex(numbered_names("g", 20)), groups, sets);
    REQUIRE(found.size() == 3);
    CHECK(found[0].id == "first");
    CHECK(found[0].genes == Indices{0, 1, 2, 3});
    CHECK(found[0].set_size == 4);
    CHECK(found[0].p == doctest::Approx(5.0 / 4845));
    CHECK(found[0].fdr == doctest::Approx(4 * found[0].p));
    CHECK_THROWS_AS((void)enrichment(GeneIndex(numbered_names("x", 20)), groups, sets), InputError);
}

TEST_CASE("a group is named by its most specific set, and never by a disease") {
    const auto range = [](Index first, Index end, Index unanalysed) {
        Indices members = indices_where(end, [&](Index g) { return g >= first; });
        for (Index g = 0; g < unanalysed; ++g) members.push_back(200 + g);
        return members;
    };
    const GeneSets sets{GeneIndex(numbered_names("g", 400)),
                        {{"broad", "", range(0, 20, 150)},
                         {"hsa05171", "", range(0, 19, 0)},
                         {"ribosome", "", range(0, 18, 10)},
                         {"hsa05310", "", range(20, 30, 0)}}};
    Indices groups(200, absent);
    std::fill_n(groups.begin(), 30, 1);
    std::fill_n(groups.begin(), 20, 0);
    const auto found = enrichment(GeneIndex(numbered_names("g", 200)), groups, sets);
    REQUIRE(found.size() == 4);
    CHECK(found.front().id == "broad");
    for (const Enrichment& set : found) {
        CHECK(set.names_group == (set.id == "ribosome"));
        CHECK(set.explained_by == (set.group == 0 && !set.names_group ? "ribosome" : ""));
    }
}

TEST_CASE("modules are the planted blocks, without the independent genes") {
    Matrix values = normal_matrix(60, 400, Random(1, "own"));
    const Matrix shared = normal_matrix(2, 400, Random(1, "shared"));
    Indices planted(60, absent);
    for (Index g = 0; g < 40; ++g) values.row(g) += shared.row(planted[g] = g / 25);
    const Modules modules = find_modules({GeneIndex(numbered_names("g", 60)), pearson(values)});
    CHECK(modules.membership == planted);
    const auto& members = modules.members.at(0);
    REQUIRE(members.size() == 25);
    CHECK(sum_of(25, [&](Index i) { return members[i].loading; }) / 25 ==
          doctest::Approx(0.7).epsilon(0.03));
    CHECK(modules.centrality.tail(20).isZero());
    CHECK(find_modules({GeneIndex({"a", "b"}), Matrix::Identity(2, 2)}).loadings.cols() == 0);
}

TEST_CASE("the adjusted Rand index") {
    CHECK(adjusted_rand_index({0, 0, 1, 1}, {5, 5, 2, 2}) == 1);
    CHECK(adjusted_rand_index({0, 0, 1, 2}, {0, 0, 1, 1}) == doctest::Approx(4.0 / 7));
    CHECK(adjusted_rand_index({0, 0, 0, 0}, {0, 1, 2, 3}) == 0);
    CHECK(adjusted_rand_index({0, 0, 1, absent}, {1, 1, 0, 1}) == 1);
    CHECK_THROWS_AS((void)adjusted_rand_index({0}, {0, 1}), InputError);
}
