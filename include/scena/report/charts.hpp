#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "scena/core/random.hpp"
#include "scena/data/cell_table.hpp"
#include "scena/report/axes.hpp"

namespace scena::inline SCENA_ABI {

struct Bar {
    std::string name;
    double value = 0;
    /// The colour index; negative is grey.
    Index series = 0;
};

/// One bar for each row, from zero.
SCENA_DECLARED [[nodiscard]] Svg bar_chart(const std::vector<Bar>& bars, Axis axis);

/// A histogram of `values` over `axis`. `counted` names the items for the count axis.
SCENA_DECLARED [[nodiscard]] Svg histogram(std::span<const double> values, Axis axis,
                                           const std::string& counted);

struct Curve {
    std::string name;
    std::vector<Point> points = {};
};

SCENA_DECLARED [[nodiscard]] Svg line_chart(const std::vector<Curve>& curves, Axis x, Axis y);

/// More points would overlap and make the page slow.
inline constexpr Index max_scatter_points = 4000;

/// The first two columns of `coordinates`, coloured by `labels` if there are any. The points are
/// drawn in random order, so that no label covers the others, and only `max_scatter_points`.
/// `series` has each label's colour, if that is not its code.
SCENA_DECLARED [[nodiscard]] Svg scatter_plot(const Matrix& coordinates, const Labels& labels,
                                              Axis x, Axis y, const Indices& series = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/report/charts.ipp"
#endif
