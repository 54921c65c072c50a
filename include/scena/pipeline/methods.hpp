#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scena/pipeline/correlate.hpp"
#include "scena/pipeline/named_pipeline.hpp"

/// The methods by name, as the workflows offer them.

namespace scena::inline SCENA_ABI {

struct MethodOptions {
    Priors priors = {};
    /// For paper-ridge.
    Link link = Link::identity;
    /// nearest, clip or none. By default the paper's stacks take the nearest correlation matrix.
    std::optional<std::string> projection = {};
    /// The imputers need counts, so the paper's stacks leave them out for other values.
    Values values = Values::counts;
    /// Whether a sample keeps the imputers' estimates, for other methods that run on it.
    bool share_imputations = false;
};

/// The single estimates of the SCENA paper that these options allow: 22 with every source.
SCENA_DECLARED [[nodiscard]] EstimatorList paper_members(const MethodOptions& options = {});

SCENA_DECLARED [[nodiscard]] std::vector<std::string> method_names();

[[nodiscard]] inline std::string default_projection(const std::string& method) {
    return method.starts_with("paper-") ? "nearest" : "none";
}

SCENA_DECLARED [[nodiscard]] NamedPipeline named_pipeline(const std::string& method,
                                                          const MethodOptions& options = {});

/// The estimate of a method, with its edges.
SCENA_DECLARED [[nodiscard]] TestedFit run_method(const std::string& method, Sample& sample,
                                                  const MethodOptions& options = {},
                                                  const EdgeOptions& edges = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/pipeline/methods.ipp"
#endif
