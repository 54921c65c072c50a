#pragma once

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "scena/core/error.hpp"
#include "scena/core/text.hpp"

#if SCENA_HAVE_ZLIB
#include <zlib.h>
#endif

namespace scena::inline SCENA_ABI {

using Path = std::filesystem::path;

/// The highest compression ratio of deflate.
inline constexpr double max_deflate_ratio = 1032;

template <class... Parts>
[[noreturn]] void throw_input_error(const Path& file, const Parts&... cause) {
    throw InputError(file.native(), ": ", cause...);
}

namespace detail {

struct FileCloser {
    void operator()(std::FILE* file) const { std::fclose(file); }
};
using FileHandle = std::unique_ptr<std::FILE, FileCloser>;

[[nodiscard]] inline std::string system_reason() {
    return std::generic_category().message(errno);
}

}  // namespace detail

/// The unsigned little-endian number in `bytes`.
[[nodiscard]] inline std::size_t little_endian(std::string_view bytes) {
    std::size_t value = 0;
    for (auto i = bytes.size(); i-- > 0;) value = value << 8 | static_cast<unsigned char>(bytes[i]);
    return value;
}

/// The bytes of a file, decompressed if it is gzip or a zip archive of one file, as BioGRID's are.
class InputFile {
public:
    explicit InputFile(Path path) : path_(std::move(path)), file_(std::fopen(path_.c_str(), "rb")) {
        if (!file_) throw_input_error(path_, "cannot be opened: ", detail::system_reason());
        std::error_code ignored;
        if (std::filesystem::is_directory(path_, ignored))
            throw_input_error(path_, "is a directory, not a file");
        size_ = std::filesystem::file_size(path_, ignored);
        stored_.resize(size_ < 4096 ? 4096 : std::size_t{1} << 17);
        refill();
        zip_ = pending_.starts_with("PK\3\4");
        is_compressed_ = zip_ || pending_.starts_with("\x1f\x8b");
        if (is_compressed_) start_decompression();
    }
    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;

    [[nodiscard]] const Path& path() const { return path_; }

    [[nodiscard]] bool is_packed() const { return is_compressed_; }

    /// The fraction of the stored bytes that has been read.
    [[nodiscard]] double fraction_read() const {
        return static_cast<double>(consumed_ - pending_.size()) /
               static_cast<double>(std::max<std::uintmax_t>(size_, 1));
    }

    /// An upper bound on the decompressed size, independent of the file's header.
    [[nodiscard]] double max_bytes() const {
        return static_cast<double>(size_) * (is_compressed_ ? max_deflate_ratio : 1);
    }

    /// Returns fewer than `size` bytes only at the end of the file.
    std::size_t read(char* out, std::size_t size) {
        if (is_compressed_) return unpack(out, size);
        const std::size_t held = pending_.copy(out, size);
        pending_.remove_prefix(held);
        return held + read_stored(out + held, size - held);
    }

private:
    std::size_t read_stored(char* out, std::size_t size) {
        const std::size_t got = std::fread(out, 1, size, file_.get());
        if (std::ferror(file_.get()) != 0)
            throw_input_error(path_, "cannot be read: ", detail::system_reason());
        consumed_ += got;
        return got;
    }

    bool refill() {
        if (pending_.empty())
            pending_ = {stored_.data(), read_stored(stored_.data(), stored_.size())};
        return !pending_.empty();
    }

#if SCENA_HAVE_ZLIB
    struct Inflater : z_stream {
        Inflater() : z_stream{} {}
        ~Inflater() { inflateEnd(this); }
    };

    void start_decompression() {
        if (zip_) skip_zip_header();
        constexpr int gzip_wrapper = 16;
        if (inflateInit2(&stream_, zip_ ? -MAX_WBITS : MAX_WBITS + gzip_wrapper) != Z_OK) {
            throw std::bad_alloc();
        }
    }

