#include "scena/report/heatmap.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// Odd, so that a scale around zero has a colour for zero.
inline constexpr int colour_levels = 65;

[[nodiscard]] inline std::string ramp_colour(int level, bool diverging) {
    const auto stops = diverging ? std::array{0x17498c, 0x6fadd3, 0xfafafa, 0xec8c6a, 0x9c1227}
                                 : std::array{0xfafafa, 0xbfe3c0, 0x4fb0c0, 0x2464a8, 0x0c1e58};
    const double index = 4.0 * level / (colour_levels - 1);
    const int stop = std::min(3, static_cast<int>(index));
    const auto channel = [&](int shift) {
        return std::lround(
            std::lerp(stops[stop] >> shift & 255, stops[stop + 1] >> shift & 255, index - stop));
    };
    return concat("rgb(", channel(16), ',', channel(8), ',', channel(0), ')');
}

/// One path for each colour, with a stroke for each run of that colour in a row.
inline void paint(Svg& svg, Point corner, Point size, const Matrix& values, const Axis& scale) {
    const auto level_at = [&](Index r, Index c) {
        const double share = scale.share_of(std::isnan(values(r, c)) ? 0 : values(r, c));
        return std::lround((colour_levels - 1) * (share > 0 ? std::min(share, 1.0) : 0));
    };
    struct Stroke {
        std::string path;
        Index row = 0;
        Index column = 0;
    };
    std::vector<Stroke> strokes(colour_levels);
    for (Index r = 0; r < values.rows(); ++r) {
        for (Index c = 0, end = 0; c < values.cols(); c = end) {
            const auto level = level_at(r, c);
            while (end < values.cols() && level_at(r, end) == level) ++end;
            Stroke& pen = strokes[level];
            pen.path += concat('m', c - pen.column, ' ', r - pen.row, 'h', end - c);
            pen.row = r;
            pen.column = end;
        }
    }
    std::string paths;
    for (int level = 0; level < colour_levels; ++level) {
        if (strokes[level].path.empty()) continue;
        paths += concat("<path stroke='", ramp_colour(level, scale.low < 0), "' d='M0 .5",
                        strokes[level].path, "'/>");
    }
    svg.add("g",
            Svg::attribute("transform", concat("translate(", corner.x, ' ', corner.y, ")scale(",
                                               size.x / static_cast<double>(values.cols()), ' ',
                                               size.y / static_cast<double>(values.rows()), ')')),
            "fill='none' shape-rendering='crispEdges'", paths);
    svg.box(corner, size, "fill='none' stroke='#889'");
}

/// The rows or the columns of a heatmap.
struct HeatmapSide {
    static constexpr std::size_t max_letters = 48;

    HeatmapSide(Index count, const std::vector<std::string>& all_names)
        : names(count <= max_heatmap_names ? all_names : std::vector<std::string>{}),
          pitch(names.empty() ? 420 / static_cast<double>(count)
                              : std::clamp(420 / static_cast<double>(count), 10.0, 32.0)),
          length(pitch * static_cast<double>(count)),
          font(pitch < 14 ? 9 : 12),
          margin(names.empty() ? 26 : 24 + font / 12.0 * width_of_names(names, max_letters)) {}

    /// Calls `write` with each name's distance from the corner, its text and its style.
    void label(const auto& write) const {
        for (std::size_t n = 0; n < names.size(); ++n) {
            write(pitch * (static_cast<double>(n) + 0.5), shortened(names[n], max_letters),
                  concat("text-anchor='end' font-size='", font, "'"));
        }
    }

    std::vector<std::string> names;
    double pitch;
    double length;
    int font;
    double margin;
};

[[nodiscard]] inline std::string one_a_line(const std::vector<std::string>& names) {
    std::string lines;
    for (const auto& name : names) lines.append(shortened(name, 60)).append("\n");
    return lines;
}

}  // namespace detail

