#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "scena/core/context.hpp"
#include "scena/io/counts/stored_counts.hpp"
#include "scena/io/networks/gene_map.hpp"

namespace scena::inline SCENA_ABI {

/// The distinct genes of a file, and the mapping of stored rows to them.
struct DeduplicatedGenes {
    GeneIndex genes;
    /// -1 for a row that is dropped.
    std::vector<std::int32_t> position_of_row;
    /// The first stored row of each gene.
    Indices first_rows;
    std::vector<Dropped> dropped;

    /// Drops and sums the stored rows of some cells.
    void apply(SparseCells& cells) const {
        if (std::ssize(position_of_row) == genes.size()) return;
        for (auto& gene : cells.genes) gene = position_of_row[gene];
        cells.gene_count = genes.size();
        sort_and_sum(cells);
    }
};

namespace detail {

/// Returns the `names` that a spreadsheet converted to dates. Serial dates count only if most names
/// are not numeric.
[[nodiscard]] inline std::vector<std::string> find_date_names(
    const std::vector<std::string>& names) {
    const bool entrez =
        2 * std::count_if(names.begin(), names.end(), all_digits) > std::ssize(names);
    std::vector<std::string> dates;
    std::copy_if(names.begin(), names.end(), std::back_inserter(dates), [&](const auto& name) {
        return is_formatted_date(name) || (!entrez && is_serial_date(name));
    });
    return dates;
}

[[nodiscard]] inline std::string explain_exclusion(const StoredCounts& stored, std::size_t row,
                                                   bool by_name) {
    const std::string& name = stored.genes[row];
    if (!stored.exclusions.empty() && !stored.exclusions[row].empty())
        return stored.exclusions[row];
    if (name.empty()) return concat("row ", row + 1, " has no name");
    if (const auto kind = classify_feature_name(name); by_name && !kind.empty())
        return concat("its name is that of ", kind);
    return is_summary_row(name) ? "it is a summary row" : "";
}

}  // namespace detail

/// Drops the rows that are not genes, renames genes by `map`, and merges rows with equal names.
[[nodiscard]] inline DeduplicatedGenes deduplicate_genes(const StoredCounts& stored,
                                                         const GeneMap& map, const Path& path,
                                                         const Context& context) {
    DeduplicatedGenes deduplicated;
    // A file with only peaks or only antibodies keeps all of its rows.
    const bool mixed = std::any_of(stored.genes.begin(), stored.genes.end(), [](const auto& name) {
        return classify_feature_name(name).empty();
    });
    std::vector<std::string> excluded;
    GeneIndex repeated;
    Index mapped = 0;
    for (std::size_t row = 0; row < stored.genes.size(); ++row) {
        std::string name = stored.genes[row];
        std::replace_if(
            name.begin(), name.end(), [](char c) { return c == '\n' || c == '\r'; }, ' ');
        if (const std::string reason = detail::explain_exclusion(stored, row, mixed);
            !reason.empty()) {
            deduplicated.position_of_row.push_back(-1);
            deduplicated.dropped.push_back({"gene", name, reason});
            excluded.push_back(name);
            continue;
        }
        name = std::string(extract_target_gene(name));
        if (is_placeholder(name) && deduplicated.genes.find(name) != absent)
            name += concat('_', row + 1);
        const Index known = map.find(name);
        const Index next = deduplicated.genes.size();
        if (known != absent) name = map.genes()[known];
        // MARC1 and MARCH1 both become 1-Mar: they are different genes, and must not be summed.
        if (is_formatted_date(name)) {
            const std::string date = name;
            for (int copy = 2; deduplicated.genes.find(name) != absent && copy < 10; ++copy)
                name = concat(date, '_', copy);
        }
        const Index gene = deduplicated.genes.add(name);
        deduplicated.position_of_row.push_back(static_cast<std::int32_t>(gene));
        if (gene == next) {
            deduplicated.first_rows.push_back(static_cast<Index>(row));
        } else {
            repeated.add(name);
            const std::string& id =
                stored.gene_ids.empty() ? stored.genes[row] : stored.gene_ids[row];
            deduplicated.dropped.push_back({"gene", id == name ? name : concat(name, " (", id, ')'),
                                            "summed into an earlier row of the same name"});
        }
        if (!stored.gene_ids.empty()) deduplicated.genes.add_alias(gene, stored.gene_ids[row]);
        if (known == absent) continue;
        ++mapped;
        deduplicated.genes.add_alias(gene, stored.genes[row]);
        for (const auto& id : map.genes().aliases(known)) deduplicated.genes.add_alias(gene, id);
    }
    if (deduplicated.genes.size() == 0)
        throw_input_error(path, "holds no genes: every row is left out, the first because ",
                          deduplicated.dropped.front().reason);
    deduplicated.dropped.insert(deduplicated.dropped.end(), stored.dropped.begin(),
                                stored.dropped.end());
    const auto report = [&](const std::vector<std::string>& names, std::string_view what) {
        if (!names.empty())
            context.note(path.string(), ": ", what, " (", names.size(),
                         "): ", format_name_list(names));
    };
    report(excluded, "rows left out because they are not genes");
    report(repeated.names(), "repeated gene names, whose rows are summed");
    report(detail::find_date_names(stored.genes),
           "gene names that a spreadsheet turned into dates, kept as they are");
    if (map.genes().size() > 0) {
        context.note(path.string(), ": the gene map covers ", mapped, " of its ",
                     stored.genes.size(), " genes");
    }
    return deduplicated;
}

}  // namespace scena::inline SCENA_ABI
