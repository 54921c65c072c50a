#include <cmath>
#include <cstdint>

#include "scena/workflow/inspect.hpp"
#include "scena/workflow/result_folder.hpp"

namespace scena::inline SCENA_ABI::workflow {

SCENA_DEFINED Json describe_inspection(const Inspection& found) {
    Json facts = {{"kind", found.kind}, {"format", found.format}};
    if (!found.layer.empty()) facts["layer"] = found.layer;
    for (const auto& [name, value] : found.figures) {
        const bool is_integer = value == std::trunc(value) && std::abs(value) < 1e18;
        facts[name] = is_integer ? Json(static_cast<std::int64_t>(value)) : Json(value);
    }
    for (const auto& [name, names] : found.lists) facts[name] = names;
    return facts;
}

SCENA_DEFINED InspectResult inspect(InspectSettings settings, const Context& context) {
    check(settings);
    const Path& path = settings.path;
    const bool is_result = std::filesystem::exists(path / "correlation.npy");
    if (is_result) static_cast<void>(read_summary(path));
    InspectResult result{{.summary = new_summary("inspect")},
                         scena::inspect(is_result ? path / "correlation.npy" : path,
                                        settings.file.options(), context)};
    result.summary["holds"] = describe_inspection(result.inspection);
    return result;
}

}  // namespace scena::inline SCENA_ABI::workflow
