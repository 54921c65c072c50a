#pragma once

#include <initializer_list>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

#include "scena/core/config.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// A type-erased reference to one argument of `concat`. Messages have hundreds of distinct argument
/// lists, and this way the code that joins them is compiled once.
class TextPart {
public:
    using Manipulator = std::ios_base&(std::ios_base&);

    TextPart(std::string_view text) : data_(text.data()), size_(text.size()) {}
    TextPart(const std::string& text) : data_(text.data()), size_(text.size()) {}
    TextPart(const char* text) : TextPart(std::string_view(text)) {}
    TextPart(const char& letter) : data_(&letter), size_(1) {}
    TextPart(Manipulator& manipulator)
        : data_(reinterpret_cast<void*>(&manipulator)), write_(write_manipulator) {}
    template <class T>
    TextPart(const T& value) : data_(static_cast<const void*>(&value)), write_(write_value<T>) {}

    [[nodiscard, gnu::noinline]] static std::string join(std::initializer_list<TextPart> parts) {
        // Constructing a stream takes far longer than appending text, and pages join much text.
        std::string text;
        const TextPart* part = parts.begin();
        for (; part != parts.end() && part->write_ == nullptr; ++part) text += part->get_text();
        if (part == parts.end()) return text;
        std::ostringstream stream;
        for (; part != parts.end(); ++part) {
            if (part->write_ == nullptr) {
                stream << part->get_text();
            } else {
                part->write_(stream, part->data_);
            }
        }
        text += stream.str();
        return text;
    }

private:
    template <class T>
    static void write_value(std::ostream& stream, const void* value) {
        stream << *static_cast<const T*>(value);
    }
    static void write_manipulator(std::ostream& stream, const void* manipulator) {
        stream << reinterpret_cast<Manipulator*>(const_cast<void*>(manipulator));
    }
    [[nodiscard]] std::string_view get_text() const {
        return {static_cast<const char*>(data_), size_};
    }

    const void* data_;
    std::size_t size_ = 0;
    /// Null if the part is text.
    void (*write_)(std::ostream&, const void*) = nullptr;
};

using TextParts = std::initializer_list<TextPart>;

}  // namespace detail

/// Streams `parts` into one string.
template <class... Parts>
[[nodiscard]] std::string concat(const Parts&... parts) {
    return detail::TextPart::join({detail::TextPart(parts)...});
}

/// Formats a setting's `name`, and optionally a `value`, for an error or a note: `.memory`,
/// `.values = log`. `name` is the member of the options struct. A front end substitutes its own
/// spelling with `reword`.
[[nodiscard, gnu::noinline]] inline std::string setting(std::string_view name,
                                                        std::string_view value = {}) {
    return concat("`.", name, value.empty() ? "" : " = ", value, '`');
}

/// Returns `message` with each `setting` in it replaced by `word(name, value)`.
template <class Word>
[[nodiscard]] std::string reword(std::string_view message, const Word& word) {
    constexpr auto none = std::string_view::npos;
    std::string reworded;
    for (;;) {
        const auto open = message.find("`.");
        const auto close = open == none ? none : message.find('`', open + 1);
        if (close == none) return reworded.append(message);
        const auto inside = message.substr(open + 2, close - open - 2);
        const auto equals = inside.find(" = ");
        reworded.append(message.substr(0, open))
            .append(word(inside.substr(0, equals),
                         equals == none ? std::string_view{} : inside.substr(equals + 3)));
        message.remove_prefix(close + 1);
    }
}

/// The base class of the library's exceptions. The message is written for the end user.
class Error : public std::runtime_error {
public:
    template <class... Parts>
    explicit Error(const Parts&... parts) : Error(detail::TextParts{detail::TextPart(parts)...}) {}

private:
    [[gnu::noinline]] explicit Error(detail::TextParts parts)
        : std::runtime_error(detail::TextPart::join(parts)) {}
};

/// Invalid data or settings. The message gives the location, the cause and the remedy.
class InputError : public Error {
public:
    using Error::Error;
};

/// Settings that are invalid for any data: out of range, unknown, or mutually inconsistent.
class SettingError : public InputError {
public:
    using InputError::InputError;
};

/// Thrown before allocation if a job would exceed the memory budget.
class MemoryError : public Error {
public:
    using Error::Error;
};

/// The caller's stop token was triggered.
class Cancelled : public Error {
public:
    Cancelled() : Error("cancelled") {}
};

}  // namespace scena::inline SCENA_ABI
