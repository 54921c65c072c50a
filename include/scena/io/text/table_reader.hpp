#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "scena/core/gene_index.hpp"
#include "scena/io/text/fields.hpp"
#include "scena/io/text/line_reader.hpp"

namespace scena::inline SCENA_ABI {

/// True if `field` is the heading of a column of names, such as "gene_id" or "", rather than a
/// name.
[[nodiscard]] inline bool is_names_heading(std::string_view field) {
    std::string word = normalize_token(field);
    if (word.empty())
        return std::all_of(field.begin(), field.end(), [](char c) { return c == '#'; });
    if (is_one_of(word, {"idref", "index", "x", "unnamed0", "hugosymbol", "bcwells"})) return true;
    if (is_one_of(field, {"IDS", "Ids"})) return false;  // A gene.
    // Accepts any concatenation of these words: "Gene stable ID", "cell_barcodes",
    // "ensembl_gene_id_version".
    for (const std::string_view part :
         {"ensembl", "entrez",  "hgnc", "mgi",    "external", "tracking", "probe",  "row",
          "gene",    "feature", "cell", "entity", "well",     "sample",   "stable", "barcode",
          "index",   "symbol",  "name", "id",     "version",  "s"}) {
        if (word.starts_with(part) && (part != "s" || word != normalize_token(field)))
            word.erase(0, part.size());
    }
    return word.empty();
}

[[nodiscard]] inline bool is_cells_heading(std::string_view field) {
    return is_names_heading(field) &&
           starts_with_any(normalize_token(field),
                           {"cell", "barcode", "well", "entity", "bcwells"});
}

/// Returns the index of the heading whose `normalize_token` equals the earliest of `words`, or
/// `absent`.
[[nodiscard]] inline Index find_heading(const std::vector<std::string>& headings,
                                        std::initializer_list<std::string_view> words) {
    std::vector<std::string> tokens(headings.size());
    std::transform(headings.begin(), headings.end(), tokens.begin(), normalize_token);
    for (const auto word : words) {
        const auto found = std::find(tokens.begin(), tokens.end(), word);
        if (found != tokens.end()) return found - tokens.begin();
    }
    return absent;
}

/// Detects the separator of a list that may have a single column. Genes such as PIP1;2 and ADE5,7
/// contain separators too, so one counts only if it is in the header, or is followed by more than
/// an index in most lines.
[[nodiscard]] inline char list_separator(LineReader& lines) {
    auto sample = lines.peek(100);
    std::erase_if(sample,
                  [](const auto& line) { return trimmed(line).empty() || line.starts_with('#'); });
    for (const char mark : {'\t', ';', ','}) {
        std::size_t split_lines = 0;
        for (const auto& line : sample) {
            FieldCursor cursor(line, mark);
            const std::string_view first = cursor.next();
            if (cursor.done()) continue;
            if (mark == '\t' || is_names_heading(first)) return mark;
            const std::string_view next = cursor.rest().substr(0, cursor.rest().find(','));
            const bool index = all_digits(next) && next.size() <= 2 && next[0] != '0';
            split_lines += static_cast<std::size_t>(!index || (mark == ',' && sample.size() > 3));
        }
        if (2 * split_lines > sample.size()) return mark;
    }
    return '\t';
}

/// Reads delimited text. From the first lines it detects the separator (tab, semicolon, comma, bar
/// or spaces) and the first row of the table, below any title or comments. The caller decides
/// whether that row is a header.
class TableReader {
public:
    enum class Rows {
        even,
        /// Rows differ in length, so a short row does not indicate a title.
        ragged,
        /// Fields may contain spaces, as "T cell" does, so a space is the separator only on clear
        /// evidence.
        of_phrases
    };

