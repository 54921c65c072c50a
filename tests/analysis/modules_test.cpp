#include "scena/analysis/modules.hpp"

#include <doctest/doctest.h>

#include "scena/analysis/markers.hpp"
#include "scena/analysis/module_scores.hpp"
#include "scena/analysis/regulons.hpp"
#include "scena/data/counts.hpp"
#include "scena/pipeline/prepare.hpp"

using namespace scena;

namespace {

/// 3 genes x 4 cells. The second cell is the first at twice the depth, and the fourth the third.
Counts make_two_cell_types() {
    const Matrix values{{6, 12, 0, 0}, {2, 4, 2, 4}, {2, 4, 8, 16}};
    return Counts(values);
}

}  // namespace

TEST_CASE("find_supported_modules needs links, not only correlations") {
    // Blocks of 8, 5 and 5 correlated genes, of which the last has no links, and 2 independent
    // genes.
    Indices blocks(8, 0);
    blocks.insert(blocks.end(), 5, 1);
    blocks.insert(blocks.end(), 5, 2);
    blocks.insert(blocks.end(), {3, 4});
    const GeneMatrix correlation{GeneIndex(numbered_names("g", 20)),
                                 tabulate(20, 20, [&](Index a, Index b) {
                                     return a == b ? 1 : blocks[a] == blocks[b] ? 0.5 : 0;
                                 })};
    // Two false links: one between the modules, and one to an independent gene.
    std::vector<Edge> links{{0, 8, 9}, {1, 19, 9}};
    for (Index b = 0; b < 13; ++b) {
        for (Index a = 0; a < b; ++a) {
            if (blocks[a] == blocks[b])
                links.push_back({static_cast<std::int32_t>(a), static_cast<std::int32_t>(b),
                                 a == 3 || b == 3 ? 2.0F : 1.0F});
        }
    }
    const Modules modules = find_supported_modules(correlation, links);
    std::fill(blocks.begin() + 13, blocks.end(), absent);
    CHECK(modules.membership == blocks);
    CHECK(modules.ranked.at(0).front() == 3);
    CHECK(modules.loadings(0, 0) == doctest::Approx(1 / std::sqrt(8.0)).epsilon(1e-3));
    CHECK(modules.centrality[3] == 1);
    CHECK(modules.centrality[0] == doctest::Approx(8.0 / 14));
    CHECK(modules.members.at(0).at(1).loading == doctest::Approx(std::sqrt(0.5)).epsilon(0.02));
}

TEST_CASE("find_regulons keeps the targets whose sign the correlations support") {
    // The first 5 genes correlate, g4 negatively, and g5 is independent.
    const Vector loadings{{0.8F, 0.8F, 0.7F, 0.6F, -0.7F, 0}};
    const GeneMatrix correlation{
        GeneIndex(numbered_names("g", 6)),
        tabulate(6, 6, [&](Index a, Index b) { return a == b ? 1 : loadings[a] * loadings[b]; })};
    const GeneSets candidates{correlation.genes,
                              {{correlation.genes[0], "", {1, 2, 3, 4, 5}, {1, 1, -1, -1, 1}},
                               {"unmeasured", "", {1, 2, 4}, {1, 1, -1}},
                               {"unsupported", "", {1, 4, 5}}}};
    const auto regulons = find_regulons(correlation, candidates);
    REQUIRE(regulons.size() == 2);
    REQUIRE(regulons[0].targets.size() == 3);
    CHECK(regulons[0].targets[0].gene == 1);
    for (const auto [gene, weight] : regulons[0].targets) CHECK(weight * loadings[gene] > 0);
    CHECK(regulons[0].get_score_weights().back().gene == 0);
    CHECK(regulons[0].indistinguishable == Indices{1});
    CHECK(regulons[1].gene == absent);
}

TEST_CASE(
    "fit_scores_jointly gives no score to a module that only shares genes with an active one") {
    const std::vector<std::vector<WeightedGene>> modules{
        {{0, 0.8}, {1, 0.6}}, {{1, 0.6}, {2, 0.8}}, {{3, 1}}};
    Matrix scores{{1, 0.36F, NAN}};
    fit_scores_jointly(scores, modules, 4);
    CHECK(scores(0, 0) == doctest::Approx(1));
    CHECK(scores(0, 1) == doctest::Approx(0));
    CHECK(std::isnan(scores(0, 2)));
}

TEST_CASE("score_cells sums weighted, standardized shares") {
    const Counts counts = make_two_cell_types();
    const Sample sample = prepare_sample(counts);
    const GeneScales scales = fit_gene_scales(sample);
    CHECK(scales.depth == 15);
    CHECK(scales.centre[0] == doctest::Approx(4.5));
    CHECK(scales.scale[1] == 0);
    const Matrix scores =
        score_cells(sample, scales,
                    {{{0, 1}, {2, -1}}, {{0, 1}, {2, 1}}, {{0, 1}, {absent, 1}}, {{absent, 1}}});
    for (Index c = 0; c < 4; ++c) {
        const double expected = c < 2 ? std::sqrt(3.0) : -std::sqrt(3.0);
        CHECK(scores(c, 0) == doctest::Approx(expected));
        CHECK(scores(c, 1) == doctest::Approx(0));
        CHECK(scores(c, 2) == doctest::Approx(expected));
        CHECK(std::isnan(scores(c, 3)));
    }
}

TEST_CASE("find_markers gives each cluster the genes that are higher in it") {
    const Counts counts = make_two_cell_types();
    const auto markers = find_markers(prepare_sample(counts), {0, 0, 0, 1}, 1);
    REQUIRE(markers.size() == 2);
    CHECK(markers[0].gene == 0);
    // The log values are v, v, 0 against 0: the mean is 2v/3 and the pooled variance v²/9.
    CHECK(markers[0].effect == doctest::Approx(2).epsilon(1e-3));
    CHECK(markers[0].detected_inside == doctest::Approx(2.0 / 3));
    CHECK(markers[0].detected_outside == 0);
    CHECK(markers[1].cluster == 1);
    CHECK(markers[1].gene == 2);
}
