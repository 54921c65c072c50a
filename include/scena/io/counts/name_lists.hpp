#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "scena/core/statistics.hpp"
#include "scena/io/counts/orientation.hpp"
#include "scena/io/text/matrix_layout.hpp"

/// The lists of genes and cells in the directory of a Matrix Market file.

namespace scena::inline SCENA_ABI::detail {

struct NameList {
    Path path;
    /// The first column holds the names. The other columns are named once `require` has found a
    /// header.
    std::vector<CellColumn> columns = {};
    bool may_have_header = false;

    [[nodiscard]] const std::vector<std::string>& names() const { return columns[0].values; }

    [[nodiscard]] bool fits(Index size) const {
        return std::ssize(names()) == size || (may_have_header && std::ssize(names()) == size + 1);
    }

    void require(Index size, std::string_view what) {
        if (!fits(size)) {
            throw_input_error(path, "lists ", names().size(), ' ', what, " and the matrix has ",
                              size, "; the files must come from one run, and be complete");
        }
        for (auto& column : columns) {
            if (std::ssize(column.values) == size) continue;
            column.name = column.values.front();
            column.values.erase(column.values.begin());
        }
    }
};

/// Skips any title above a list's header. Returns the index of the column of names, or `absent` if
/// there is no header.
[[nodiscard]] inline Index find_list_header(LineReader& lines, char separator) {
    const auto start = lines.peek(8);
    for (Index row = 0; row + 1 < std::ssize(start); ++row) {
        const Fields fields = split_trimmed_fields(start[row], separator);
        const Fields last = split_trimmed_fields(start.back(), separator);
        const auto heading = std::find_if(fields.begin(), fields.end(), [&](auto field) {
            return (is_cells_heading(field) ||
                    (is_names_heading(field) && contains(normalize_token(field), "gene"))) &&
                   std::find(last.begin(), last.end(), field) == last.end();
        });
        if (heading == fields.end()) continue;
        lines.skip(row);
        const bool first =
            is_names_heading(fields[0]) && !contains(normalize_token(fields[0]), "sample");
        return first ? 0 : heading - fields.begin();
    }
    return absent;
}

/// Stops once there are more than `max_rows` rows.
[[nodiscard]] inline NameList read_name_list(const Path& path, Index max_rows = max_cells) {
    constexpr std::size_t max_columns = 64;
    LineReader lines(path);
    NameList list{.path = path};
    const char separator = list_separator(lines);
    const Index named = find_list_header(lines, separator);
    for (std::string_view line; max_rows >= 0 && lines.next(line);) {
        const Fields fields = split_trimmed_fields(line, separator);
        if (fields.empty()) continue;
        if (list.columns.empty()) {
            list.may_have_header =
                named != absent || is_names_heading(fields[0]) || is_one_of(fields[0], {"V1", "0"});
            list.columns.resize(std::clamp<std::size_t>(fields.size(), 3, max_columns));
        }
        for (std::size_t c = 0; c < list.columns.size(); ++c)
            list.columns[c].values.push_back(c < fields.size() ? field_text(fields[c]) : "");
        --max_rows;
    }
    if (list.columns.empty()) throw_input_error(path, "lists no names");
    if (named > 0 && named < std::ssize(list.columns))
        std::swap(list.columns[0], list.columns[named]);
    // R and pandas put row numbers before the names.
    const std::string& second = list.columns[1].values.back();
    if (are_row_numbers(std::span(list.names()).subspan(list.may_have_header ? 1 : 0)) &&
        !second.empty() && !parse_number(second) &&
        (list.names()[0].empty() || !list.may_have_header)) {
        list.columns.erase(list.columns.begin());
    }
    return list;
}

/// Finds the lists by the words of their file names: all_genes.csv, quants_mat_cols.txt,
/// cells_x_genes.barcodes.txt, GSM1_features_day2.tsv.gz.
class SiblingFiles {
public:
    enum class Role { unknown, genes, cells, rows, columns };

    SiblingFiles(const Path& matrix, Index rows, Index columns) : rows_(rows), columns_(columns) {
        const auto own = tokenize_file_name(matrix);
        std::error_code unlisted;
        using Entries = std::filesystem::directory_iterator;
        for (const Path& path : std::set<Path>{
                 Entries(matrix.has_parent_path() ? matrix.parent_path() : ".", unlisted), {}}) {
            const Path name = path.filename();
            if (is_regular_file(path, unlisted) && name != matrix.filename() &&
                !name.native().starts_with('.'))
                add_candidate(matrix.parent_path() / name, own);
        }
        // Conventional names first, then those that share the most words, then .tsv files.
        sort_by_key(files_, [](const File& file) {
            const bool tsv = contains(file.path.filename().native(), ".tsv");
            return (file.extra_word_count > 0 ? 1000 : 0) - 2 * file.shared + (tsv ? 0 : 1);
        });
    }

