#pragma once

#include <concepts>
#include <utility>
#include <vector>

#include "scena/analysis/betweenness.hpp"
#include "scena/analysis/enrichment.hpp"
#include "scena/analysis/glasso.hpp"
#include "scena/analysis/louvain.hpp"

namespace scena::inline SCENA_ABI {

template <class F>
concept CommunityFinder =
    requires(const F& finder, const Network& network, const Context& context) {
        { finder.find(network, context) } -> std::same_as<Communities>;
    };

/// A graph of direct dependence between genes, and its parts.
struct GeneNetwork {
    GlassoFit fit;
    /// Weighted by partial correlations.
    Network graph;
    Communities communities;
    /// Empty until the caller tests the communities with `enrichment`.
    std::vector<Enrichment> enriched = {};
};

template <class Rule, CommunityFinder Finder = Louvain>
[[nodiscard]] GeneNetwork infer_network(const GeneMatrix& correlation, const Glasso<Rule>& glasso,
                                        const Finder& finder = {}, const Context& context = {}) {
    GlassoFit fit = glasso.fit(correlation, context);
    Network graph = fit.network(correlation.genes);
    Communities communities = finder.find(graph, context);
    return {std::move(fit), std::move(graph), std::move(communities)};
}

/// The graphical lasso and its communities, as the last policy of a `Pipeline`.
template <class Rule, class Finder = Louvain>
struct NetworkOf {
    static_assert(CommunityFinder<Finder>,
                  "a community finder needs the const member `scena::Communities find(const "
                  "scena::Network&, const scena::Context&)`");

    Glasso<Rule> glasso;
    Finder finder = {};

    [[nodiscard]] GeneNetwork fit(const GeneMatrix& correlation,
                                  const Context& context = {}) const {
        return infer_network(correlation, glasso, finder, context);
    }
};

template <class Rule, class Finder = Louvain>
NetworkOf(Glasso<Rule>, Finder = {}) -> NetworkOf<Rule, Finder>;

}  // namespace scena::inline SCENA_ABI
