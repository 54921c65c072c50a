#pragma once

#include <algorithm>
#include <charconv>
#include <clocale>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "scena/core/config.hpp"

#ifdef __APPLE__
#include <xlocale.h>
#endif

namespace scena::inline SCENA_ABI {

[[nodiscard]] constexpr bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

[[nodiscard]] inline bool all_digits(std::string_view text) {
    return !text.empty() && std::all_of(text.begin(), text.end(), is_digit);
}

/// Converts ASCII letters to lower case, regardless of the locale.
[[nodiscard, gnu::noinline]] inline std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) {
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    }
    return lower;
}

/// Keeps only lower-cased letters and digits, so that "Gene ID", "#gene_id" and "gene.id" compare
/// equal.
[[nodiscard, gnu::noinline]] inline std::string normalize_token(std::string_view text) {
    std::string word = lower_case(text);
    std::erase_if(word, [](char c) {
        return static_cast<unsigned char>(c) < 128 && !is_digit(c) && (c < 'a' || c > 'z');
    });
    return word;
}

[[nodiscard, gnu::noinline]] inline bool is_one_of(std::string_view text,
                                                   std::initializer_list<std::string_view> words) {
    return std::find(words.begin(), words.end(), text) != words.end();
}

[[nodiscard]] inline bool starts_with_any(std::string_view text,
                                          std::initializer_list<std::string_view> prefixes) {
    return std::any_of(prefixes.begin(), prefixes.end(),
                       [&](std::string_view prefix) { return text.starts_with(prefix); });
}

[[nodiscard]] inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

[[nodiscard]] inline bool contains_any(std::string_view text,
                                       std::initializer_list<std::string_view> parts) {
    return std::any_of(parts.begin(), parts.end(),
                       [&](std::string_view part) { return contains(text, part); });
}

namespace detail {

/// libc++ has no floating-point `from_chars`. With `float_precision`, digits that cannot affect a
/// float are ignored.
[[nodiscard]] inline std::optional<double> parse_real(std::string_view text, bool float_precision) {
    // Most numbers are short. Their digits and their power of ten are exact in a double, so one
    // division rounds correctly, at a fraction of strtod's cost.
    constexpr std::size_t exact_digits = 15;
    constexpr std::int64_t enough_for_float = 100'000'000'000;
    const std::string_view bare = text.substr(text.starts_with('-') ? 1 : 0);
    if (bare.empty() || bare.front() <= '+') return std::nullopt;
    std::int64_t digits = 0;
    std::int64_t scale = 0;
    bool plain = is_digit(bare.front());
    for (std::size_t i = 0; plain && i < bare.size(); ++i) {
        if (i == exact_digits) {
            plain = float_precision && scale > 0 && digits >= enough_for_float &&
                    all_digits(bare.substr(i));
            break;
        }
        if (bare[i] == '.' && scale == 0) {
            scale = 1;
            continue;
        }
        plain = is_digit(bare[i]);
        digits = 10 * digits + (bare[i] - '0');
        scale *= 10;
    }
    if (plain) {
        const double value =
            static_cast<double>(digits) / static_cast<double>(std::max<std::int64_t>(scale, 1));
        return bare.size() < text.size() ? -value : value;
    }
    if (starts_with_any(bare, {"0x", "0X"})) return std::nullopt;
    static const auto c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
    const std::string terminated(text);
    char* stop = nullptr;
    const double value = strtod_l(terminated.c_str(), &stop, c_locale);
    return stop == terminated.c_str() + terminated.size() ? std::optional(value) : std::nullopt;
}

}  // namespace detail

/// Parses all of `text` as a number, regardless of the locale.
template <class T = double>
[[nodiscard]] std::optional<T> parse_number(std::string_view text) {
    if (text.starts_with('+')) text.remove_prefix(1);
    if constexpr (std::is_floating_point_v<T>) {
        const auto value = detail::parse_real(text, std::is_same_v<T, float>);
        return value ? std::optional(static_cast<T>(*value)) : std::nullopt;
    } else {
        T value{};
        const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
        if (error != std::errc{} || stop != text.data() + text.size()) return std::nullopt;
        return value;
    }
}

/// Quotes user text for a message, truncated and with control characters replaced.
[[nodiscard, gnu::noinline]] inline std::string in_quotes(std::string_view text) {
    constexpr std::size_t max_length = 60;
    std::string quoted = "'";
    for (const char c : text.substr(0, max_length))
        quoted += static_cast<unsigned char>(c) < ' ' ? '?' : c;
    return quoted.append(text.size() > max_length ? "...'" : "'");
}

/// Formats up to `max_count` of `names` for a message.
[[nodiscard, gnu::noinline]] inline std::string format_name_list(
    const std::vector<std::string>& names, std::size_t max_count = 4) {
    std::string list = names.empty() ? "none" : "";
    for (std::size_t i = 0; i < std::min(max_count, names.size()); ++i) {
        list.append(i > 0 ? ", " : "").append(in_quotes(names[i]));
    }
    return list.append(names.size() > max_count ? ", ..." : "");
}

}  // namespace scena::inline SCENA_ABI
