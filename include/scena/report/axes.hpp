#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "scena/core/gene_index.hpp"
#include "scena/report/svg.hpp"

namespace scena::inline SCENA_ABI {

/// One axis of a chart: its title and range.
struct Axis {
    std::string title;
    bool logarithmic = false;
    double low = HUGE_VAL;
    double high = -HUGE_VAL;

    [[nodiscard]] bool can_show(double value) const {
        return std::isfinite(value) && (!logarithmic || value > 0);
    }

    void include(double value) {
        if (!can_show(value)) return;
        low = std::min(low, value);
        high = std::max(high, value);
    }

    /// Extends each end by the fraction `share` of the range. An empty range gets a fixed margin.
    void widen(double share) {
        if (low > high) low = high = 1;
        const double room =
            high > low ? share * (warp(high) - warp(low)) : std::max(0.5, std::abs(warp(low)) / 10);
        low = unwarp(warp(low) - room);
        high = unwarp(warp(high) + room);
    }

    /// Maps `value` to 0 at `low` and 1 at `high`.
    [[nodiscard]] double share_of(double value) const {
        return (warp(value) - warp(low)) / (warp(high) - warp(low));
    }
    [[nodiscard]] double value_at(double share) const {
        return unwarp(warp(low) + share * (warp(high) - warp(low)));
    }

    /// Round values within the range.
    SCENA_DECLARED [[nodiscard]] std::vector<double> ticks() const {
        std::vector<double> values;
        const auto add = [&](double value) {
            if (std::abs(share_of(value) - 0.5) < 0.5001) values.push_back(value);
        };
        if (logarithmic && high > 8 * low) {
            const int stride = 1 + static_cast<int>(std::log10(high / low) / 7);
            for (auto power = static_cast<int>(std::floor(warp(low))); power <= warp(high);
                 power += stride) {
                add(std::pow(10, power));
                if (high < 1000 * low) add(3 * std::pow(10, power));
            }
            return values;
        }
        const double unit = std::pow(10, std::floor(std::log10((high - low) / 6)));
        const double minimum = (high - low) / 6 / unit;
        const double step = unit * (minimum <= 1 ? 1 : minimum <= 2 ? 2 : minimum <= 5 ? 5 : 10);
        for (int tick = 0; tick < 8; ++tick) add((std::floor(low / step) + tick) * step);
        return values;
    }

private:
    [[nodiscard]] double warp(double value) const {
        return logarithmic ? std::log10(value) : value;
    }
    [[nodiscard]] double unwarp(double value) const {
        return logarithmic ? std::pow(10, value) : value;
    }
};

/// The width of the longest of `names`, truncated to `max_letters`.
[[nodiscard]] inline double width_of_names(const std::vector<std::string>& names,
                                           std::size_t max_letters) {
    std::size_t longest = 0;
    for (const auto& name : names)
        longest = std::max(longest, std::min(name.size(), max_letters + 1));
    return 7.2 * static_cast<double>(longest) + 8;
}

/// Names with their markers, in as many columns as fit `width`.
class Legend {
public:
    /// `series` gives each name's colour index; by default that is the name's own index.
    Legend(std::vector<std::string> names, double width, Indices series = {})
        : names_(std::move(names)),
          series_(series.empty() ? all_indices(std::ssize(names_)) : std::move(series)),
          pitch_(std::min(width, width_of_names(names_, max_letters) + 16)),
          rows_(static_cast<std::size_t>(
              std::ceil(static_cast<double>(std::min(names_.size(), max_names + 1)) /
                        std::floor(width / pitch_)))) {}

    [[nodiscard]] double height() const { return 17 * static_cast<double>(rows_); }

    void draw(Svg& svg, Point corner) const {
        for (std::size_t n = 0; n < std::min(names_.size(), max_names + 1); ++n) {
            const std::size_t column = n / rows_;
            const Point at{corner.x + 5 + pitch_ * static_cast<double>(column),
                           corner.y + 8 + 17 * static_cast<double>(n % rows_)};
            if (n == max_names) {
                svg.text(at, concat("and ", names_.size() - n, " more"));
            } else {
                svg.marker(at, 4.5, series_[n], names_[n])
                    .text({at.x + 10, at.y}, shortened(names_[n], max_letters));
            }
        }
    }

private:
    static constexpr std::size_t max_letters = 68;
    static constexpr std::size_t max_names = 100;

    std::vector<std::string> names_;
    Indices series_;
    double pitch_;
    std::size_t rows_;
};

/// A drawing with two labelled axes, and a legend below if there are several series.
class Plot {
public:
    SCENA_DECLARED Plot(Axis x, Axis y, const std::vector<std::string>& names = {},
                        const Indices& series = {})
        : x_(std::move(x)), y_(std::move(y)) {
        if (names.size() > 1) {
            const Legend legend(names, width - 24, series);
            svg = Svg(width, height + 8 + legend.height());
            legend.draw(svg, {16, height + 2});
        }
        for (const double tick : x_.ticks()) {
            const double across = at({tick, y_.low}).x;
            svg.line({across, top}, {across, bottom}, grid)
                .text({across, bottom + 13}, format_number(tick), Svg::centred);
        }
        for (const double tick : y_.ticks()) {
            const double down = at({x_.low, tick}).y;
            svg.line({left, down}, {right, down}, grid)
                .text({left - 6, down}, format_number(tick), Svg::right_aligned);
        }
        svg.box({left, top}, {right - left, bottom - top}, "fill='none' stroke='#889'");
        svg.text({(left + right) / 2, bottom + 34}, x_.title, Svg::centred)
            .upright_text({15, (top + bottom) / 2}, y_.title);
    }

    [[nodiscard]] bool can_show(Point values) const {
        return x_.can_show(values.x) && y_.can_show(values.y);
    }

    /// Converts data coordinates to drawing coordinates.
    [[nodiscard]] Point at(Point values) const {
        return {left + x_.share_of(values.x) * (right - left),
                bottom - y_.share_of(values.y) * (bottom - top)};
    }

    static constexpr double width = 540;
    static constexpr double height = 350;
    static constexpr std::string_view grid = "stroke='#e8ebee'";

    Svg svg{width, height};

private:
    static constexpr double right = width - 22;
    static constexpr double left = 68;
    static constexpr double top = 10;
    static constexpr double bottom = 305;

    Axis x_;
    Axis y_;
};

}  // namespace scena::inline SCENA_ABI
