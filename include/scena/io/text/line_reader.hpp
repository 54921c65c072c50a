#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "scena/core/memory.hpp"
#include "scena/core/parallel.hpp"
#include "scena/core/stage.hpp"
#include "scena/io/text/input_file.hpp"

namespace scena::inline SCENA_ABI {

/// The maximum line length, which allows a header of three million barcodes.
inline constexpr std::size_t max_line_bytes = std::size_t{64} << 20;

/// The lines of a text file, without their endings (LF, CRLF or CR) or a byte order mark.
class LineReader {
public:
    explicit LineReader(Path path) : file_(std::move(path)) {
        fill();
        if (starts_with_any(buffer_, {"\xff\xfe", "\xfe\xff"})) {
            throw_input_error(file_.path(),
                              "is UTF-16 text; save it as UTF-8 (in Excel, \"CSV UTF-8\")");
        }
        if (contains(buffer_, {"\0", 1})) {
            throw_input_error(
                file_.path(),
                "is not text (it holds a zero byte), nor another format that fits here; export "
                "an R object or a spreadsheet as CSV, and unpack an archive");
        }
        if (buffer_.starts_with("\xef\xbb\xbf")) buffer_.erase(0, 3);
        if (buffer_.empty()) throw_input_error(file_.path(), "is empty");
        // The first line may be longer than a block.
        for (std::size_t from = 0; buffer_.find('\n', from) == std::string::npos;) {
            const bool carriage_return = buffer_.find('\r', from) < buffer_.size() - 1;
            from = buffer_.size() - 1;
            if (!carriage_return && fill()) continue;
            newline_ = '\r';
            break;
        }
    }

    [[nodiscard]] const Path& path() const { return file_.path(); }
    /// The 1-based number of the line that `next` returned last.
    [[nodiscard]] Index line_number() const { return line_number_; }

    template <class... Parts>
    [[noreturn]] void fail_at(Index line, const Parts&... cause) const {
        throw InputError(path().native(), ", line ", line, ": ", cause...);
    }
    template <class... Parts>
    [[noreturn]] void fail(const Parts&... cause) const {
        fail_at(line_number_, cause...);
    }

    /// The line stays valid until the next call of any member.
    bool next(std::string_view& line) {
        const std::size_t length = length_of_line(0);
        if (length == 0) return false;
        std::string_view rest(buffer_.data() + position_, length);
        line = take_line(rest);
        position_ += length;
        ++line_number_;
        return true;
    }

    void skip(Index lines) {
        for (std::string_view line; lines > 0 && next(line);) --lines;
    }

    /// Returns up to `max_count` upcoming lines without consuming them; fewer if they are long.
    [[nodiscard]] std::vector<std::string> peek(std::size_t max_count) {
        constexpr std::size_t enough_bytes = std::size_t{1} << 18;
        constexpr std::size_t enough_long_lines = 4;
        std::vector<std::string> lines;
        std::size_t long_lines = 0;
        for (std::size_t offset = 0; lines.size() < max_count;) {
            const std::size_t length = length_of_line(offset);
            if (length == 0) break;
            std::string_view rest(buffer_.data() + position_ + offset, length);
            lines.emplace_back(take_line(rest));
            offset += length;
            if (offset > enough_bytes && ++long_lines == enough_long_lines) break;
        }
        return lines;
    }

