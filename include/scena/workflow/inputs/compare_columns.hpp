#pragma once

#include <algorithm>
#include <string>
#include <unordered_map>
#include <vector>

#include "scena/compare/design.hpp"
#include "scena/workflow/inputs/opened_counts.hpp"

/// The columns of the cells that a comparison's settings name.

namespace scena::inline SCENA_ABI::workflow {

/// `request` is NAME, NAME:category or NAME:number.
inline void read_condition(ComparisonDesign& design, const OpenedCounts& input,
                           const std::string& request) {
    const auto [name, kind] = split_covariate_request(request);
    design.condition = input.column(name);
    design.kind = kind;
}

/// Among many cells, the few values that donors have look like categories. Such a covariate is a
/// measurement, as age is, unless it counts up from 0 or 1, as batches do.
[[nodiscard]] inline bool measures_replicates(const CellColumn& column,
                                              const ComparisonDesign& design) {
    if (design.cells_as_replicates || column.name == design.replicates.name) return false;
    const auto levels = scena::detail::present_levels(column);
    const bool is_text = !column.levels.empty() || column.type == ColumnType::text;
    if (is_text && !scena::detail::are_numbers_as_text(encode_labels(column.values).levels))
        return false;
    std::vector<double> numbers;
    for (const auto& level : levels) {
        if (scena::detail::is_placeholder(level)) continue;
        const auto number = scena::detail::parse_measurement(level);
        if (!number) return false;
        numbers.push_back(*number);
    }
    if (numbers.empty()) return false;
    const auto [minimum, maximum] = std::ranges::minmax(numbers);
    const bool counts_up =
        (minimum == 0 || minimum == 1) &&
        maximum - minimum + 1 == static_cast<double>(numbers.size()) &&
        std::ranges::all_of(numbers, [](double x) { return x == std::floor(x); });
    if (counts_up) return false;
    std::unordered_map<std::string, std::string_view> of_sample;
    for (std::size_t c = 0; c < column.values.size(); ++c) {
        if (design.replicates.values[c].empty()) continue;
        const std::string sample = design.replicates.values[c] + '\t' + design.condition.values[c];
        if (of_sample.try_emplace(sample, column.values[c]).first->second != column.values[c])
            return false;
    }
    return true;
}

/// States the kind of each covariate that measures the replicates.
inline void mark_measurements(std::vector<std::string>& requests, const OpenedCounts& input,
                              const ComparisonDesign& design) {
    for (std::string& request : requests) {
        const auto [name, kind] = split_covariate_request(request);
        if (kind == CovariateKind::detect && measures_replicates(input.column(name), design))
            request += ":number";
    }
}

/// The design for some of the cells.
[[nodiscard]] inline ComparisonDesign design_of(const ComparisonDesign& full,
                                                const Indices& cells) {
    return {full.condition.subset(cells),
            full.cells_as_replicates ? CellColumn{} : full.replicates.subset(cells),
            full.cells_as_replicates,
            full.reference,
            full.kind,
            full.smallest_sample};
}

}  // namespace scena::inline SCENA_ABI::workflow
