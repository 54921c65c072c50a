#include "scena/io/read_gene_loci.hpp"
#include "scena/io/text/fields.hpp"
#include "scena/io/text/line_reader.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// The value of `key` in attributes such as `gene_id "x"; gene_name "y";` or `ID=x;Name=y`.
[[nodiscard]] inline std::string_view find_gene_attribute(std::string_view attributes,
                                                          std::string_view key) {
    while (!attributes.empty()) {
        const std::string_view item = trimmed(attributes.substr(0, attributes.find(';')));
        attributes.remove_prefix(std::min(attributes.find(';'), attributes.size() - 1) + 1);
        if (item.substr(0, item.find_first_of(" =")) != key) continue;
        const std::string_view value =
            item.substr(std::min(item.find_first_not_of(" =\"", key.size()), item.size()));
        return value.substr(0, value.find('"'));
    }
    return {};
}

}  // namespace detail

SCENA_DEFINED GeneLoci read_gene_loci(const Path& path) {
    LineReader lines(path);
    GeneLoci annotation;
    Fields fields;
    for (std::string_view line; lines.next(line);) {
        if (line.starts_with("##FASTA")) break;
        if (trimmed(line).empty() || line.starts_with('#') || line.starts_with("track ")) continue;
        split_fields(line, '\t', fields);
        const auto start = fields.size() >= 9 ? parse_number<Index>(fields[3]) : std::nullopt;
        const auto end = fields.size() >= 9 ? parse_number<Index>(fields[4]) : std::nullopt;
        if (!start || !end)
            lines.fail(
                "expected 9 tab-separated fields, with integer positions in the 4th and 5th; give "
                "a GTF or GFF3 file");
        const bool is_gene = fields[2].ends_with("gene");
        for (const std::string_view key : {"gene_name", "gene", "gene_id", "Name"}) {
            const std::string_view name = detail::find_gene_attribute(fields[8], key);
            if (name.empty() || (key == "Name" && !is_gene)) continue;
            const Index index = annotation.genes.add(std::string(name));
            if (index == std::ssize(annotation.loci))
                annotation.loci.push_back({std::string(fields[0]), *start, *end});
            Locus& locus = annotation.loci[index];
            // A name can recur at a distant locus, which must not stretch the first.
            constexpr Index max_gene_length = 3'000'000;
            if (locus.chromosome != fields[0] ||
                std::max(locus.end, *end) - std::min(locus.start, *start) > max_gene_length)
                continue;
            locus.start = std::min(locus.start, *start);
            locus.end = std::max(locus.end, *end);
        }
    }
    if (annotation.loci.empty())
        throw_input_error(path, "names no gene by gene_name or gene_id; give a GTF or GFF3 file");
    return annotation;
}

}  // namespace scena::inline SCENA_ABI
