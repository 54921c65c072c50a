#pragma once

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "scena/core/context.hpp"
#include "scena/data/covariates.hpp"

/// The design of a comparison. Its unit is the sample: one replicate in one condition.

namespace scena::inline SCENA_ABI {

/// These cells lack the replicates or the conditions for a test.
struct UntestableDesign : InputError {
    using InputError::InputError;
};

struct ComparisonDesign {
    /// Each cell's condition, or its value of a trait. A cell without one is left out.
    CellColumn condition = {};
    /// Each cell's donor. One that occurs in several conditions is compared with itself.
    CellColumn replicates = {};
    /// In place of `replicates`: each cell was treated on its own, as in a pooled screen.
    bool cells_as_replicates = false;
    /// The condition that each other one is compared with. If empty, one that is named like a
    /// control, or else the first.
    std::string reference = {};
    /// `number` is a trait. `detect` takes five or more different numbers for one.
    CovariateKind kind = CovariateKind::detect;
    /// Smaller samples are left out.
    Index smallest_sample = 20;
};

struct DonorSample {
    std::string donor;
    std::string condition;
    /// Increasing cell indices.
    Indices cells;
    /// 0 in the reference and 1 in the other condition; a trait runs from 0 to 1.
    double value = 0;
    /// Samples of one pool share their dispersions: those of a condition, or of like trait.
    Index pool = 0;
};

/// One condition against the reference, or a trait's largest value against its smallest.
struct Contrast {
    std::string condition;
    std::string reference;
    /// The samples of one donor are adjacent.
    std::vector<DonorSample> samples = {};
    /// The covariates of whole samples, as independent columns of one value for each.
    std::vector<VectorD> covariates = {};
    /// The range of a trait, in its units; 0 for conditions.
    double span = 0;

    [[nodiscard]] Index size() const { return std::ssize(samples); }

    /// The samples of each donor.
    [[nodiscard]] std::vector<Range> donors() const {
        std::vector<Range> runs;
        for (Index s = 0; s < size(); ++s) {
            if (s == 0 || samples[s].donor != samples[s - 1].donor) runs.push_back({s, 0});
            ++runs.back().size;
        }
        return runs;
    }

