#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "scena/core/gene_names.hpp"

/// Classifies features by the names and labels that vendors and packages use.

namespace scena::inline SCENA_ABI {

/// Returns `name` in lower case, with `#` for each run of digits and `_` for each run of
/// punctuation other than colons.
[[nodiscard]] inline std::string compute_name_shape(std::string_view name) {
    std::string shape;
    for (const char c : lower_case(name)) {
        const bool kept = (c >= 'a' && c <= 'z') || c == ':';
        const char next = kept ? c : is_digit(c) ? '#' : '_';
        if (kept || !shape.ends_with(next)) shape += next;
    }
    return shape;
}

/// True if a `compute_name_shape` matches one of `patterns`, each of which may have one wildcard
/// `*`.
template <class Patterns = std::initializer_list<std::string_view>>
[[nodiscard]] bool matches_any(std::string_view shape, const Patterns& patterns) {
    return std::any_of(patterns.begin(), patterns.end(), [&](std::string_view pattern) {
        if (shape.empty() || (pattern[0] != '*' && pattern[0] != shape[0])) return false;
        const std::size_t star = pattern.find('*');
        if (star == std::string_view::npos) return shape == pattern;
        return shape.size() + 1 >= pattern.size() && shape.ends_with(pattern.substr(star + 1)) &&
               shape.starts_with(pattern.substr(0, star));
    });
}

/// A kind of feature other than a gene, such as an antibody, that is counted in the same matrix.
struct OtherFeature {
    std::string_view kind;
    /// Patterns of its labels in a column of feature types, and of its names.
    std::vector<std::string_view> labels;
    std::vector<std::string_view> names;
};

[[nodiscard]] inline const std::vector<OtherFeature>& other_features() {
    static const std::vector<OtherFeature> table{
        {"an antibody",
         {"antibod*", "antigen*", "adt*", "ab", "abseq", "cite*", "prot", "protein", "proteins",
          "protein_expression", "surface*"},
         {"*_pabo", "*_ab_", "adt_*", "*_adt", "cite_*", "*_totalseq", "*_totalseqa", "*_totalseqb",
          "*_totalseqc", "*_totalseq_a", "*_totalseq_b", "*_totalseq_c", "totalseq*"}},
        {"a sample tag",
         {"multiplexing*", "hto*", "hash*", "cmo"},
         {"*_stabo", "sampletag#*", "hto_*", "hto#", "hashtag*"}},
        {"a peak",
         {"peak*", "atac*", "chromatin*"},
         {"chr*:#_#", "chr*_#_#", "#:#_#", "x:#_#", "y:#_#", "gl#_#:#_#", "ki#_#:#_#",
          "jh#_#:#_#"}},
        {"a guide",
         {"crispr*", "guide", "guides", "grna", "sgrna", "gdo"},
         {"sgrna_*", "grna_*", "*_sgrna#", "*_sgrna_#", "non_targeting*", "nontargeting*"}},
        {"a control probe",
         {"neg*", "*control", "*codeword", "blank*", "falsecode"},
         {"negprb*", "neg_prb*", "neg_control*", "negprobe*", "negative#", "negative_#",
          "systemcontrol*", "falsecode*", "blank#", "blank_#", "negcontrol*", "unassignedcodeword*",
          "deprecatedcodeword*", "intergenic_region*", "genomiccontrol*", "antisense_*"}},
        {"an annotation of the cells",
         {},
         {"fov", "cell_id", "entityid", "slide_id", "volume", "cell_area", "nucleus_area",
          "center_x", "center_y", "*_centroid", "*_global_px", "*_local_px", "total_counts",
          "transcript_counts", "n_counts", "n_genes", "ncount_*", "nfeature_*"}}};
    return table;
}

/// Returns the kind of feature that `name` denotes, such as "an antibody"; empty if it may be a
/// gene.
[[nodiscard]] inline std::string_view classify_feature_name(std::string_view name) {
    const std::string shape = compute_name_shape(name);
    // adt-1 is a gene of the worm, and grna.1 one of zebrafish; tags and guides have capitals.
    if ((name.starts_with("adt-") && shape == "adt_#") ||
        (starts_with_any(name, {"grna.", "grna-"}) && shape == "grna_#"))
        return {};
    for (const auto& other : other_features()) {
        if (matches_any(shape, other.names)) return other.kind;
    }
    return {};
}

[[nodiscard]] inline bool is_feature_type_heading(std::string_view heading) {
    return is_one_of(normalize_token(heading),
                     {"featuretype", "featuretypes", "modality", "modalities", "mod", "assay",
                      "type", "librarytype", "featureclass", "codeclass"});
}

/// True if `label` denotes gene expression rather than another modality.
[[nodiscard]] inline bool is_expression_label(std::string_view label) {
    return is_one_of(normalize_token(label), {"geneexpression", "gex", "rna", "scrna", "rnaseq"});
}

/// True if a column with these distinct `labels` names modalities, one of which is gene expression.
/// In a column of biotypes, "scRNA" is small cytoplasmic RNA instead.
[[nodiscard]] inline bool are_modalities(const std::vector<std::string>& labels) {
    const bool has_biotypes = std::ranges::any_of(labels, [](const std::string& label) {
        return matches_any(normalize_token(label), {"proteincoding", "*pseudogene", "*ncrna",
                                                    "snrna", "snorna", "mirna", "miscrna"});
    });
    return std::ranges::any_of(labels, [&](const std::string& label) {
        return is_expression_label(label) &&
               !(has_biotypes && normalize_token(label).ends_with("rna"));
    });
}

/// True if the feature type `label` is not of genes. An unknown label may be a biotype, so it
/// counts only if `beside_expression`: the column's labels satisfy `are_modalities`.
[[nodiscard]] inline bool is_other_label(std::string_view label, bool beside_expression) {
    if (label.empty() || is_expression_label(label)) return false;
    const std::string shape = compute_name_shape(label);
    return std::any_of(other_features().begin(), other_features().end(),
                       [&](const auto& other) { return matches_any(shape, other.labels); }) ||
           (beside_expression && !matches_any(shape, {"*rna", "*gene", "protein_coding", "nan"}));
}

/// True for the placeholders that annotation tools write for a gene without a symbol.
[[nodiscard]] inline bool is_placeholder(std::string_view symbol) {
    return is_one_of(
        normalize_token(symbol),
        {"", "na", "nan", "none", "null", "unknown", "unnamed", "missing", "undefined",
         "unannotated", "uncharacterized", "nosymbol", "novelgene", "notavailable", "notfound"});
}

/// The gene of one of BD Rhapsody's targets, such as CD4|NM_000616.4|Reference_end.
[[nodiscard]] inline std::string_view extract_target_gene(std::string_view name) {
    const bool target = std::count(name.begin(), name.end(), '|') == 2 &&
                        contains_any(name, {"|Reference_end", "|PolyA", "|NM_", "|NR_"});
    return target && !name.starts_with('|') ? name.substr(0, name.find('|')) : name;
}

}  // namespace scena::inline SCENA_ABI
