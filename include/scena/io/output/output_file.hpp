#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include "scena/io/output/staging.hpp"

namespace scena::inline SCENA_ABI {

/// Formats `number` with the shortest digits that round-trip, or as NA if it is missing.
template <class Number>
void append_number(std::string& text, Number number) {
    if constexpr (std::floating_point<Number>) {
        if (std::isnan(number)) {
            text += "NA";
            return;
        }
        if (std::abs(number) < Number{1e9} && number == std::trunc(number))
            return append_number(text, static_cast<int>(number));
    }
    std::array<char, 32> digits{};
    text.append(digits.data(),
                std::to_chars(digits.begin(), digits.end(), number).ptr - digits.data());
}

/// Buffered output whose every write is checked. `close` creates the file atomically; without that
/// call nothing changes on disk.
class OutputFile {
public:
    explicit OutputFile(const Path& path)
        : staged_(path), file_(std::fopen(staged_.path().c_str(), "wb")) {
        if (!file_) staged_.fail(detail::system_reason());
        buffer_.reserve(2 * buffer_size);
    }

    OutputFile& operator<<(std::string_view bytes) {
        if (bytes.size() >= buffer_size) {
            flush();
            write(bytes);
        } else if (buffer_.append(bytes).size() >= buffer_size) {
            flush();
        }
        return *this;
    }

    template <class Number>
        requires(std::is_arithmetic_v<Number> && !std::same_as<Number, char> &&
                 !std::same_as<Number, bool>)
    OutputFile& operator<<(Number number) {
        append_number(buffer_, number);
        if (buffer_.size() >= buffer_size) flush();
        return *this;
    }

    SCENA_DECLARED void close() {
        flush();
        if (std::fclose(file_.release()) != 0) staged_.fail(detail::system_reason());
        staged_.commit();
    }

private:
    static constexpr std::size_t buffer_size = std::size_t{1} << 17;

    void write(std::string_view bytes) {
        if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size())
            staged_.fail(detail::system_reason());
    }

    SCENA_DECLARED void flush() {
        write(buffer_);
        buffer_.clear();
    }

    StagedFile staged_;
    detail::FileHandle file_;
    std::string buffer_;
};

SCENA_DECLARED inline void write_text(const Path& path, std::string_view text) {
    OutputFile file(path);
    (file << text).close();
}

/// One name on each line, unquoted. A line break inside a name becomes a space.
SCENA_DECLARED inline void write_names(const Path& path, const std::vector<std::string>& names) {
    OutputFile file(path);
    for (std::string name : names) {
        std::ranges::replace_if(name, [](char c) { return c == '\n' || c == '\r'; }, ' ');
        file << name << "\n";
    }
    file.close();
}

}  // namespace scena::inline SCENA_ABI