    [[nodiscard]] Index paired_donors() const {
        return std::ranges::count_if(donors(), [](Range donor) { return donor.size > 1; });
    }
    [[nodiscard]] bool paired() const { return paired_donors() == std::ssize(donors()); }
};

namespace detail {

[[nodiscard]] inline bool is_missing_label(const std::string& label) {
    return label.empty() || label == "NA" || lower_case(label) == "nan";
}

/// True for the labels that demultiplexers give to droplets of several donors or of no known one.
[[nodiscard]] inline bool is_demultiplexer_label(const std::string& label) {
    const std::string token = normalize_token(label);
    return starts_with_any(token, {"doublet", "multiplet", "unassigned", "ambiguous"}) ||
           is_one_of(token, {"dbl", "amb", "notassigned", "unclassified"});
}

/// True if `label` joins two different `levels`, as in "0/1" or "HTO1_HTO2": a doublet.
SCENA_DECLARED [[nodiscard]] inline bool joins_two_levels(const std::string& label,
                                                          const std::set<std::string>& levels) {
    for (std::size_t i = 1; i + 1 < label.size(); ++i) {
        if (!contains("/+,_|", label.substr(i, 1))) continue;
        const std::string first = label.substr(0, i);
        const std::string second = label.substr(i + 1);
        if (first != second && levels.contains(first) && levels.contains(second)) return true;
    }
    return false;
}

/// Merges variants of one label, and clears the labels that name no replicate or condition.
SCENA_DECLARED inline void normalize_design_column(CellColumn& column, bool is_replicates,
                                                   const Context& context) {
    const std::string name = in_quotes(column.name);
    const auto replacements = merge_label_variants(column.values, !is_replicates);
    if (!replacements.empty()) {
        context.note(replacements.size(), " labels of ", name,
                     " differ from another only in letter case or spaces; reading ",
                     replacements.front(), replacements.size() > 1 ? ", and so on" : "");
    }
    Labels labels = encode_labels(column.values);
    const std::set<std::string> levels(labels.levels.begin(), labels.levels.end());
    const bool is_numeric = are_numbers_as_text(labels.levels);
    // "Negative" and "none" are valid conditions, unless a demultiplexer wrote the column.
    const bool is_demultiplexed =
        is_replicates || std::ranges::any_of(levels, [](const auto& level) {
            return starts_with_any(normalize_token(level), {"doublet", "multiplet"});
        });
    std::vector<std::string> cleared;
    for (std::string& level : labels.levels) {
        const std::string token = normalize_token(level);
        const bool is_invalid =
            is_demultiplexer_label(level) || token == "unknown" ||
            (is_demultiplexed && is_one_of(token, {"negative", "negatives", "neg", "blank"})) ||
            ((is_replicates || (is_numeric && levels.size() > 5)) && is_placeholder(level)) ||
            (is_replicates && joins_two_levels(level, levels));
        if (is_invalid && !level.empty()) cleared.push_back(std::exchange(level, ""));
    }
    if (is_numeric) column.levels.clear();
    if (cleared.empty()) return;
    column.values = gather(labels.levels, labels.codes);
    context.note("in ", name, ", these labels name no ", is_replicates ? "replicate" : "condition",
                 " and count as missing: ", format_name_list(cleared, 12));
}

/// Numbers in increasing order, then words in alphabetical order.
SCENA_DECLARED [[nodiscard]] inline std::vector<std::string> present_levels(
    const CellColumn& column) {
    std::vector<std::string> levels = encode_labels(column.values).levels;
    std::erase_if(levels, is_missing_label);
    std::ranges::sort(levels, {}, [](const std::string& level) {
        return std::pair{parse_measurement(level).value_or(HUGE_VAL), level};
    });
    return levels;
}

[[nodiscard]] inline std::string likely_reference(const CellColumn& column,
                                                  const std::vector<std::string>& levels) {
    for (const auto& level : levels) {
        if (is_one_of(normalize_token(level),
                      {"control", "controls", "ctrl",         "ctl",       "healthy",
                       "normal",  "wt",       "wildtype",     "untreated", "unstimulated",
                       "unstim",  "vehicle",  "dmso",         "mock",      "baseline",
                       "before",  "pre",      "nontargeting", "ntc",       "reference"}))
            return level;
    }
    const auto first = std::ranges::find_first_of(column.levels, levels);
    return first == column.levels.end() ? levels.front() : *first;
}

}  // namespace detail

inline void require_replicates(bool has_replicates, bool cells_as_replicates) {
    if (has_replicates == cells_as_replicates) {
        throw SettingError(
            "give either ", setting("replicates"), ", the column of donors, animals or cultures, ",
            "or ", setting("cells_as_replicates"),
            ". Cells of one donor are alike, so a test across cells finds differences between any "
            "two donors; it is right only if each cell was treated on its own, as in a pooled "
            "screen");
    }
}

/// Normalizes the labels, and decides the kind and the reference. Throws if there is no contrast.
SCENA_DECLARED [[nodiscard]] inline ComparisonDesign settle_design(ComparisonDesign design,
                                                                   const Context& context = {}) {
    require_replicates(!design.replicates.values.empty(), design.cells_as_replicates);
    detail::normalize_design_column(design.condition, false, context);
    detail::normalize_design_column(design.replicates, true, context);
    const std::string name = in_quotes(design.condition.name);
    const auto levels = detail::present_levels(design.condition);
    if (levels.size() < 2) {
        throw UntestableDesign("a comparison needs two conditions, and ", name, " has ",
                               levels.empty() ? "no value" : "only " + in_quotes(levels.front()));
    }
    const auto word = std::ranges::find_if_not(
        levels, [](const auto& level) { return detail::parse_measurement(level).has_value(); });
    if (design.kind == CovariateKind::detect) {
        design.kind = word == levels.end() && levels.size() >= 5 && design.reference.empty() &&
                              design.condition.levels.empty()
                          ? CovariateKind::number
                          : CovariateKind::category;
    }
    if (design.kind == CovariateKind::number) {
        if (word != levels.end())
            throw InputError("the trait ", name, " must hold numbers, not ", in_quotes(*word));
        if (!design.reference.empty())
            throw SettingError(setting("reference"), " is for conditions, not for a trait");
        return design;
    }
    if (design.reference.empty())
        design.reference = detail::likely_reference(design.condition, levels);
    auto found = std::ranges::find(levels, design.reference);
    if (found == levels.end()) {
        found = std::ranges::find(levels, lower_case(design.reference),
                                  [](const auto& level) { return lower_case(level); });
    }
    if (found == levels.end()) {
        throw UntestableDesign("no cell has the reference ", in_quotes(design.reference),
                               " as its ", name, "; there are ", format_name_list(levels, 30));
    }
    design.reference = *found;
    return design;
}

}  // namespace scena::inline SCENA_ABI
