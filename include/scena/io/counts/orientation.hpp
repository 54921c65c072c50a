#pragma once

#include <bitset>
#include <string>
#include <vector>

#include "scena/io/counts/stored_counts.hpp"
#include "scena/io/text/table_reader.hpp"

/// Infers from the names which axis of a matrix holds the genes.

namespace scena::inline SCENA_ABI::detail {

/// Returns 1 if `names` look like genes, -1 if they look like cells, and 0 otherwise.
[[nodiscard]] inline int classify_names(const std::vector<std::string>& names) {
    Index genes = 0;
    Index cells = 0;
    Index marker_count = 0;
    for (const auto& name : names) {
        const std::string lower = lower_case(name);
        const std::string shape = compute_name_shape(name);
        genes += static_cast<Index>(
            is_ensembl_id(name) || extract_target_gene(name) != name ||
            matches_any(shape,
                        {"gene*", "gen#", "g#", "at#g#*", "fbgn#", "wbgene#", "loc#", "loc_os#g#*",
                         "os#g#", "zm#d#", "zm#eb#", "solyc#g#*", "glyma_#g#", "pf#d#_#"}));
        cells += static_cast<Index>(is_barcode(name) ||
                                    matches_any(shape, {"cell*", "c#", "gsm*", "srr*", "sample*"}));
        marker_count += static_cast<Index>(
            is_one_of(lower, {"actb", "gapdh", "b2m", "malat1", "eef1a1", "tmsb4x", "ftl", "fth1",
                              "tpt1", "ubc"}) ||
            (lower.size() <= 7 &&
             starts_with_any(lower, {"rpl", "rps", "mt-", "znf", "slc", "tmem"})) ||
            // Plates have blank wells too, but only MERSCOPE capitalises its probes this way.
            name.starts_with("Blank-") || matches_any(shape, {"negprb#", "negcontrol*", "*_pabo"}));
    }
    if (2 * cells > std::ssize(names)) return -1;
    return static_cast<int>(2 * genes > std::ssize(names) ||
                            (marker_count >= 3 && 2 * marker_count < std::ssize(names)));
}

/// True if `names` are short, contain digits, and vary in stem and length. Cell names follow one
/// pattern.
[[nodiscard]] inline bool resemble_symbols(const std::vector<std::string>& names) {
    GeneIndex stems;
    std::bitset<11> lengths;
    for (const auto& name : names) {
        if (name.size() >= lengths.size() || std::none_of(name.begin(), name.end(), is_digit))
            continue;
        stems.add(compute_name_shape(name));
        lengths.set(name.size());
    }
    return stems.size() >= 8 && 4 * stems.size() > std::ssize(names) && lengths.count() >= 3;
}

/// True if most `names` are wells such as A1 or plate2_H12, from several rows of a plate.
[[nodiscard]] inline bool resemble_wells(const std::vector<std::string>& names) {
    std::bitset<16> plate_rows;
    std::size_t wells = 0;
    for (const auto& name : names) {
        const std::size_t at = name.find_last_not_of("0123456789");
        if (at == std::string::npos || name.size() - at < 2 || name.size() - at > 3 ||
            name[at] < 'A' || name[at] > 'P' ||
            (at > 0 && name[at - 1] >= 'A' && name[at - 1] != '_')) {
            continue;
        }
        plate_rows.set(name[at] - 'A');
        ++wells;
    }
    return wells >= 12 && 2 * wells > names.size() && plate_rows.count() > 1;
}

/// One axis of a matrix. `names` may be empty.
struct NamedAxis {
    const std::vector<std::string>& names;
    Index size;
};

/// `corner` is the heading of the row names. Without evidence, genes are assumed to be in rows,
/// unless the names or the shape make that ambiguous, which throws `InputError`.
[[nodiscard]] inline bool has_cells_in_rows(const Path& path, NamedAxis rows, NamedAxis columns,
                                            std::string_view corner = {}) {
    const int balance = classify_names(columns.names) - classify_names(rows.names);
    if (balance != 0) return balance > 0;
    const std::string word = normalize_token(corner);
    if (is_cells_heading(corner)) return true;
    if (contains_any(word, {"gene", "feature", "symbol", "ensembl", "entrez", "probe", "idref"}) ||
        resemble_symbols(rows.names) ||
        (resemble_wells(columns.names) && !resemble_wells(rows.names))) {
        return false;
    }
    constexpr Index max_ambiguous_columns = 50;
    if (columns.size <= std::max(rows.size, max_ambiguous_columns) && !resemble_wells(rows.names) &&
        !resemble_symbols(columns.names)) {
        return false;
    }
    throw_input_error(path, "nothing shows whether the genes are its ", rows.size, " rows (",
                      format_name_list(rows.names, 3), ") or its ", columns.size, " columns (",
                      format_name_list(columns.names, 3), "); say which with ",
                      setting("genes_in_rows"), " or ", setting("cells_in_rows"));
}

}  // namespace scena::inline SCENA_ABI::detail
