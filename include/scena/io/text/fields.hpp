#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scena/core/error.hpp"
#include "scena/core/text.hpp"

/// The fields of one line of delimited text, and the names and numbers in them.

namespace scena::inline SCENA_ABI {

using Fields = std::vector<std::string_view>;

inline constexpr std::string_view no_break_space = "\xc2\xa0";

[[nodiscard]] inline std::string_view trimmed(std::string_view text) {
    while (!text.empty()) {
        if (text.front() == ' ' || text.front() == '\t') {
            text.remove_prefix(1);
        } else if (text.back() == ' ' || text.back() == '\t') {
            text.remove_suffix(1);
        } else if (text.starts_with(no_break_space)) {
            text.remove_prefix(2);
        } else if (text.ends_with(no_break_space)) {
            text.remove_suffix(2);
        } else {
            break;
        }
    }
    return text;
}

/// Iterates over the fields of a line. If the separator is a space, a run of spaces counts as one.
class FieldCursor {
public:
    FieldCursor(std::string_view line, char separator)
        : rest_(separator == ' ' ? trimmed(line) : line), separator_(separator) {}

    [[nodiscard]] bool done() const { return done_; }
    [[nodiscard]] std::string_view rest() const { return rest_; }
    /// Skips `bytes`, which must cover complete fields with their separators.
    void advance(std::size_t bytes) { rest_.remove_prefix(bytes); }

    /// Returns the next field, without surrounding spaces and quotes. A quote that is not closed at
    /// the end of the field is ordinary text, as in BioGRID's files.
    std::string_view next() {
        while (rest_.starts_with(' ')) rest_.remove_prefix(1);
        const std::size_t quote = rest_.starts_with('"') ? closing_quote() : 0;
        const std::size_t end = rest_.find(separator_, quote);
        const auto field = quote > 0 ? rest_.substr(1, quote - 1) : rest_.substr(0, end);
        done_ = end == std::string_view::npos;
        rest_.remove_prefix(done_ ? rest_.size() : end + 1);
        return trimmed(field);
    }

private:
    [[nodiscard]] std::size_t closing_quote() const {
        std::size_t quote = rest_.find('"', 1);
        while (quote < rest_.size() - 1 && rest_[quote + 1] == '"')
            quote = rest_.find('"', quote + 2);
        if (quote == std::string_view::npos) return 0;
        const std::size_t after = rest_.find_first_not_of(separator_ == ' ' ? "" : " ", quote + 1);
        return after == std::string_view::npos || rest_[after] == separator_ ? quote : 0;
    }

    std::string_view rest_;
    char separator_;
    bool done_ = false;
};

inline void split_fields(std::string_view line, char separator, Fields& fields) {
    fields.clear();
    for (FieldCursor cursor(line, separator); !cursor.done();) fields.push_back(cursor.next());
}

/// Splits `line` into fields, omitting trailing empty ones.
[[nodiscard]] inline Fields split_trimmed_fields(std::string_view line, char separator) {
    Fields fields;
    split_fields(line, separator, fields);
    while (!fields.empty() && fields.back().empty()) fields.pop_back();
    return fields;
}

/// True if a quoted field continues past the end of `line`.
[[nodiscard]] inline bool has_open_quote(std::string_view line, const Fields& fields) {
    return std::count(line.begin(), line.end(), '"') % 2 == 1 &&
           std::any_of(fields.begin(), fields.end(),
                       [](auto field) { return field.starts_with('"'); });
}

/// The error message for a row that does not have `width` fields.
[[nodiscard]] inline std::string explain_ragged_row(std::string_view line, char separator,
                                                    std::size_t width) {
    const Fields fields = split_trimmed_fields(line, separator);
    if (has_open_quote(line, fields))
        return "a quote is not closed; a name may not hold a line break";
    return concat("the row ", in_quotes(fields.empty() ? "" : fields.front()), " has ",
                  fields.size(), fields.size() == 1 ? " field" : " fields", " where the table has ",
                  width,
                  fields.size() > width
                      ? "; correct the row, and put quotes around text that holds the separator"
                      : "; correct the row, or copy the file again if it is cut off");
}

/// True if a spreadsheet would evaluate `text` as a formula.
[[nodiscard]] inline bool starts_like_formula(std::string_view text) {
    return starts_with_any(text, {"=", "+", "-", "@", "\t", "\r"});
}

/// Unescapes `field`: collapses doubled quotes, and removes the apostrophe that guards a formula.
[[nodiscard]] inline std::string field_text(std::string_view field) {
    if (field.starts_with('\'') && starts_like_formula(field.substr(1))) field.remove_prefix(1);
    std::string text;
    text.reserve(field.size());
    for (std::size_t i = 0; i < field.size(); ++i) {
        const bool hard_space = field.substr(i).starts_with(no_break_space);
        text += hard_space ? ' ' : field[i];
        if (hard_space || field.substr(i).starts_with("\"\"")) ++i;
    }
    return text;
}

/// True for the spellings of a missing value in R, pandas and spreadsheets.
[[nodiscard]] inline bool is_missing(std::string_view field) {
    return is_one_of(field, {"", "NA", "NaN", "nan", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null"});
}

/// True if `mark` could be a thousands separator in `number`, as in 1,234 or 12.500.
[[nodiscard]] inline bool may_group_thousands(std::string_view number, char mark) {
    if (number.starts_with('-')) number.remove_prefix(1);
    const std::size_t at = number.find(mark);
    return at >= 1 && at <= 3 && number.size() == at + 4 && number.front() != '0' &&
           all_digits(number.substr(at + 1));
}

/// As `parse_number`, but also accepts a decimal comma. 1,234 is ambiguous unless `separator` is a
/// semicolon, which implies that the comma is the decimal mark.
[[nodiscard]] inline std::optional<double> field_number(std::string_view field, char separator) {
    if (const auto plain = parse_number(field)) return plain;
    const std::size_t comma = field.find(',');
    if (comma == std::string_view::npos) return std::nullopt;
    if (may_group_thousands(field, ',') && separator != ';') return std::nullopt;
    std::string with_point(field);
    with_point[comma] = '.';
    return parse_number(with_point);
}

/// The error message for a `field` that `field_number` rejected, with the remedy.
[[nodiscard]] inline std::string explain_invalid_number(std::string_view field) {
    if (field.empty()) return "a value is missing; fill it in (with 0 for no count)";
    const bool grouped =
        is_digit(field.front()) && is_digit(field.back()) &&
        field.find_first_not_of("0123456789,.' \xc2\xa0") == std::string_view::npos;
    return in_quotes(field).append(grouped
                                       ? " is ambiguous; save numbers without thousands separators"
                                       : " is not a number; correct or remove it");
}

}  // namespace scena::inline SCENA_ABI