SCENA_DEFINED Svg heatmap(const Matrix& values, const HeatmapOptions& options) {
    constexpr std::size_t max_letters = detail::HeatmapSide::max_letters;
    constexpr double bar_height = 180;
    const Axis& scale = options.scale;
    const detail::HeatmapSide rows(values.rows(), options.rows);
    const detail::HeatmapSide columns(values.cols(), options.columns);
    const Point corner{rows.margin, 12};
    const Point size{columns.length, rows.length};
    const Point end{corner.x + size.x, corner.y + size.y};
    std::vector<std::string> blocks;
    blocks.reserve(options.blocks.size());
    for (const HeatmapBlock& block : options.blocks) blocks.push_back(block.name);
    const Point bar{end.x + 6 + width_of_names(blocks, max_letters),
                    corner.y + std::max(0.0, size.y - bar_height) / 2};
    Svg svg(bar.x + 74, std::max(end.y + columns.margin, bar.y + bar_height + 14));

    detail::paint(svg, corner, size, values, scale);
    rows.label([&](double down, const std::string& name, const std::string& style) {
        svg.text({corner.x - 4, corner.y + down - 0.5}, name, style);
    });
    columns.label([&](double across, const std::string& name, const std::string& style) {
        svg.upright_text({corner.x + across + 3.5, end.y + 4}, name, style);
    });
    svg.upright_text({14, corner.y + size.y / 2}, options.row_title)
        .text({corner.x + size.x / 2, end.y + columns.margin - 11}, options.column_title,
              Svg::centred);
    Point at = corner;
    for (const HeatmapBlock& block : options.blocks) {
        const auto count = static_cast<double>(block.size);
        const Point extent{count * columns.pitch, count * rows.pitch};
        svg.box(at, extent, "fill='none' stroke='#333'")
            .line({end.x + 4, at.y + 2}, {end.x + 4, at.y + extent.y - 2}, "stroke='#222222'")
            .text({end.x + 9, at.y + extent.y / 2}, shortened(block.name, max_letters));
        at = {at.x + extent.x, at.y + extent.y};
    }
    svg.box(corner, size,
            "fill='none' pointer-events='all'" +
                Svg::attribute("data-rows", detail::one_a_line(options.rows)) +
                Svg::attribute("data-columns", detail::one_a_line(options.columns)));

    Matrix ramp(detail::colour_levels, 1);
    for (Index level = 0; level < ramp.rows(); ++level)
        ramp(level, 0) = static_cast<float>(
            scale.value_at(1 - static_cast<double>(level) / (detail::colour_levels - 1)));
    detail::paint(svg, bar, {12, bar_height}, ramp, scale);
    for (const double tick : scale.ticks())
        svg.text({bar.x + 16, bar.y + bar_height * (1 - scale.share_of(tick))},
                 format_number(tick));
    return std::move(svg.upright_text({bar.x + 66, bar.y + bar_height / 2}, scale.title));
}

SCENA_DEFINED Indices clustered_order(const Matrix& points) {
    std::vector<Indices> leaves(points.cols());
    for (Index p = 0; p < points.cols(); ++p) leaves[p] = {p};
    DisjointSets sets(points.cols());
    for (const Merge& merge : ward(points).merges) {
        Indices joined = std::move(leaves[sets.root(merge.a)]);
        const Indices& other = leaves[sets.root(merge.b)];
        joined.insert(joined.end(), other.begin(), other.end());
        sets.join(merge.a, merge.b);
        leaves[sets.root(merge.a)] = std::move(joined);
    }
    return leaves[sets.root(0)];
}

SCENA_DEFINED Indices heatmap_genes(const Matrix& correlation, Index max_count) {
    std::vector<float> strength(correlation.cols());
    for (Index g = 0; g < correlation.cols(); ++g) {
        Vector sizes = correlation.col(g).cwiseAbs();
        sizes[g] = 0;
        strength[g] = sizes.maxCoeff();
    }
    const Indices genes = largest_positions(strength, max_count);
    return gather(genes, clustered_order(correlation(genes, genes)));
}

SCENA_DEFINED Svg correlation_heatmap(const GeneMatrix& correlation, const Indices& genes,
                                      double limit, const std::vector<HeatmapBlock>& blocks) {
    const Matrix shown = correlation.values(genes, genes);
    double strongest = 0.1;
    for (Index c = 0; c < shown.cols(); ++c) {
        for (Index r = 0; r < c; ++r)
            strongest = std::max<double>(strongest, std::abs(shown(r, c)));
    }
    if (limit <= 0) limit = std::ceil(10 * strongest) / 10;
    const auto names = gather(correlation.genes.names(), genes);
    const std::string title = blocks.empty() ? concat(genes.size(), " genes, clustered") : "";
    return heatmap(shown,
                   {names, names, title, title, {"correlation", false, -limit, limit}, blocks});
}

}  // namespace scena::inline SCENA_ABI
