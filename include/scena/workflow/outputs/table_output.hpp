#pragma once

#include <array>
#include <charconv>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "scena/core/parallel.hpp"
#include "scena/io/output/table_writer.hpp"
#include "scena/workflow/table.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// A table on its way to a file, in blocks of rows that any threads turn into text. A block is
/// written as soon as those before it are.
class TableOutput {
public:
    TableOutput(const Path& path, const Table& table)
        : table_(table),
          file_(path),
          separator_(separator_for(path)),
          escaped_(table.columns.size()) {
        for (std::size_t c = 0; c < escaped_.size(); ++c) {
            file_ << (c > 0 ? separator_ : "") << escape_field(table.columns[c].name);
            if (const auto* labels = std::get_if<Labels>(&table.columns[c].values)) {
                for (const auto& level : labels->levels) escaped_[c].push_back(escape_field(level));
            }
        }
        file_ << "\n";
    }

    /// Each is to be given to `write`, roughly in order.
    [[nodiscard]] std::vector<Range> blocks() const {
        constexpr Index fields = 1 << 15;
        return split_range(table_.rows(), fields / std::max<Index>(std::ssize(escaped_), 1));
    }

    void write(Range rows) {
        constexpr Index usual_field = 12;
        std::string text;
        text.reserve(rows.size * std::ssize(escaped_) * usual_field);
        for (Index r = rows.first; r < rows.end(); ++r) {
            for (std::size_t c = 0; c < escaped_.size(); ++c) {
                append_field(text, c, r);
                text += c + 1 < escaped_.size() ? separator_[0] : '\n';
            }
        }
        const std::scoped_lock lock(mutex_);
        waiting_[rows.first] = {rows.end(), std::move(text)};
        while (auto next = waiting_.extract(written_)) {
            file_ << next.mapped().second;
            written_ = next.mapped().first;
        }
    }

    void close() { file_.close(); }

private:
    void append_field(std::string& text, std::size_t c, Index row) const {
        const TableColumn& column = table_.columns[c];
        if (column.digits > 0) {
            std::array<char, 32> digits{};
            text.append(digits.data(),
                        std::to_chars(digits.begin(), digits.end(), column.number(row),
                                      std::chars_format::general, column.digits)
                                .ptr -
                            digits.data());
            return;
        }
        std::visit(
            [&](const auto& values) {
                if constexpr (requires { values.codes; }) {
                    text += escaped_[c][values.codes[row]];
                } else {
                    append_number(text, values[row]);
                }
            },
            column.values);
    }

    const Table& table_;
    OutputFile file_;
    std::string_view separator_;
    /// The levels of each column of text.
    std::vector<std::vector<std::string>> escaped_;
    std::mutex mutex_;
    /// By first row: the end row, and the text.
    std::map<Index, std::pair<Index, std::string>> waiting_;
    Index written_ = 0;
};

inline void write_table(const Path& path, const Table& table) {
    TableOutput output(path, table);
    for (const Range rows : output.blocks()) output.write(rows);
    output.close();
}

}  // namespace scena::inline SCENA_ABI::workflow