    void skip_zip_header() {
        constexpr std::size_t fixed = 30;
        constexpr std::size_t deflated = 8;
        const auto number = [&](std::size_t at, std::size_t size) {
            return little_endian(pending_.substr(at, size));
        };
        if (pending_.size() < fixed || pending_.size() < fixed + number(26, 2) + number(28, 2)) {
            throw_damaged_file("it is cut off");
        }
        if (starts_with_any(pending_.substr(fixed),
                            {"[Content_Types]", "_rels", "docProps", "xl/", "mimetype"})) {
            throw_input_error(path_, "is a spreadsheet; save the sheet as CSV");
        }
        if (number(8, 2) != deflated) reject_archive();
        zip_checksum_ = number(14, 4);
        pending_.remove_prefix(fixed + number(26, 2) + number(28, 2));
    }

    std::size_t unpack(char* out, std::size_t size) {
        std::size_t done = 0;
        while (done < size && !finished_) {
            if (!refill()) throw_damaged_file("it is cut off");
            stream_.next_in =
                reinterpret_cast<Bytef*>(stored_.data() + (pending_.data() - stored_.data()));
            stream_.avail_in = static_cast<uInt>(pending_.size());
            auto* const target = reinterpret_cast<Bytef*>(out + done);
            stream_.next_out = target;
            stream_.avail_out = static_cast<uInt>(std::min<std::size_t>(size - done, 1U << 30));
            const int status = inflate(&stream_, Z_NO_FLUSH);
            const auto made = static_cast<uInt>(stream_.next_out - target);
            if (zip_) checksum_ = crc32(checksum_, target, made);
            done += made;
            pending_.remove_prefix(pending_.size() - stream_.avail_in);
            if (status == Z_STREAM_END) {
                finish_member();
            } else if (status != Z_OK) {
                throw_damaged_file(stream_.msg != nullptr ? stream_.msg : "it does not unpack");
            }
        }
        return done;
    }

    /// A gzip file may have several members, as bgzip writes them.
    void finish_member() {
        finished_ = zip_ || !refill() || pending_.front() == '\0';
        inflateReset(&stream_);
        if (!zip_) return;
        std::string after(32, '\0');
        const std::size_t held = pending_.copy(after.data(), after.size());
        read_stored(after.data() + held, after.size() - held);
        if (contains(after, "PK\3\4")) reject_archive();
        if (after.starts_with("PK\7\x08")) zip_checksum_ = little_endian(after.substr(4, 4));
        if (checksum_ != zip_checksum_) throw_damaged_file("its checksum is wrong");
    }

    [[noreturn]] void reject_archive() const {
        throw_input_error(
            path_,
            "is a zip archive that does not hold just one deflated file; unzip it and "
            "pass the file that you need");
    }

    [[noreturn]] void throw_damaged_file(std::string_view cause) const {
        throw_input_error(path_, "the compressed data is damaged (", cause,
                          "); download or copy it again");
    }

    Inflater stream_;
    bool finished_ = false;
    uLong checksum_ = 0;
    uLong zip_checksum_ = 0;
#else
    [[noreturn]] void start_decompression() const {
        throw_input_error(path_,
                          "is compressed, and scena was built without zlib; unpack it first");
    }
    static std::size_t unpack(char* /*out*/, std::size_t /*size*/) { return 0; }
#endif

    Path path_;
    detail::FileHandle file_;
    std::uintmax_t size_ = 0;
    std::uintmax_t consumed_ = 0;
    std::string stored_;
    /// The unconsumed part of `stored_`.
    std::string_view pending_;
    bool zip_ = false;
    bool is_compressed_ = false;
};

/// True if the file starts with `signature`. A pipe is not read.
[[nodiscard]] inline bool has_signature(const Path& path, std::string_view signature) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored)) return false;
    std::string start(signature.size(), '\0');
    InputFile(path).read(start.data(), start.size());
    return start == signature;
}

}  // namespace scena::inline SCENA_ABI
