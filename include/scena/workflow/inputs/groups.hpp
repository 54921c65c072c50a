#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "scena/workflow/inputs/sampler.hpp"
#include "scena/workflow/run.hpp"

namespace scena::inline SCENA_ABI::workflow {

struct CellGroup {
    std::string name;
    std::string directory;
    Indices members;
    /// How many members have counts.
    Index counted = 0;
};

/// A name that every file system takes, and that differs from the others in more than case.
[[nodiscard]] inline std::string make_directory_name(const std::string& group,
                                                     std::set<std::string>& taken) {
    std::string safe = group.substr(0, 100);
    for (char& letter : safe) {
        if (static_cast<unsigned char>(letter) < ' ' || contains("/\\:*?\"<>|.", {&letter, 1}))
            letter = '_';
    }
    std::string name = safe;
    for (int copy = 2; !taken.insert(lower_case(name)).second; ++copy)
        name = concat(safe, '_', copy);
    return name;
}

/// The groups that are large enough. The others are listed in the result, under "too_small".
[[nodiscard]] inline std::vector<CellGroup> usable_groups(const Sampler& sampler,
                                                          const std::string& heading, Run& run) {
    // A correlation cannot be estimated usefully from fewer cells.
    constexpr Index min_cell_count = 20;
    const CellColumn column = sampler.input().column(heading);
    const Labels labels = encode_labels(column.values);
    std::vector<CellGroup> groups(labels.levels.size());
    for (Index c = 0; c < std::ssize(labels.codes); ++c)
        groups[labels.codes[c]].members.push_back(c);
    for (const Index c : sampler.kept_cells()) ++groups[labels.codes[c]].counted;
    std::set<std::string> directories;
    Json too_small = Json::array();
    for (std::size_t k = 0; k < groups.size(); ++k) {
        auto& [name, directory, members, counted] = groups[k];
        name = labels.levels[k];
        if (!name.empty() && counted >= min_cell_count) {
            directory = make_directory_name(name, directories);
            continue;
        }
        const std::string reason = name.empty()
                                       ? "no " + column.name
                                       : concat("the group ", in_quotes(name), " has ", counted,
                                                " cells, and ", min_cell_count, " are needed");
        run.context().note("left out ", members.size(), " cells: ", reason);
        run.result.drop_missing("cell", gather(sampler.counts().cells(), members), {}, reason);
        if (!name.empty()) too_small.push_back({{"name", name}, {"cells", counted}});
    }
    std::erase_if(groups, [](const CellGroup& group) { return group.directory.empty(); });
    if (groups.empty()) {
        throw InputError("no value of ", in_quotes(column.name), " has the ", min_cell_count,
                         " cells that a group needs; choose a coarser column");
    }
    run.result.summary["too_small"] = too_small;
    return groups;
}

}  // namespace scena::inline SCENA_ABI::workflow
