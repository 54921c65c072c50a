#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "scena/data/label_cleanup.hpp"

namespace scena::inline SCENA_ABI {

/// A property of the cells whose effect on expression is to be removed. Each cell has a level and
/// a value: a category has values of 1, and a measurement has one level.
struct Covariate {
    std::string name;
    Index levels = 1;
    Indices level;
    std::vector<float> value;

    [[nodiscard]] Covariate subset(const Indices& cells) const {
        return {name, levels, gather(level, cells), gather(value, cells)};
    }
};

enum class CovariateKind { detect, category, number };

namespace detail {

/// `levels` are the column's distinct values.
[[nodiscard]] inline CovariateKind detect_covariate_kind(const CellColumn& column,
                                                         const std::vector<std::string>& levels) {
    const bool is_text = !column.levels.empty() || column.type == ColumnType::text;
    if (is_text && !are_numbers_as_text(levels)) return CovariateKind::category;
    if (are_numbers_as_text(levels) &&
        std::ranges::any_of(levels, [](const auto& level) { return level.ends_with('%'); }))
        return CovariateKind::number;
    const Index cells = std::ssize(column.values);
    const bool is_typed = column.type != ColumnType::unknown;
    Index number_count = 0;
    bool all_integers = true;
    for (const auto& level : levels) {
        const auto number = parse_measurement(level);
        number_count += static_cast<Index>(number.has_value());
        all_integers = all_integers && (!number || *number == std::floor(*number));
    }
    if (is_typed && !all_integers) return CovariateKind::number;
    // Removing a few values as categories also removes any trend in them, so that is safe.
    if (number_count <= std::clamp<Index>(cells / 10, 10, 200) ||
        2 * number_count < std::ssize(levels))
        return CovariateKind::category;
    const std::string word = normalize_token(column.name);
    const bool names_amount = contains_any(
        word, {"count", "umi", "gene", "feature", "reads", "depth", "size", "total", "detected"});
    const bool names_group = word.ends_with("id") ||
                             contains_any(word, {"donor", "patient", "subject", "individual",
                                                 "sample", "batch", "plate", "well", "lane", "pool",
                                                 "library", "cluster", "animal", "mouse", "fov"});
    if (!all_integers || names_amount || !(names_group || (!is_typed && 2 * number_count <= cells)))
        return CovariateKind::number;
    throw InputError("the covariate ", in_quotes(column.name), " has ", number_count,
                     " different integers, which may name groups or measure something; give "
                     "it as ",
                     column.name, ":category or ", column.name, ":number");
}

}  // namespace detail

/// Unless `kind` says otherwise, a column that is stored as text or categories is a category, in
/// which a missing value is one more level, and so are a few numbers, such as batches 1, 2, 3.
/// Other numbers are a measurement, but many integers that may name groups are refused. The
/// cells' `names`, if given, serve the error messages.
[[nodiscard]] inline Covariate make_covariate(const CellColumn& column,
                                              const std::vector<std::string>& names = {},
                                              CovariateKind kind = CovariateKind::detect) {
    const Index cells = std::ssize(column.values);
    std::vector<std::string> values = column.values;
    detail::merge_label_variants(values, true);
    Labels labels = encode_labels(values);
    const Index distinct = std::ssize(labels.levels);
    if (kind == CovariateKind::detect) kind = detail::detect_covariate_kind(column, labels.levels);
    if (kind == CovariateKind::category) {
        if (distinct > std::clamp<Index>(cells / 2, 1, 2000)) {
            throw InputError("the covariate '", column.name, "' has ", distinct, " levels in ",
                             cells, " cells; at most 2000, and half the cells, can be removed. ",
                             "If it is a measurement, give it as ", column.name, ":number");
        }
        return {column.name, distinct, std::move(labels.codes), std::vector<float>(cells, 1)};
    }
    std::vector<double> measured(cells);
    for (Index c = 0; c < cells; ++c) {
        const auto number = detail::parse_measurement(column.values[c]);
        if (!number) {
            throw InputError(
                "the covariate '", column.name, "' holds numbers, but ",
                column.values[c].empty() ? "none" : in_quotes(column.values[c]), " for cell ",
                c < std::ssize(names) ? in_quotes(names[c]) : concat(c + 1),
                "; give each cell a number, leave such cells out with ", setting("where"),
                ", or give the covariate as ", column.name, ":category");
        }
        measured[c] = *number;
    }
    const double mean =
        std::accumulate(measured.begin(), measured.end(), 0.0) / static_cast<double>(cells);
    for (double& value : measured) value -= mean;
    const double spread =
        std::sqrt(std::inner_product(measured.begin(), measured.end(), measured.begin(), 0.0) /
                  static_cast<double>(cells));
    // A constant is one category, which removes nothing.
    for (double& value : measured) value = distinct > 1 && spread > 0 ? value / spread : 1;
    return {column.name, 1, Indices(cells, 0), {measured.begin(), measured.end()}};
}

/// The column and the kind that a user means by `NAME`, `NAME:category` or `NAME:number`.
[[nodiscard]] inline std::pair<std::string, CovariateKind> split_covariate_request(
    const std::string& request) {
    const std::size_t colon = request.rfind(':');
    const std::string word =
        colon == std::string::npos ? "" : normalize_token(request.substr(colon));
    if (is_one_of(word, {"category", "categorical", "factor"}))
        return {request.substr(0, colon), CovariateKind::category};
    if (is_one_of(word, {"number", "numeric"}))
        return {request.substr(0, colon), CovariateKind::number};
    return {request, CovariateKind::detect};
}

/// Calls `split_covariate_request`, then `make_covariate`.
[[nodiscard]] inline Covariate requested_covariate(
    const std::string& request, const std::function<CellColumn(const std::string&)>& column_named,
    const std::vector<std::string>& names = {}) {
    const auto [name, kind] = split_covariate_request(request);
    return make_covariate(column_named(name), names, kind);
}

}  // namespace scena::inline SCENA_ABI
