#pragma once

#include "scena/report/page.hpp"
#include "scena/workflow/result.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// How an estimate did on held-out cells, from its summary.
inline void add_verdict(Page& page, const Json& estimate) {
    if (!estimate.contains("verdict")) {
        page.verdict("This estimate was not checked on held-out cells.",
                     "The default method does that, and scena evaluate compares any methods.",
                     Page::Tone::neutral);
        return;
    }
    const Json& verdict = estimate["verdict"];
    const std::string grade = verdict.value("grade", "");
    page.verdict(verdict.value("finding", ""), verdict.value("reason", ""),
                 grade == "good"   ? Page::Tone::good
                 : grade == "poor" ? Page::Tone::poor
                                   : Page::Tone::neutral);
}

/// Warns of what a result inherits from its `estimate`, given both summaries.
inline void add_warnings(Page& page, const Json& estimate, const Json& summary) {
    if (estimate.value("verdict", Json::object()).value("grade", "") == "poor")
        add_verdict(page, estimate);
    if (summary.value("enrichment", Json::object()).value("sets_were_a_prior", false)) {
        page.verdict("The gene sets were also a prior of the estimate.",
                     "Enrichment in them is partly built in.", Page::Tone::poor);
    }
}

}  // namespace scena::inline SCENA_ABI::workflow
