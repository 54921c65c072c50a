#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include <cpp11.hpp>

#include "scena/core/text.hpp"
#include "scena/workflow/result.hpp"

/// Strings, lists and JSON between R and C++.

namespace scena::r {

/// NA becomes an empty string. Bytes without a declared encoding are copied unchanged.
[[nodiscard]] inline std::string text_of(SEXP string) {
    if (string == NA_STRING) return {};
    return Rf_getCharCE(string) == CE_LATIN1 ? cpp11::safe[Rf_translateCharUTF8](string)
                                             : CHAR(string);
}

/// Returns an empty vector for NULL.
[[nodiscard]] inline std::vector<std::string> texts_of(SEXP strings) {
    if (Rf_isNull(strings) != 0) return {};
    if (TYPEOF(strings) != STRSXP) throw InputError("expected a character vector");
    const SEXP* const first = cpp11::safe[STRING_PTR_RO](strings);
    std::vector<std::string> texts(XLENGTH(strings));
    std::transform(first, first + texts.size(), texts.begin(), text_of);
    return texts;
}

[[nodiscard]] inline std::string one_text(SEXP strings) {
    const auto texts = texts_of(strings);
    return texts.empty() ? "" : texts.front();
}

[[nodiscard]] inline cpp11::sexp new_vector(SEXPTYPE type, std::size_t size) {
    return cpp11::safe[Rf_allocVector](type, static_cast<R_xlen_t>(size));
}

[[nodiscard]] inline cpp11::sexp to_r(const std::vector<std::string>& texts) {
    cpp11::sexp strings = new_vector(STRSXP, texts.size());
    cpp11::unwind_protect([&] {
        for (R_xlen_t i = 0; i < std::ssize(texts); ++i)
            SET_STRING_ELT(strings, i, Rf_mkCharCE(texts[i].c_str(), CE_UTF8));
    });
    return strings;
}

[[nodiscard]] inline cpp11::sexp text_to_r(const std::string& text) {
    return to_r(std::vector{text});
}

/// Collects the elements of an R list.
class ListBuilder {
public:
    ListBuilder& add(std::string name, const cpp11::sexp& value) {
        names_.push_back(std::move(name));
        values_.push_back(value);
        return *this;
    }

    [[nodiscard]] cpp11::sexp unnamed() const {
        cpp11::sexp list = new_vector(VECSXP, values_.size());
        for (R_xlen_t i = 0; i < std::ssize(values_); ++i) SET_VECTOR_ELT(list, i, values_[i]);
        return list;
    }

    [[nodiscard]] cpp11::sexp named() const {
        cpp11::sexp list = unnamed();
        cpp11::safe[Rf_setAttrib](list, R_NamesSymbol, to_r(names_));
        return list;
    }

private:
    std::vector<std::string> names_;
    std::vector<cpp11::sexp> values_;
};

/// Calls `visit(name, element)` for each element of a named list, or of NULL.
template <class Visit>
void for_each_named(SEXP list, const Visit& visit) {
    if (Rf_xlength(list) == 0) return;
    const cpp11::list elements(list);
    const auto names = texts_of(elements.names());
    for (R_xlen_t i = 0; i < elements.size(); ++i) visit(names.at(i), elements[i]);
}

/// An array of scalars of one type becomes an atomic vector; any other array becomes a list.
[[nodiscard]] inline cpp11::sexp json_to_r(const workflow::Json& value) {
    using workflow::Json;
    if (value.is_null()) return R_NilValue;
    if (value.is_boolean()) return cpp11::as_sexp(value.get<bool>());
    if (value.is_number()) return cpp11::as_sexp(value.get<double>());
    if (value.is_string()) return text_to_r(value.get<std::string>());
    if (value.is_array() && std::all_of(value.begin(), value.end(), std::mem_fn(&Json::is_string)))
        return to_r(value.get<std::vector<std::string>>());
    if (value.is_array() && std::all_of(value.begin(), value.end(), std::mem_fn(&Json::is_number)))
        return cpp11::as_sexp(value.get<std::vector<double>>());
    ListBuilder list;
    for (const auto& item : value.items()) list.add(item.key(), json_to_r(item.value()));
    return value.is_object() ? list.named() : list.unnamed();
}

/// Returns the library's `message` with each setting written as an R argument.
[[nodiscard]] inline std::string format_settings_as_arguments(std::string_view message) {
    return reword(message, [](std::string_view name, std::string_view value) {
        if (value.empty()) return concat('`', name, '`');
        const char* const quote = parse_number(value) ? "" : "\"";
        return concat('`', name, " = ", quote, value, quote, '`');
    });
}

}  // namespace scena::r
