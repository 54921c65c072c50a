#include <doctest/doctest.h>

#include "scena/analysis/gene_network.hpp"
#include "scena/estimators/shrinkage.hpp"
#include "support/samples.hpp"

using namespace scena;

namespace {

struct OneCommunity {
    static Communities find(const Network& network, const Context& /*context*/) {
        return {Indices(network.genes.size(), 0)};
    }
};

}  // namespace

TEST_CASE("a pipeline that ends in a network policy gives the network of its correlations") {
    const Counts counts = test::simulated(40, 300, 0.5);
    const Glasso glasso{EdgeCount{30}};
    const Fit plain = Pipeline{Shrinkage{}, Average{}}.run(counts);
    const GlassoFit expected = glasso.fit(plain.correlation);
    CHECK(Pipeline{Shrinkage{}, Average{}, NoProjection{}, glasso}.run(counts).network.precision ==
          expected.precision);

    const auto full =
        Pipeline{Shrinkage{}, Average{}, NoProjection{}, NetworkOf{glasso, OneCommunity{}}}.run(
            counts);
    CHECK(full.correlation.values == plain.correlation.values);
    CHECK(full.network.graph.edges.size() == 30);
    CHECK(full.network.communities.membership == Indices(40, 0));
}
