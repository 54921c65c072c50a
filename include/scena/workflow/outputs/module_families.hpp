#pragma once

#include <string>
#include <vector>

#include "scena/analysis/module_checks.hpp"
#include "scena/workflow/result.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// The modules of several groups of cells, with an entry in each vector for each module.
struct ModuleFamilies {
    GeneIndex group_names;
    GeneIndex genes;
    Indices groups;
    /// Within the group, from 1.
    Indices numbers;
    std::vector<std::vector<Membership>> members;
    std::vector<std::string> lead_genes;
    std::vector<std::string> warnings;
    /// See `match_modules`.
    Indices families;

    /// `part` is the result of `modules` for one group.
    void add_group(const std::string& name, const Result& part) {
        const Table& overview = part.tables.at("overview");
        const Index first = std::ssize(members);
        const Index group = group_names.add(name);
        for (Index m = 0; m < overview.rows(); ++m) {
            groups.push_back(group);
            numbers.push_back(m + 1);
            members.emplace_back();
            lead_genes.push_back(overview["lead_genes"].text(m));
            warnings.push_back(overview["warning"].text(m));
        }
        const Table& table = part.tables.at("memberships");
        for (Index row = 0; row < table.rows(); ++row) {
            members[first + static_cast<Index>(table["module"].number(row)) - 1].push_back(
                {genes.add(table["gene"].text(row)), table["loading"].number(row)});
        }
    }

    /// The distinct groups of these modules.
    [[nodiscard]] std::vector<std::string> list_groups(const Indices& modules) const {
        GeneIndex names;
        for (const Index m : modules) names.add(group_names[groups[m]]);
        return names.names();
    }
};

/// A row for each module of each group, by family.
[[nodiscard]] inline Table make_families_table(const ModuleFamilies& found) {
    TableBuilder<Index, Text, Index, Index, Text, Index, Text, Text> table(
        {"family", "group", "module", "size", "scope", "group_count", "lead_genes", "warning"});
    for (const Indices& family : members_by_label(found.families)) {
        const Index group_count = std::ssize(found.list_groups(family));
        for (const Index m : family) {
            table.row(found.families[m] + 1, found.group_names[found.groups[m]], found.numbers[m],
                      std::ssize(found.members[m]), group_count > 1 ? "shared" : "specific",
                      group_count, found.lead_genes[m], found.warnings[m]);
        }
    }
    return table.finish();
}

}  // namespace scena::inline SCENA_ABI::workflow
