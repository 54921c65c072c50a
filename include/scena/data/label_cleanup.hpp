#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "scena/core/text.hpp"
#include "scena/data/cell_table.hpp"

/// Interprets annotations that were typed by hand or merged from several sources.

namespace scena::inline SCENA_ABI::detail {

[[nodiscard]] inline std::string_view strip_spaces(std::string_view text) {
    while (text.starts_with(' ')) text.remove_prefix(1);
    while (text.ends_with(' ')) text.remove_suffix(1);
    return text;
}

/// Parses a finite number. A trailing percent sign is a unit: "5.2%" is 5.2.
[[nodiscard]] inline std::optional<double> parse_measurement(std::string_view text) {
    text = strip_spaces(text);
    if (text.ends_with('%')) text.remove_suffix(1);
    const auto number = parse_number(strip_spaces(text));
    return number && std::isfinite(*number) ? number : std::nullopt;
}

/// True for the usual placeholders of a missing value, such as "unknown", "n/a" and "?".
[[nodiscard]] inline bool is_placeholder(std::string_view label) {
    return is_one_of(normalize_token(label),
                     {"", "na", "nan", "nd", "null", "none", "unknown", "unk", "missing",
                      "notavailable", "notreported", "notapplicable", "undetermined"});
}

/// True if `levels` are numbers that a placeholder or a percent sign made a file store as text.
[[nodiscard]] inline bool are_numbers_as_text(const std::vector<std::string>& levels) {
    Index number_count = 0;
    bool has_text = false;
    for (const std::string& level : levels) {
        const bool is_number = parse_measurement(level).has_value();
        if (!is_number && !is_placeholder(level)) return false;
        number_count += static_cast<Index>(is_number);
        has_text = has_text || (!level.empty() && !parse_number(level));
    }
    return has_text && number_count > 0;
}

/// Replaces labels that differ only in letter case or surrounding spaces by the first such label.
/// Returns a description of each replacement. With `keep_genotypes`, labels of two letters, such as
/// "Aa" and "aa", stay distinct.
inline std::vector<std::string> merge_label_variants(std::vector<std::string>& values,
                                                     bool keep_genotypes) {
    Labels labels = encode_labels(values);
    std::map<std::string, std::string> canonical;
    std::vector<std::string> replacements;
    for (std::string& level : labels.levels) {
        std::string key = lower_case(strip_spaces(level));
        if (keep_genotypes && key.size() == 2 && key[0] == key[1]) key = strip_spaces(level);
        const std::string& first = canonical.try_emplace(key, level).first->second;
        if (first == level) continue;
        replacements.push_back(concat(in_quotes(level), " as ", in_quotes(first)));
        level = first;
    }
    if (!replacements.empty()) values = gather(labels.levels, labels.codes);
    return replacements;
}

}  // namespace scena::inline SCENA_ABI::detail
