#include "scena/report/charts.hpp"

namespace scena::inline SCENA_ABI {

SCENA_DEFINED Svg bar_chart(const std::vector<Bar>& bars, Axis axis) {
    constexpr std::size_t max_letters = 60;
    std::vector<std::string> names;
    axis.include(0);
    for (const Bar& bar : bars) {
        names.push_back(bar.name);
        axis.include(bar.value);
    }
    if (axis.high == axis.low) axis.include(1);
    const double left = width_of_names(names, max_letters) + 8;
    const double width = std::max(Plot::width, left + 300);
    const double pitch = bars.size() > 8 ? 19 : 28;
    const double bottom = 8 + pitch * static_cast<double>(bars.size());
    const auto across = [&](double value) {
        return left + axis.share_of(value) * (width - 62 - left);
    };
    Svg svg(width, bottom + 45);
    const auto ticks = axis.ticks();
    for (std::size_t t = 0; t < ticks.size(); t += ticks.size() > 5 && left > 150 ? 2 : 1) {
        svg.line({across(ticks[t]), 4}, {across(ticks[t]), bottom}, Plot::grid);
        svg.text({across(ticks[t]), bottom + 11}, format_number(ticks[t]), Svg::centred);
    }
    svg.text({across(axis.value_at(0.5)), bottom + 32}, axis.title, Svg::centred);
    double middle = 6 + pitch / 2;
    for (const Bar& bar : bars) {
        const double from = across(std::min(0.0, bar.value));
        const double to = across(std::max(0.0, bar.value));
        svg.box({from, middle - 0.36 * pitch}, {to - from, 0.72 * pitch},
                Svg::attribute("fill", series_colour(bar.series)), bar.name);
        svg.text({left - 7, middle}, shortened(bar.name, max_letters), Svg::right_aligned)
            .text({to + 5, middle}, format_number(bar.value));
        middle += pitch;
    }
    return std::move(svg.line({across(0), 4}, {across(0), bottom}, "stroke='#889'"));
}

SCENA_DEFINED Svg histogram(std::span<const double> values, Axis axis, const std::string& counted) {
    constexpr int bins = 40;
    for (const double value : values) axis.include(value);
    axis.widen(0.01);
    std::vector<double> counts(bins);
    for (const double value : values) {
        if (axis.can_show(value))
            ++counts[std::clamp(static_cast<int>(bins * axis.share_of(value)), 0, bins - 1)];
    }
    Plot plot(axis, {counted, false, 0,
                     1.05 * std::max(5.0, *std::max_element(counts.begin(), counts.end()))});
    for (int bin = 0; bin < bins; ++bin) {
        const Point corner = plot.at({axis.value_at(bin / double{bins}), counts[bin]});
        const Point foot = plot.at({axis.value_at((bin + 1) / double{bins}), 0});
        plot.svg.box(corner, {foot.x - corner.x - 0.6, foot.y - corner.y},
                     Svg::attribute("fill", series_colour(0)));
    }
    return std::move(plot.svg);
}

SCENA_DEFINED Svg line_chart(const std::vector<Curve>& curves, Axis x, Axis y) {
    std::vector<std::string> names;
    for (const Curve& curve : curves) {
        names.push_back(curve.name);
        for (const Point point : curve.points) {
            x.include(point.x);
            y.include(point.y);
        }
    }
    x.widen(0.04);
    y.widen(0.06);
    Plot plot(std::move(x), std::move(y), names);
    for (Index series = 0; series < std::ssize(curves); ++series) {
        auto points = curves[series].points;
        std::erase_if(points, [&](Point point) { return !plot.can_show(point); });
        std::sort(points.begin(), points.end(), [](Point a, Point b) { return a.x < b.x; });
        const std::string stroke =
            Svg::attribute("stroke", series_colour(series)) + " stroke-width='1.8'" +
            (series >= std::ssize(series_colours) ? " stroke-dasharray='5 3'" : "");
        for (std::size_t p = 0; p < points.size(); ++p) {
            if (p > 0) plot.svg.line(plot.at(points[p - 1]), plot.at(points[p]), stroke);
            plot.svg.marker(plot.at(points[p]), 3.5, series,
                            names[series] + ": " + format_number(points[p].y));
        }
    }
    return std::move(plot.svg);
}

SCENA_DEFINED Svg scatter_plot(const Matrix& coordinates, const Labels& labels, Axis x, Axis y,
                               const Indices& series) {
    Indices shown = shuffled_indices(coordinates.rows(), Random(1, "scatter plot"));
    shown.resize(std::min(std::ssize(shown), max_scatter_points));
    const auto point = [&](Index row) {
        return Point{coordinates(row, 0), coordinates.cols() > 1 ? coordinates(row, 1) : 0};
    };
    for (const Index row : shown) {
        x.include(point(row).x);
        y.include(point(row).y);
    }
    x.widen(0.04);
    y.widen(0.04);
    Plot plot(std::move(x), std::move(y), labels.levels, series);
    for (const Index row : shown) {
        if (!plot.can_show(point(row))) continue;
        const Index code = labels.codes.empty() ? 0 : labels.codes[row];
        plot.svg.marker(plot.at(point(row)), shown.size() > 1000 ? 1.7 : 2.8,
                        series.empty() || code == absent ? code : series[code]);
    }
    return std::move(plot.svg);
}

}  // namespace scena::inline SCENA_ABI
