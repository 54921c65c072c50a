#pragma once

#include <vector>

#include "scena/analysis/modules.hpp"
#include "scena/core/memory.hpp"
#include "scena/model/edge_list.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// The modules that `scena modules` finds by default, or none if the budget has no room for that.
[[nodiscard]] inline std::vector<Indices> find_page_modules(const GeneMatrix& correlation,
                                                            const EdgeList& list,
                                                            const Context& context) {
    std::vector<Edge> links = list.positive_links();
    std::vector<bool> is_linked(correlation.genes.size());
    for (const Edge& link : links) is_linked[link.a] = is_linked[link.b] = true;
    const Index linked = std::ranges::count(is_linked, true);
    if (linked == 0 || context.team.rank() > 0) return {};
    try {
        // One module may hold every linked gene, and its correlations are copied.
        require_memory(context,
                       bytes_of(correlation.genes.size(), correlation.genes.size()) +
                           bytes_of(linked, linked) + bytes_of<char>(std::ssize(list.edges), 100),
                       "the modules", "");
    } catch (const MemoryError&) {
        context.note("the page names no modules, for which ", setting("memory"), " is too low");
        return {};
    }
    return find_supported_modules(correlation, std::move(links), {},
                                  {.threads = context.threads, .stop = context.stop})
        .ranked;
}

}  // namespace scena::inline SCENA_ABI::workflow