    /// Returns the matrix's list for `role`, and removes it from the candidates. A list with a
    /// conventional file name is returned whatever its length, which the caller must validate.
    [[nodiscard]] std::optional<NameList> take(Role role) {
        for (File& file : files_) {
            if (file.role != role || file.foreign || std::exchange(file.taken, true)) continue;
            if (auto list = file.extra_word_count == 0 ? read_name_list(file.path)
                                                       : read_if_length_matches(file.path))
                return list;
        }
        return std::nullopt;
    }

    /// The fallback: a list with any file name whose length is one of `sizes`, the possible numbers
    /// of genes.
    [[nodiscard]] std::optional<NameList> find_any_gene_list(const Indices& sizes) const {
        std::optional<NameList> found;
        std::vector<std::string> ambiguous;
        for (const File& file : files_) {
            auto list = file.taken || file.role == Role::cells ? std::nullopt
                                                               : read_if_length_matches(file.path);
            if (!list ||
                std::none_of(sizes.begin(), sizes.end(), [&](Index n) { return list->fits(n); }))
                continue;
            const int evidence = classify_names(list->names());
            if (evidence < 0 ||
                2 * encode_labels(list->names()).levels.size() <= list->names().size() ||
                (found && found->names() == list->names())) {
                continue;
            }
            ambiguous.push_back(file.path.filename().string());
            if (file.role == Role::genes || evidence > 0) found = std::move(list);
        }
        if (ambiguous.size() > (found ? 1U : 0U)) {
            throw_input_error(
                files_[0].path.parent_path() / ambiguous[0],
                "may list the genes of the matrix beside it (as may ", ambiguous.size() - 1,
                " more files); name the list of genes features.tsv, or move the matrix");
        }
        return found;
    }

private:
    struct File {
        Path path;
        Role role = Role::unknown;
        /// The number of its words that are generic, such as "names", or are also in the matrix's
        /// file name.
        Index shared = 0;
        Index extra_word_count = 0;
        /// True if it has any other word, such as another sample's name.
        bool foreign = false;
        bool taken = false;
    };

    static std::vector<std::string> tokenize_file_name(const Path& file) {
        std::string name = lower_case(file.filename().string());
        for (const std::string_view word : {"matrix", "barcodes", "features", "genes"}) {
            if (const auto at = name.rfind(word); at != std::string::npos)
                name.insert(at + word.size(), " ").insert(at, " ");
        }
        std::replace_if(
            name.begin(), name.end(), [](char c) { return contains("._-", {&c, 1}); }, ' ');
        const Fields words = split_trimmed_fields(name, ' ');
        return {words.begin(), words.end()};
    }

    static Role classify_token(std::string_view word) {
        if (word.ends_with("names")) word.remove_suffix(5);
        if (word.ends_with('s')) word.remove_suffix(1);
        return is_one_of(word, {"feature", "gene", "var"})  ? Role::genes
               : is_one_of(word, {"barcode", "cell", "ob"}) ? Role::cells
               : word == "row"                              ? Role::rows
               : is_one_of(word, {"col", "column"})         ? Role::columns
                                                            : Role::unknown;
    }

    void add_candidate(const Path& path, std::vector<std::string> matrix_words) {
        File file{path};
        bool is_text = !path.has_extension() || contains(path.filename().string(), ".mtx_");
        Role shared_role = Role::unknown;
        for (const auto& word : tokenize_file_name(path)) {
            const auto same = std::find(matrix_words.begin(), matrix_words.end(), word);
            const Role role = classify_token(word);
            if (is_one_of(word, {"tsv", "txt", "csv", "gz", "all"})) {
                is_text = is_text || !is_one_of(word, {"gz", "all"});
            } else if (same != matrix_words.end()) {
                matrix_words.erase(same);
                ++file.shared;
                if (role != Role::unknown) shared_role = role;
            } else if (role != Role::unknown) {
                file.role = role;
                file.extra_word_count += static_cast<Index>(
                    !is_one_of(word, {"features", "genes", "barcodes", "cells", "rows", "cols"}));
            } else {
                ++file.extra_word_count;
                file.foreign = file.foreign ||
                               !is_one_of(word, {"name", "names", "id", "ids", "list", "meta",
                                                 "metadata", "info", "annotation", "annotations"});
            }
        }
        // genes.tsv may lie beside genes_by_cells.mtx.
        if (file.role == Role::unknown && file.shared == 1) file.role = shared_role;
        if (is_text) files_.push_back(std::move(file));
    }

    [[nodiscard]] std::optional<NameList> read_if_length_matches(const Path& path) const {
        try {
            NameList list = read_name_list(path, std::max(rows_, columns_) + 1);
            if (list.fits(rows_) || list.fits(columns_)) return list;
            return std::nullopt;
        } catch (const InputError&) {
            return std::nullopt;  // Any file may lie there.
        }
    }

    Index rows_;
    Index columns_;
    std::vector<File> files_;
};

}  // namespace scena::inline SCENA_ABI::detail
