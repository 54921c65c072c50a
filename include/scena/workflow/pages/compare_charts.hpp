#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "scena/compare/results.hpp"
#include "scena/report/charts.hpp"
#include "scena/report/heatmap.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// A point for each sample, larger for more cells. Lines join those of one donor, and the dark line
/// is the fit.
[[nodiscard]] inline Svg sample_plot(const Contrast& contrast, const double* values,
                                     const Change& fit, const std::string& measure) {
    constexpr double left = 58;
    constexpr double top = 10;
    constexpr double bottom = 210;
    constexpr double right = Plot::width - 20;
    Axis axis{measure};
    for (Index s = 0; s < contrast.size(); ++s) axis.include(values[s]);
    for (const double value : {fit.reference, fit.condition}) axis.include(value);
    axis.widen(0.08);
    const auto at = [&](double condition, double value) {
        const double margin = contrast.span > 0 ? 0.06 : 0.25;
        return Point{left + (margin + condition * (1 - 2 * margin)) * (right - left),
                     bottom - axis.share_of(value) * (bottom - top)};
    };
    Svg svg(Plot::width, bottom + 28);
    for (const double tick : axis.ticks()) {
        const double down = at(0, tick).y;
        svg.line({left, down}, {right, down}, Plot::grid)
            .text({left - 6, down}, format_number(tick), Svg::right_aligned);
    }
    svg.box({left, top}, {right - left, bottom - top}, "fill='none' stroke='#889'")
        .upright_text({13, (top + bottom) / 2}, measure)
        .text({at(0, 0).x, bottom + 14}, shortened(contrast.reference, 28), Svg::centred)
        .text({at(1, 0).x, bottom + 14}, shortened(contrast.condition, 28), Svg::centred);
    const auto donors = contrast.donors();
    const auto count = static_cast<double>(donors.size());
    std::size_t max_count = 1;
    for (const DonorSample& sample : contrast.samples)
        max_count = std::max(max_count, sample.cells.size());
    for (std::size_t d = 0; d < donors.size(); d += 1 + donors.size() / 200) {
        const double aside =
            contrast.span > 0 ? 0 : 0.3 * ((static_cast<double>(d) + 0.5) / count - 0.5);
        const auto location = [&](Index s) {
            return at(contrast.samples[s].value + aside, values[s]);
        };
        for (Index s = donors[d].first; s < donors[d].end(); ++s) {
            const DonorSample& sample = contrast.samples[s];
            if (s + 1 < donors[d].end()) svg.line(location(s), location(s + 1), "stroke='#c5cad3'");
            const double share =
                static_cast<double>(sample.cells.size()) / static_cast<double>(max_count);
            svg.marker(location(s), 2 + (count > 30 ? 1.5 : 4) * std::sqrt(share),
                       contrast.span > 0 ? 0 : sample.pool,
                       concat(sample.donor, " in ", sample.condition, ": ",
                              format_number(values[s]), ", ", sample.cells.size(), " cells"));
        }
    }
    return std::move(
        svg.line(at(0, fit.reference), at(1, fit.condition), "stroke='#223' stroke-width='2'"));
}

[[nodiscard]] inline Svg p_histogram(const ContrastResult& result) {
    const auto& counts = result.p_counts;
    const double step = 1 / static_cast<double>(counts.size());
    const double even = step * static_cast<double>(result.tested_pairs);
    Plot plot({"p", false, 0, 1}, {"pairs, over those expected by chance", false, 0,
                                   1.05 * static_cast<double>(std::ranges::max(counts)) / even});
    double p = 0;
    for (const Index count : counts) {
        const Point corner = plot.at({p, static_cast<double>(count) / even});
        const Point foot = plot.at({p += step, 0});
        plot.svg.box(corner, {foot.x - corner.x - 0.6, foot.y - corner.y},
                     Svg::attribute("fill", series_colour(0)));
    }
    return std::move(plot.svg.line(plot.at({0, 1}), plot.at({1, 1}), "stroke='#223'"));
}

/// The differences among the genes of the first pairs, of which there must be some.
[[nodiscard]] inline Svg difference_heatmap(const ContrastResult& result, const GeneIndex& genes) {
    const Indices order = clustered_order(result.leading_differences);
    const auto names = gather(genes.names(), gather(result.leading_genes, order));
    const double limit =
        std::max(std::ceil(10.0 * result.leading_differences.cwiseAbs().maxCoeff()) / 10, 0.1);
    return heatmap(result.leading_differences(order, order),
                   {names, names, "", "the same genes", {"difference", false, -limit, limit}});
}

}  // namespace scena::inline SCENA_ABI::workflow
