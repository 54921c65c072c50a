#pragma once

#include <cmath>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "scena/core/statistics.hpp"
#include "scena/workflow/result.hpp"

/// The only code that knows the layouts of old results. Format 1 was written by scena 0.1 and 0.2.

namespace scena::inline SCENA_ABI::workflow {

/// Adds the columns that an old table called `name` lacks. A current table is unchanged.
inline void migrate_table(const std::string& name, Table& table) {
    const Index row_count = table.rows();
    const auto read_numbers = [&](const char* heading) {
        const TableColumn& column = table[heading];
        std::vector<double> numbers(row_count);
        for (Index row = 0; row < row_count; ++row) numbers[row] = column.number(row);
        return numbers;
    };
    // The edges of `network` have no tests, and have not changed.
    if (name == "edges" && table.has("fdr")) {
        if (!table.has("score")) {
            std::vector<double> scores = read_numbers("correlation");
            for (double& score : scores) score = std::abs(score);
            table.columns.push_back({"low", std::vector<double>(row_count, NAN)});
            table.columns.push_back({"high", std::vector<double>(row_count, NAN)});
            table.columns.push_back({"score", std::move(scores)});
        }
        if (!table.has("flag"))
            table.columns.push_back({"flag", Labels{{""}, Indices(row_count, 0)}});
    }
    if (name == "modules" && table.has("centrality") && !table.has("rank")) {
        const std::vector<double> modules = read_numbers("module");
        std::vector<double> centralities = read_numbers("centrality");
        std::map<double, Index> last_ranks;
        Indices ranks(row_count, 0);
        for (const Index row : order_decreasing(centralities)) {
            if (modules[row] > 0) ranks[row] = ++last_ranks[modules[row]];
        }
        table.columns.push_back({"rank", std::move(ranks)});
        // A gene's weight is proportional to its centrality.
        if (!table.has("weight")) table.columns.push_back({"weight", std::move(centralities)});
    }
}

/// Approximates the mean and standard deviation of a value from those of ln(1 + value), as a
/// mixture in which that logarithm is 0, or normal with the probability `nonzero`.
inline void convert_log_moments(double& centre, double& scale) {
    const double mean = centre;
    const double variance = scale * scale;
    if (!(mean > 0 && variance > 0)) return;
    const double min_nonzero = mean * mean / (mean * mean + variance);
    const double log_variance = std::min(variance * min_nonzero, 0.5);
    const double nonzero = mean * mean / (mean * mean + variance - min_nonzero * log_variance);
    const double first = std::exp(mean / nonzero + log_variance / 2);
    const double second = first * first * std::exp(log_variance);
    centre = nonzero * (first - 1);
    scale = std::sqrt(nonzero * (second - 2 * first + 1) - centre * centre);
}

/// Adds the memberships of modules that did not overlap, and converts the centres and scales of log
/// values that scena 0.2.0 wrote with "scaled_to".
inline void migrate_modules(Result& result) {
    Table& table = result.tables.at("modules");
    TableBuilder<Text, Index, float> memberships({"gene", "module", "loading"});
    for (Index row = 0; row < table.rows(); ++row) {
        const double module = table["module"].number(row);
        if (module >= 1 && module <= static_cast<double>(table.rows()))
            memberships.row(table["gene"].text(row), static_cast<Index>(module),
                            static_cast<float>(table["centrality"].number(row)));
    }
    result.tables["memberships"] = memberships.finish();
    if (!result.summary.contains("scaled_to")) return;
    result.summary["score_depth"] = result.summary.value("scaled_to", 1.0);
    result.summary.erase("scaled_to");
    if (result.summary.value("values", "") == "log") return;
    std::vector<double> centres(table.rows());
    std::vector<double> scales(table.rows());
    for (Index row = 0; row < table.rows(); ++row) {
        centres[row] = table["centre"].number(row);
        scales[row] = table["scale"].number(row);
        convert_log_moments(centres[row], scales[row]);
    }
    for (TableColumn& column : table.columns) {
        if (column.name == "centre") column.values = centres;
        if (column.name == "scale") column.values = scales;
    }
}

/// Brings `result`, but not its parts, to `result_format_version`. Every loader calls this.
inline void migrate_result(Result& result) {
    if (result.summary.value("format_version", result_format_version) >= result_format_version)
        return;
    for (auto& [name, table] : result.tables) migrate_table(name, table);
    if (result.summary.value("command", "") == "modules" && result.tables.contains("modules"))
        migrate_modules(result);
    result.summary["format_version"] = result_format_version;
}

}  // namespace scena::inline SCENA_ABI::workflow