    explicit TableReader(LineReader& lines, Rows rows = Rows::even) : lines_(lines) {
        skip_preamble();
        sampled_lines_ = lines_.peek(sample_size);
        choose_separator(rows != Rows::of_phrases || is_space_separated());
        for (std::size_t i = 0; i < sampled_lines_.size(); ++i) {
            Fields fields = split_trimmed_fields(sampled_lines_[i], separator_);
            if (fields.empty()) continue;
            sample_.push_back(std::move(fields));
            sample_offsets_.push_back(static_cast<Index>(i));
        }
        if (sample_.empty()) throw_input_error(lines_.path(), "holds no table");
        width_ = find_modal_width(sample_).first;
        start_at(rows == Rows::ragged ? 0 : find_first_row());
    }
    TableReader(const TableReader&) = delete;
    TableReader& operator=(const TableReader&) = delete;

    [[nodiscard]] LineReader& lines() const { return lines_; }
    [[nodiscard]] char separator() const { return separator_; }
    /// The most frequent number of fields in a row, not counting trailing empty ones.
    [[nodiscard]] Index width() const { return width_; }
    /// The first rows, from the table's start, without empty fields at their ends.
    [[nodiscard]] const std::vector<Fields>& sample() const { return sample_; }

    [[nodiscard]] std::vector<std::string> first_row() const {
        std::vector<std::string> texts(sample_.front().size());
        std::transform(sample_.front().begin(), sample_.front().end(), texts.begin(), field_text);
        return texts;
    }

    /// The fraction of the sampled rows below the first that have a number in `column`. A negative
    /// `column` counts from the end of the row.
    [[nodiscard]] double numeric_share(Index column) const {
        const auto first = sample_.begin() + (sample_.size() > 1 ? 1 : 0);
        const auto numbers = std::count_if(first, sample_.end(), [&](const Fields& row) {
            const Index at = column < 0 ? std::ssize(row) + column : column;
            return at >= 0 && at < std::ssize(row) && field_number(row[at], ';');
        });
        return static_cast<double>(numbers) / static_cast<double>(sample_.end() - first);
    }

    /// Skips the sampled rows above `row` as a title. Must be called before any row is read.
    void start_at(Index row) {
        lines_.skip(sample_offsets_[row] - skipped_);
        skipped_ = sample_offsets_[row];
        sample_.erase(sample_.begin(), sample_.begin() + row);
        sample_offsets_.erase(sample_offsets_.begin(), sample_offsets_.begin() + row);
    }

    /// True for an empty row, or a comment with a single field.
    [[nodiscard]] bool is_blank_or_comment(std::string_view line) const {
        if (!line.empty() && line.front() > '#' && line.front() != separator_) return false;
        if (line.find_first_not_of(std::string{separator_, ' ', '\t', '"'}) ==
            std::string_view::npos) {
            return true;
        }
        return starts_with_any(line, {"#", "!"}) &&
               (line.starts_with("# ") || split_trimmed_fields(line, separator_).size() == 1);
    }

    /// Reads the next row that is not `is_blank_or_comment`. `fields` stay valid until the next
    /// call.
    bool next(Fields& fields) {
        for (std::string_view line; lines_.next(line);) {
            if (is_blank_or_comment(line)) continue;
            split_fields(row_ = line, separator_, fields);
            // A spreadsheet's cell may hold line breaks.
            for (int joined = 0; joined < 20 && has_open_quote(row_, fields) &&
                                 fields.back().starts_with('"') && lines_.next(line);
                 ++joined) {
                split_fields(row_.append(" ").append(line), separator_, fields);
            }
            return true;
        }
        return false;
    }

    [[noreturn]] void throw_ragged_row(std::size_t width) const {
        lines_.fail(explain_ragged_row(row_, separator_, width));
    }

private:
    static constexpr std::size_t sample_size = 100;

    /// GEO's metadata can be longer than the sample, and Excel may name its separator.
    void skip_preamble() {
        for (auto upcoming = lines_.peek(1); !upcoming.empty(); upcoming = lines_.peek(1)) {
            const std::string_view line = trimmed(upcoming.front());
            if (!line.empty() && !starts_with_any(line, {"!", "^", "##", "sep=", "\"sep="})) break;
            lines_.skip(1);
        }
    }

