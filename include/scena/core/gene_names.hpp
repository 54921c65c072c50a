#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <string>
#include <string_view>
#include <vector>

#include "scena/core/text.hpp"

/// Classification and normalisation of gene and cell names.

namespace scena::inline SCENA_ABI {

/// True for names such as ENSG00000141510, ENSMUSG00000059552.13 or ENSG00000182378.14_PAR_Y.
[[nodiscard]] inline bool is_ensembl_id(std::string_view name) {
    constexpr std::size_t digits = 11;
    name = name.substr(0, name.find('.'));
    return name.size() > digits + 3 && starts_with_any(name, {"ENS", "ens"}) &&
           all_digits(name.substr(name.size() - digits));
}

/// True for an Ensembl or Entrez id, as opposed to a symbol.
[[nodiscard]] inline bool is_gene_id(std::string_view name) {
    return is_ensembl_id(name) || all_digits(name);
}

/// Removes an Ensembl version suffix, and maps '.' and '_' to '-': R writes HLA-A as HLA.A, and
/// Seurat turns underscores into dashes.
[[nodiscard]] inline std::string normalize_spelling(std::string_view name) {
    if (is_ensembl_id(name)) return lower_case(name.substr(0, name.find('.')));
    std::string plain(name);
    std::replace_if(plain.begin(), plain.end(), [](char c) { return c == '.' || c == '_'; }, '-');
    return plain;
}

/// A case-insensitive key that is equal for all spellings of `name`.
[[nodiscard]] inline std::string gene_key(std::string_view name) {
    return lower_case(normalize_spelling(name));
}

/// The letter-case conventions that `name` satisfies: bit 0 for ACTB (human), 1 for actb
/// (zebrafish), and 2 for Actb (mouse).
[[nodiscard]] inline std::bitset<3> find_case_conventions(std::string_view name) {
    const auto is_lower = [](char c) { return c >= 'a' && c <= 'z'; };
    const auto lower_count = std::count_if(name.begin(), name.end(), is_lower);
    const auto upper_count =
        std::count_if(name.begin(), name.end(), [](char c) { return c >= 'A' && c <= 'Z'; });
    std::bitset<3> fits;
    if (name.empty() || is_gene_id(name)) return fits.set();
    fits[0] =
        lower_count == 0 || (lower_count == 3 && name.starts_with('C') && contains(name, "orf"));
    fits[1] = upper_count == 0;
    fits[2] = (!is_lower(name.front()) || name.starts_with("mt-")) &&
              (lower_count > 0 || upper_count <= 1);
    return fits;
}

/// The conventions that at least 80% of `names` satisfy. Fly genes satisfy none: Dl and dl are
/// different genes.
[[nodiscard]] inline std::bitset<3> find_common_case_conventions(
    const std::vector<std::string>& names) {
    std::array<std::size_t, 3> violations{};
    std::size_t informative = 0;
    for (const auto& name : names) {
        const auto fits = find_case_conventions(name);
        informative += static_cast<std::size_t>(!fits.all());
        for (std::size_t c = 0; c < 3; ++c) violations[c] += static_cast<std::size_t>(!fits[c]);
    }
    std::bitset<3> kept;
    for (std::size_t c = 0; c < 3; ++c) kept[c] = 5 * violations[c] <= informative;
    return kept;
}

/// True for a date, to which a spreadsheet converts SEPT4 or MARCH1: 4-Sep, Mar-01, 2012-09-04,
/// 9/4/2012.
[[nodiscard]] inline bool is_formatted_date(std::string_view name) {
    if (name.size() < 5 || name.size() > 19) return false;
    std::string letters = normalize_token(name);
    std::erase_if(letters, is_digit);
    const auto punctuation_count = std::count_if(
        name.begin(), name.end(), [](char c) { return c == '-' || c == '/' || c == '.'; });
    if (letters.empty()) return punctuation_count == 2;
    // A date's month is delimited by punctuation, and a leading month is followed by two digits.
    // This excludes SEPT1.1 (R's name for a duplicate SEPT1) and the fly gene dec-1.
    const std::size_t month = lower_case(name).find(letters);
    const std::size_t after = month + letters.size();
    return punctuation_count > 0 && month != std::string::npos &&
           is_one_of(letters, {"feb", "mar", "apr", "sep", "sept", "oct", "nov", "dec"}) &&
           (month > 0 ? !is_digit(name[month - 1])
                      : name.size() >= after + 3 && !is_digit(name[after]));
}

/// True for a spreadsheet's serial date, such as 41159. An Entrez id can look the same.
[[nodiscard]] inline bool is_serial_date(std::string_view name) {
    return name.size() == 5 && all_digits(name) && name >= "36526" && name < "50000";
}

/// True for the summary rows that HTSeq, STAR and spreadsheets add to the genes.
[[nodiscard]] inline bool is_summary_row(std::string_view name) {
    return is_one_of(normalize_token(name), {"nofeature", "ambiguous", "toolowaqual", "notaligned",
                                             "alignmentnotunique", "nunmapped", "nmultimapping",
                                             "nnofeature", "nambiguous", "total", "grandtotal"});
}

/// True if `name` contains a droplet barcode, such as AAACCTGAGCGTAGTG-1.
[[nodiscard]] inline bool is_barcode(std::string_view name) {
    int run = 0;
    for (const char c : name) {
        run = c == 'A' || c == 'C' || c == 'G' || c == 'T' ? run + 1 : 0;
        if (run == 12) return true;
    }
    return false;
}

}  // namespace scena::inline SCENA_ABI
