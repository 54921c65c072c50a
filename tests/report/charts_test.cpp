#include "scena/report/charts.hpp"

#include "scena/data/counts.hpp"
#include "scena/report/heatmap.hpp"
#include "scena/report/network_plot.hpp"
#include "scena/report/page.hpp"
#include "support/scratch.hpp"

namespace scena::test {

TEST_CASE("numbers are shown briefly") {
    CHECK(format_number(1234567.8) == "1,234,568");
    CHECK(format_number(-100) == "-100");
    CHECK(format_number(0.12345) == "0.123");
    CHECK(format_number(2.5e-120) == "2.5e-120");
    CHECK(percent(0.76449) == "76.4%");
    CHECK(shortened("ab\xce\xb2z", 3) == "ab\u2026");
}

TEST_CASE("any range gets a few round ticks within it") {
    CHECK(Axis{"", false, -0.1, 1.05}.ticks().size() == 6);
    Random random(1, "ranges");
    for (int trial = 0; trial < 300; ++trial) {
        Axis axis{"", trial % 2 == 0};
        for (Index n = random.below(4); n > 0; --n)
            axis.include(random.normal() * std::exp(4 * random.normal()));
        axis.widen(0.05);
        const auto ticks = axis.ticks();
        CHECK((!ticks.empty() && ticks.size() <= 8));
        for (const double tick : ticks) CHECK(std::abs(axis.share_of(tick) - 0.5) < 0.501);
    }
}

TEST_CASE("a heatmap has a stroke for each run of one colour") {
    const Matrix values{{1, 1, -1}, {0, 1, 1}};
    const std::string markup = heatmap(values, {.scale = {"", false, -1, 1}}).markup();
    CHECK(contains(markup, "<path stroke='rgb(156,18,39)' d='M0 .5m0 0h2m-1 1h2'/>"));
    CHECK(contains(markup, "<path stroke='rgb(23,73,140)' d='M0 .5m2 0h1'/>"));
    CHECK_FALSE(contains(markup, "<image"));
}

TEST_CASE("a legend holds every name whole") {
    const auto names = numbered_names("CD4-positive, alpha-beta memory T cell, kind ", 40);
    const std::string markup =
        scatter_plot(Matrix::Zero(40, 2), {names, all_indices(40)}, {}, {}).markup();
    for (const auto& name : names) CHECK(contains(markup, '>' + name + "</text>"));
}

TEST_CASE("the heatmap's order keeps modules together, and leaves out lone genes") {
    Matrix correlation = Matrix::Identity(12, 12);
    for (Index a = 0; a < 9; ++a) {
        for (Index b = a % 3; b < 9; b += 3) correlation(a, b) = a == b ? 1 : 0.8F;
    }
    const Indices order = heatmap_genes(correlation, 9);
    CHECK(std::is_permutation(order.begin(), order.end(), all_indices(9).begin()));
    for (std::size_t n = 0; n < 9; ++n) CHECK(order[n] % 3 == order[n / 3 * 3] % 3);
}

TEST_CASE("no name becomes markup, and empty data draws no NaN") {
    const std::string name = "<b>'";
    const Network network{GeneIndex({name, "B", "C"}), {{0, 1, 0.5F}}};
    Page page(name);
    page.paragraph(name).table(name, {name}, {{name}}).link(name, name).facts({{name, name}});
    GeneLookup genes({name, name});
    genes.add_gene(name, name, {name});
    genes.add_pair(0, 0, {name});
    page.lookup(genes).navigation({{name, name}}, name);
    for (const Svg& drawing :
         {bar_chart({{name, 0}}, {name}), bar_chart({}, {}), histogram({}, {name, true}, name),
          line_chart({{name, {{1, NAN}}}, {name, {{1, 1}}}}, {name}, {name}),
          scatter_plot(Matrix::Zero(2, 1), {{name, "x"}, {0, absent}}, {}, {}),
          correlation_heatmap({network.genes, Matrix::Identity(3, 3)}, {0, 1, 2}),
          network_plot(network, {0, 0, 1}, {name}),
          network_plot({network.genes, {}}, {0, 1, 2}, {})}) {
        page.figure(name, drawing, name);
    }
    const std::string html = page.html();
    CHECK(contains(html, "&lt;b&gt;&#39;"));
    for (const char* fault : {"<b>", "'nan", " nan", ">NA<"}) CHECK_FALSE(contains(html, fault));
}

}  // namespace scena::test