    /// Parses the remaining lines in parallel: `parse(line, piece, worker)` adds a line to the
    /// piece for its block of the file. An `InputError` from it is prefixed with the file and line.
    /// The pieces are returned in order; their `bytes()` count against the memory budget.
    template <class Piece, class Parse>
    [[nodiscard]] std::vector<Piece> parse_rest(const Context& context, const Parse& parse) {
        struct Block {
            Piece piece;
            Index lines = 0;
            std::optional<std::string> error;
        };
        constexpr Index steps = 1000;
        std::vector<std::unique_ptr<Block>> blocks;
        std::mutex reading;
        std::atomic<bool> stopped = false;
        std::atomic<std::size_t> bytes = 0;
        std::atomic<std::size_t> text_parsed = 0;
        std::size_t text_taken = 0;
        Index reported = 0;
        ProgressReporter stage(context, concat("reading ", path().filename().string()), steps);
        const auto take_block = [&](std::string& text) -> Block* {
            const std::scoped_lock lock(reading);
            if (stopped) return nullptr;
            try {
                // Concatenating the pieces doubles their memory.
                if (const double used = 2.0 * static_cast<double>(bytes);
                    used > memory_budget(context)) {
                    // Extrapolates to the complete file, with a margin for denser rows.
                    const double share = file_.fraction_read() * static_cast<double>(text_parsed) /
                                         static_cast<double>(text_taken + buffer_.size());
                    require_memory(
                        context, 1.1 * used / (share > 0 ? std::min(share, 1.0) : 1),
                        concat("reading ", path().string()),
                        "raise the budget, or for counts use an .h5ad file, which streams");
                }
                if (!next_block(text)) return nullptr;
                text_taken += text.size();
                const auto done =
                    static_cast<Index>(double{steps} * std::min(1.0, file_.fraction_read()));
                stage.advance(done - std::exchange(reported, done));
            } catch (...) {
                stopped = true;
                throw;
            }
            return blocks.emplace_back(std::make_unique<Block>()).get();
        };
        parallel_for(context, at_end_ ? 1 : thread_count(context), [&](Index, int worker) {
            std::string text;
            while (Block* const shared = take_block(text)) {
                Block block;  // Adjacent allocations would share cache lines between threads.
                try {
                    for (std::string_view rest = text; !rest.empty();) {
                        ++block.lines;
                        parse(take_line(rest), block.piece, worker);
                    }
                } catch (const InputError& error) {
                    block.error = error.what();
                    stopped = true;
                }
                text_parsed += text.size();
                bytes += block.piece.bytes();
                *shared = std::move(block);
            }
        });
        std::vector<Piece> pieces;
        for (auto& block : blocks) {
            line_number_ += block->lines;
            if (block->error) fail(*block->error);
            pieces.push_back(std::move(block->piece));
        }
        stage.finish();
        return pieces;
    }

private:
    static constexpr std::size_t block_size = std::size_t{1} << 19;

    [[nodiscard]] std::string_view take_line(std::string_view& text) const {
        std::string_view line = text.substr(0, text.find(newline_));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        while (line.ends_with('\r')) line.remove_suffix(1);
        return line;
    }

    bool fill() {
        if (at_end_) return false;
        buffer_.erase(0, std::exchange(position_, 0));
        const std::size_t held = buffer_.size();
        if (held > max_line_bytes &&
            buffer_.find(newline_, held - max_line_bytes) == std::string::npos) {
            throw_input_error(path(), "has a line of more than ", format_size(max_line_bytes),
                              ", the limit");
        }
        // The first blocks are small, since most files are.
        step_ = std::min(block_size, 4 * step_);
        buffer_.resize(held + step_);
        buffer_.resize(held + file_.read(buffer_.data() + held, step_));
        at_end_ = buffer_.size() < held + step_;
        return buffer_.size() > held;
    }

    /// The length, with its line ending, of the line `offset` bytes ahead; 0 at the end of the
    /// file.
    std::size_t length_of_line(std::size_t offset) {
        for (std::size_t searched = offset;;) {
            const std::size_t end = buffer_.find(newline_, position_ + searched);
            if (end != std::string::npos) return end + 1 - position_ - offset;
            searched = buffer_.size() - position_;
            if (!fill()) return searched - offset;
        }
    }

    /// Moves the complete buffered lines to `text` by swapping buffers. Returns false at the end of
    /// the file.
    bool next_block(std::string& text) {
        if (length_of_line(0) == 0) return false;
        buffer_.erase(0, std::exchange(position_, 0));
        const std::size_t end = at_end_ ? buffer_.size() : buffer_.rfind(newline_) + 1;
        text.assign(buffer_, end);
        buffer_.resize(end);
        text.swap(buffer_);
        return true;
    }

    InputFile file_;
    std::string buffer_;
    std::size_t position_ = 0;
    std::size_t step_ = 1024;
    Index line_number_ = 0;
    char newline_ = '\n';
    bool at_end_ = false;
};

}  // namespace scena::inline SCENA_ABI
