#pragma once

#include <string>
#include <utility>
#include <vector>

#include "scena/workflow/inputs/earlier_estimate.hpp"
#include "scena/workflow/pages/common.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// The name of each group, and the path of its page.
using GroupLinks = std::vector<std::pair<std::string, std::string>>;

/// Runs `workflow` on each of `groups`, shows `visit` the group's name and result, and adds that
/// result to `run` as a part.
template <class Settings, class Visit>
GroupLinks run_on_groups(Run& run, Settings settings, const std::vector<EstimateInput>& groups,
                         Result (*workflow)(Settings, const Context&), const Visit& visit) {
    const EstimateInput input = settings.estimate;
    const Json summary =
        input.result != nullptr ? input.result->summary : read_summary(input.directory());
    run.result.summary.update({{"input", input.name()},
                               {"group_by", summary.value("group_by", "")},
                               {"groups", summary.value("groups", Json::array())}});
    settings.output.out.clear();
    GroupLinks links;
    for (const EstimateInput& group : groups) {
        const SavedEstimate saved = group.read_summary();
        const std::string directory = group.result != nullptr
                                          ? group.result->summary.value("folder", "")
                                          : group.path.filename().string();
        run.context().note("group ", in_quotes(saved.group), ':');
        settings.estimate = group;
        Result part = workflow(settings, run.context());
        part.summary["group"] = saved.group;
        visit(saved.group, part);
        run.add_part(directory, std::move(part));
        links.emplace_back(saved.group, directory + "/report.html");
    }
    return links;
}

}  // namespace scena::inline SCENA_ABI::workflow
