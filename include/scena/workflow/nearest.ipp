#include <iomanip>
#include <utility>

#include "scena/io/npy.hpp"
#include "scena/io/output/staged_directory.hpp"
#include "scena/io/output/table_writer.hpp"
#include "scena/linalg/correlation.hpp"
#include "scena/workflow/nearest.hpp"

namespace scena::inline SCENA_ABI::workflow {

SCENA_DEFINED Result nearest(NearestSettings settings, const Context& context) {
    check(settings);
    const Path& out = settings.out;
    const std::string kind = lower_case(out.extension().string());
    if (!out.empty()) {
        if (!is_one_of(kind, {".npy", ".csv", ".tsv"}))
            throw SettingError(setting("out"), " must end in .npy, .csv or .tsv");
        if (std::error_code ignored;
            equivalent(out, settings.matrix.path, ignored) ||
            StagedDirectory::listed_files(out.parent_path()).contains(out.filename())) {
            throw_input_error(
                out, "is the input or part of a result, and would be replaced; choose another ",
                setting("out"));
        }
        require_writable(out);
    }
    Context own = context;
    if (own.budget_covers_process) own.memory_held += resident_bytes();
    GeneMatrix matrix = settings.matrix.read(own);
    Matrix& values = matrix.values;
    const std::vector<std::string>& genes = matrix.genes.names();
    require_symmetric(values, settings.matrix.name(), own);
    const ProjectionReport report = NearestCorrelation<>{settings.options}.project(values, own);
    if (!report.converged) {
        throw_input_error(settings.matrix.name(),
                          "is too far from a correlation matrix: the nearest was not found in ",
                          report.iterations, " steps; scale it to a unit diagonal, or raise ",
                          setting("tolerance"));
    }
    write_with_backups({out}, context, [&] {
        if (kind == ".npy") {
            write_npy(out, values, NpyOrder::symmetric);
        } else if (!out.empty()) {
            scena::write_table(out, values, "gene", genes, genes, context);
        }
    });
    context.note(out.empty() ? "found the nearest correlation matrix" : "wrote " + out.string(),
                 ", at a distance of ", std::setprecision(7), report.distance, " after ",
                 report.iterations, " eigendecompositions");
    Result result{.summary = new_summary("nearest")};
    result.summary.update({{"distance", report.distance}, {"iterations", report.iterations}});
    result.names["genes"] = genes;
    result.matrices["correlation"] = {std::move(values), "varp/correlation"};
    return result;
}

}  // namespace scena::inline SCENA_ABI::workflow