    /// True if the first words of all lines are distinct, as cell names are and labels are not.
    [[nodiscard]] bool is_space_separated() const {
        GeneIndex words;
        return std::all_of(
            sampled_lines_.begin(), sampled_lines_.end(), [&](const std::string& line) {
                const Index next = words.size();
                return line.empty() || words.add(FieldCursor(line, ' ').next()) == next;
            });
    }

    /// Returns the most frequent width and its number of rows. Ties go to the larger width.
    static std::pair<Index, Index> find_modal_width(const std::vector<Fields>& rows) {
        Indices widths(rows.size());
        for (std::size_t r = 0; r < rows.size(); ++r) widths[r] = std::ssize(rows[r]);
        sort_indices(widths);
        std::pair<Index, Index> best;
        for (const Index width : widths) {
            if (best.second > 0 && width == best.first) continue;
            const Index count = std::count(widths.begin(), widths.end(), width);
            if (count >= best.second || best.first == 1) best = {width, count};
        }
        return best;
    }

    /// Selects the separator that splits the most lines. The header decides for files with decimal
    /// commas. Names may contain spaces and bars, so those two are tried last.
    void choose_separator(bool spaces_divide) {
        Index max_split_lines = 0;
        Index widest = 0;
        const auto lines =
            std::count_if(sampled_lines_.begin(), sampled_lines_.end(),
                          [](const auto& line) { return !line.empty() && !line.starts_with('#'); });
        for (const char candidate : {'\t', ';', ',', '|', ' '}) {
            if ((candidate == '|' || candidate == ' ') && 2 * max_split_lines >= lines) break;
            if (candidate == ' ' && !spaces_divide) break;
            Index split_lines = 0;
            Index width = 0;
            for (const auto& line : sampled_lines_) {
                if (line.find(candidate) == std::string::npos || line.starts_with("# ")) continue;
                Index fields = 0;
                for (FieldCursor cursor(line, candidate); !cursor.done(); cursor.next()) ++fields;
                split_lines += static_cast<Index>(fields > 1);
                width += fields;
            }
            if (candidate == '\t' && 4 * split_lines >= 3 * lines) return;
            if (split_lines > max_split_lines ||
                (split_lines == max_split_lines && candidate == ',' && width > widest)) {
                max_split_lines = split_lines;
                widest = width;
                separator_ = candidate;
            }
        }
    }

    /// R omits the corner from its header, so a row that is one field short may be the header or a
    /// title. It is a title if it is followed by a full row with a heading in its corner.
    [[nodiscard]] Index find_first_row() const {
        Index short_row = absent;
        for (Index r = 0; r < std::ssize(sample_); ++r) {
            const Fields& row = sample_[r];
            const std::string& line = sampled_lines_[sample_offsets_[r]];
            const Index filled = std::ssize(row) - std::count(row.begin(), row.end(), "");
            if (line.starts_with("# ") || (filled < width_ - 1 && 2 * filled <= width_)) continue;
            if (std::ssize(row) >= width_) {
                const bool commented_out = line.starts_with('#') && r + 1 < std::ssize(sample_) &&
                                           is_names_heading(sample_[r + 1].front());
                if (commented_out) continue;
                return short_row == absent || is_names_heading(row.front()) ? r : short_row;
            }
            if (short_row != absent && std::ssize(row) == std::ssize(sample_[short_row]) &&
                filled > 1) {
                return short_row;
            }
            short_row = r;
        }
        return std::max<Index>(short_row, 0);
    }

    LineReader& lines_;
    std::vector<std::string> sampled_lines_;
    std::vector<Fields> sample_;
    Indices sample_offsets_;
    Index skipped_ = 0;
    /// The row that `next` returned last.
    std::string row_;
    char separator_ = '\t';
    Index width_ = 0;
};

}  // namespace scena::inline SCENA_ABI
