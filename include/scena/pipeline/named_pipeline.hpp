#pragma once

#include <functional>
#include <string>

#include "scena/estimators/ensemble.hpp"
#include "scena/pipeline/pipeline.hpp"
#include "scena/pipeline/priors.hpp"

namespace scena::inline SCENA_ABI {

/// Any stacker, chosen at run time.
class StackerChoice {
public:
    template <Stacker<EstimatorList> S>
    StackerChoice(const S& stacker)
        : stack_([stacker](const EstimatorList& members, Sample& sample) {
              return stacker.stack(members, sample);
          }),
          bytes_([stacker](const EstimatorList& members, Index genes, Index cells,
                           const Context& context) {
              return stacker_bytes(stacker, members, genes, cells, context);
          }) {}

    [[nodiscard]] Stack stack(const EstimatorList& members, Sample& sample) const {
        return stack_(members, sample);
    }
    [[nodiscard]] double peak_bytes(const EstimatorList& members, Index genes, Index cells,
                                    const Context& context) const {
        return bytes_(members, genes, cells, context);
    }

private:
    std::function<Stack(const EstimatorList&, Sample&)> stack_;
    std::function<double(const EstimatorList&, Index, Index, const Context&)> bytes_;
};

/// Any projection, chosen at run time.
struct ProjectionChoice {
    std::function<std::string()> name;
    std::function<double(Index)> peak_bytes;
    std::function<ProjectionReport(Matrix&, const Context&)> project;

    template <Projection P>
    ProjectionChoice(const P& projection)
        : name([projection] { return projection.name(); }),
          peak_bytes([projection](Index genes) { return projection.peak_bytes(genes); }),
          project([projection](Matrix& matrix, const Context& context) {
              return projection.project(matrix, context);
          }) {}
    ProjectionChoice() : ProjectionChoice(NoProjection{}) {}
};

/// One type for every method that is chosen by name.
using NamedPipeline = Pipeline<EstimatorList, StackerChoice, ProjectionChoice>;

/// The default method as a pipeline. `correlate` gives the same matrix in less memory.
SCENA_DECLARED [[nodiscard]] NamedPipeline default_pipeline(
    const Priors& priors = {}, const ProjectionChoice& projection = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/pipeline/named_pipeline.ipp"
#endif
