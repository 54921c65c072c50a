#pragma once

#include <string>

#include "scena/workflow/inputs/sampler.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// The `labels` that were asked for, or else a column that plainly holds several cell types.
[[nodiscard]] inline std::string labels_or_cell_types(const std::string& labels,
                                                      const Sampler& sampler) {
    constexpr std::size_t max_types = 100;
    if (!labels.empty()) return labels;
    for (const char* usual : {"celltype", "celltypes", "seuratannotations", "annotation",
                              "cellontologyclass", "label", "labels"}) {
        for (const std::string& name : sampler.input().column_names) {
            if (normalize_token(name) != usual) continue;
            const std::size_t types = sampler.column_labels(name).levels.size();
            if (types > 1 && types <= max_types) return name;
        }
    }
    return {};
}

}  // namespace scena::inline SCENA_ABI::workflow
