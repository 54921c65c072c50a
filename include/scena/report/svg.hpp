#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

#include "scena/io/output/escape.hpp"

namespace scena::inline SCENA_ABI {

/// Formats an integer with thousands separators, and any other `number` to `significant` digits.
SCENA_DECLARED [[nodiscard]] inline std::string format_number(double number, int significant = 3) {
    if (std::isnan(number)) return "NA";
    const bool full =
        std::abs(number) < 1e15 && (std::abs(number) >= 1000 || number == std::round(number));
    std::array<char, 32> digits{};
    char* const end = full ? std::to_chars(digits.begin(), digits.end(), std::llround(number)).ptr
                           : std::to_chars(digits.begin(), digits.end(), number,
                                           std::chars_format::general, significant)
                                 .ptr;
    std::string text(digits.data(), end);
    for (auto at = std::ssize(text) - 3; full && at > (number < 0 ? 1 : 0); at -= 3)
        text.insert(at, ",");
    return text;
}

SCENA_DECLARED [[nodiscard]] inline std::string percent(double share) {
    return share > 0 && share < 0.0005 ? "under 0.1%"
                                       : format_number(std::round(1000 * share) / 10) + "%";
}

/// Truncates `text` to `max_bytes`, at a UTF-8 character boundary.
[[nodiscard]] inline std::string shortened(std::string_view text, std::size_t max_bytes) {
    if (text.size() <= max_bytes) return std::string(text);
    while (max_bytes > 0 && (text[max_bytes] & 0xc0) == 0x80) --max_bytes;
    return std::string(text.substr(0, max_bytes)) + "\u2026";
}

/// Okabe and Ito's colours and three of Paul Tol's, which colour-blind readers can tell apart.
inline constexpr std::array series_colours{"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9",
                                           "#d55e00", "#222222", "#882255", "#999933", "#332288"};
inline constexpr const char* muted_colour = "#a6adb4";

[[nodiscard]] inline const char* series_colour(std::ptrdiff_t series) {
    return series < 0 ? muted_colour : series_colours[series % std::ssize(series_colours)];
}

struct Point {
    double x = 0;
    double y = 0;
};

/// An SVG drawing. Text is escaped; a `style` is a string of attributes that is inserted verbatim.
class Svg {
public:
    Svg(double width, double height) : size_{width, height} {}

    Svg& line(Point from, Point to, std::string_view style) {
        return add("path", attribute("d", "M" + pair(from) + "L" + pair(to)), style);
    }

    Svg& box(Point corner, Point size, std::string_view style, std::string_view tip = {}) {
        return add("rect", reindexed(corner, size), style, titled(tip));
    }

    Svg& text(Point at, std::string_view words, std::string_view style = {}) {
        return add("text", number("x", at.x) + number("y", at.y + 4), style, escape_xml(words));
    }

    /// Adds text centred on `at` and rotated to read upwards.
    Svg& upright_text(Point at, std::string_view words, std::string_view style = centred) {
        return add("text", attribute("transform", "translate(" + pair(at) + ")rotate(-90)"), style,
                   escape_xml(words));
    }

    /// After the last colour, the colours repeat with another shape. A negative `series` is grey.
    Svg& marker(Point at, double radius, std::ptrdiff_t series, std::string_view tip = {}) {
        const std::string fill = attribute("fill", series_colour(series));
        const auto shape = std::max<std::ptrdiff_t>(series, 0) / std::ssize(series_colours) % 4;
        if (shape == 0)
            return add("circle", number("cx", at.x) + number("cy", at.y) + number("r", radius),
                       fill, titled(tip));
        const int corners = shape == 1 ? 3 : 4;
        std::string points;
        for (int corner = 0; corner < corners; ++corner) {
            const double angle = 6.2832 * (corner + (shape == 2 ? 0.5 : 0)) / corners;
            points += pair({at.x + 1.35 * radius * std::sin(angle),
                            at.y - 1.35 * radius * std::cos(angle)}) +
                      ' ';
        }
        return add("polygon", attribute("points", points), fill, titled(tip));
    }

    /// `content` is markup.
    Svg& add(std::string_view tag, std::string_view geometry, std::string_view style,
             std::string_view content = {}) {
        body_.append("<").append(tag).append(geometry).append(" ").append(style).append(">");
        body_.append(content).append("</").append(tag).append(">");
        return *this;
    }

    /// A complete SVG document, for a file or for embedding in a page.
    [[nodiscard]] std::string markup() const {
        return "<svg xmlns='http://www.w3.org/2000/svg' role='img'" +
               attribute("viewBox", "0 0 " + pair(size_)) + number("width", size_.x) +
               number("height", size_.y) +
               " font-family='Helvetica,Arial,sans-serif' font-size='12' fill='#222'>"
               "<rect width='100%' height='100%' fill='#fff'/>" +
               body_ + "</svg>";
    }

    static constexpr std::string_view centred = "text-anchor='middle'";
    static constexpr std::string_view right_aligned = "text-anchor='end'";

    static std::string attribute(std::string_view name, std::string_view value) {
        return std::string(" ").append(name).append("='").append(escape_xml(value)).append("'");
    }

    static std::string reindexed(Point corner, Point size) {
        return number("x", corner.x) + number("y", corner.y) + number("width", size.x) +
               number("height", size.y);
    }

private:
    static std::string coordinate(double value) {
        std::array<char, 32> digits{};
        const double rounded = std::isfinite(value) ? std::round(10 * value) / 10 : 0;
        return {digits.data(), std::to_chars(digits.begin(), digits.end(), rounded).ptr};
    }
    static std::string pair(Point point) { return coordinate(point.x) + ' ' + coordinate(point.y); }
    static std::string number(std::string_view name, double value) {
        return attribute(name, coordinate(value));
    }
    static std::string titled(std::string_view tip) {
        return tip.empty() ? "" : "<title>" + escape_xml(tip) + "</title>";
    }

    Point size_;
    std::string body_;
};

}  // namespace scena::inline SCENA_ABI
