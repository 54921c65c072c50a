#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "scena/io/text/fields.hpp"

/// Escapes user text for XML, HTML, CSV and TSV.

namespace scena::inline SCENA_ABI {

namespace detail {

inline constexpr std::array<std::pair<char, std::string_view>, 5> entities{
    {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}, {'\'', "&#39;"}}};

/// The length in bytes of the UTF-8 character that starts `text`, or 0 if XML does not allow it.
[[nodiscard]] inline std::size_t xml_character_size(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    if (lead < 0x80) return lead >= ' ' || lead == '\t' || lead == '\n' || lead == '\r' ? 1 : 0;
    const std::size_t size = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc2 || lead > 0xf4 || text.size() < size) return 0;
    unsigned code = lead & (0x7fU >> size);
    for (std::size_t i = 1; i < size; ++i) {
        if ((text[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    const bool overlong = code < (size == 4 ? 0x10000U : size == 3 ? 0x800U : 0x80U);
    const bool reserved =
        (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff || code > 0x10ffff;
    return overlong || reserved ? 0 : size;
}

}  // namespace detail

/// Returns `text` as valid UTF-8, with U+FFFD for each invalid byte or control character.
[[nodiscard]] inline std::string valid_text(std::string_view text) {
    std::string valid;
    while (!text.empty()) {
        const std::size_t size = detail::xml_character_size(text);
        valid += size > 0 ? text.substr(0, size) : "\xef\xbf\xbd";
        text.remove_prefix(std::max<std::size_t>(size, 1));
    }
    return valid;
}

/// For XML and HTML, in text or in a quoted attribute.
[[nodiscard]] inline std::string escape_xml(std::string_view text) {
    std::string escaped;
    for (const char& letter : valid_text(text)) {
        const auto* const entity =
            std::find_if(detail::entities.begin(), detail::entities.end(),
                         [&](const auto& pair) { return pair.first == letter; });
        escaped += entity != detail::entities.end() ? entity->second : std::string_view(&letter, 1);
    }
    return escaped;
}

/// Undoes `escape_xml`, and numbered entities such as &#946;.
[[nodiscard]] inline std::string unescape_xml(std::string text) {
    for (auto at = text.find('&'); at != std::string::npos; at = text.find('&', at + 1)) {
        const std::string entity =
            text.substr(at, std::min<std::size_t>(text.find(';', at) + 1 - at, 10));
        unsigned code =
            entity.starts_with("&#") && entity.ends_with(';')
                ? parse_number<std::uint16_t>(entity.substr(2, entity.size() - 3)).value_or(0)
                : 0;
        for (const auto& [letter, name] : detail::entities) {
            if (entity == name) code = static_cast<unsigned char>(letter);
        }
        if (code == 0) continue;
        std::string bytes;
        const int tail = code < 0x80 ? 0 : code < 0x800 ? 1 : 2;
        bytes += static_cast<char>(code >> (6 * tail) | (tail == 0 ? 0 : 0xff80U >> tail));
        for (int i = tail; i-- > 0;) bytes += static_cast<char>(0x80 | (code >> (6 * i) & 0x3f));
        text.replace(at, entity.size(), bytes);
    }
    return text;
}

/// True if `escape_field` would leave `text` unchanged.
[[nodiscard]] inline bool is_plain_field(std::string_view text) {
    return !starts_like_formula(text) && !text.starts_with('#') &&
           std::none_of(text.begin(), text.end(), [](char c) {
               return c == '\t' || c == ',' || c == ';' || c == '"' || c == '\n' || c == '\r';
           });
}

/// For CSV and TSV: quoted where needed, and with an apostrophe before what a spreadsheet would
/// run as a formula.
[[nodiscard]] inline std::string escape_field(std::string_view text) {
    if (is_plain_field(text) || parse_number(text)) return std::string(text);
    std::string guarded = starts_like_formula(text) ? "'" : "";
    guarded += text;
    if (is_plain_field(guarded)) return guarded;
    std::string quoted = "\"";
    for (const char letter : guarded) quoted.append(letter == '"' ? 2 : 1, letter);
    return quoted += '"';
}

}  // namespace scena::inline SCENA_ABI
