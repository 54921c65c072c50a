#include <set>
#include <utility>

#include "scena/io/npy.hpp"
#include "scena/io/output/file_backups.hpp"
#include "scena/io/write_counts.hpp"
#include "scena/workflow/outputs/table_output.hpp"
#include "scena/workflow/simulate.hpp"

namespace scena::inline SCENA_ABI::workflow {

namespace detail {

/// The files that `settings` name. Throws unless they are distinct and writable.
[[nodiscard]] inline std::vector<Path> list_output_files(const SimulateSettings& settings) {
    std::vector<Path> files{settings.out, settings.truth, settings.labels};
    if (lower_case(settings.out.extension().string()) == ".mtx") {
        for (const char* ending : {".genes.tsv", ".barcodes.tsv"})
            files.push_back(Path(settings.out).replace_extension(ending));
    }
    std::erase(files, Path{});
    // In any letter case, which is one file on a Mac.
    std::set<std::string> taken;
    for (const Path& file : files) {
        if (taken.insert(lower_case(resolve_output(file).string())).second) continue;
        throw SettingError(file.string(), " would be written twice; give ", setting("out"), ", ",
                           setting("truth"), " and ", setting("labels"), " a file each");
    }
    for (const Path& file : files) require_writable(file);
    return files;
}

}  // namespace detail

SCENA_DEFINED Result simulate(SimulateSettings settings, const Context& context) {
    SettingList list = check(settings);
    const bool with_donors = settings.donors.donors > 0;
    for (const char* name :
         {"conditions", "paired", "rewired", "shifted", "donor_spread", "size_ratio"}) {
        if (list[name].given && !with_donors)
            throw SettingError(setting(name), " needs ", setting("donors"));
    }
    const std::vector<Path> files = detail::list_output_files(settings);
    const SimulationOptions& options = settings.options;
    const bool with_truth = settings.out.empty() || !settings.truth.empty();
    const bool with_labels = settings.out.empty() || !settings.labels.empty();
    require_memory(context,
                   bytes_of<std::string>(with_donors   ? 9
                                         : with_labels ? 4
                                                       : 3,
                                         options.cells) +
                       (with_truth ? bytes_of(options.genes, options.genes) : 0),
                   "this simulation", "simulate fewer cells or genes");
    Result result{.summary = new_summary("simulate")};
    result.summary.update(
        {{"seed", context.seed}, {"genes", options.genes}, {"cells", options.cells}});
    std::vector<CellColumn> columns;
    if (with_donors) {
        DonorSimulation simulation(options, settings.donors, context);
        if (with_truth)
            result.matrices["truth"] = {simulation.true_difference(context), "varp/truth"};
        columns = simulation.columns();
        result.counts = Cells(std::move(simulation));
    } else {
        Simulation simulation(options, context);
        if (with_truth)
            result.matrices["truth"] = {simulation.true_correlation(context), "varp/truth"};
        if (with_labels) columns.push_back({"label", simulation.cell_types()});
        result.counts = Cells(std::move(simulation));
    }
    if (with_labels) {
        auto& table = result.tables["labels"].columns;
        table.push_back({"cell", Labels{result.counts->cells(), all_indices(options.cells)}});
        for (const auto& column : columns)
            table.push_back({column.name, encode_labels(column.values)});
    }
    if (!with_donors) columns.clear();
    write_with_backups(files, context, [&] {
        if (!settings.out.empty()) write_counts(*result.counts, settings.out, context, columns);
        if (!settings.truth.empty())
            write_npy(settings.truth, result.matrix("truth"), NpyOrder::symmetric);
        if (!settings.labels.empty()) write_table(settings.labels, result.tables["labels"]);
    });
    if (!settings.out.empty()) context.note("wrote ", settings.out.string());
    return result;
}

}  // namespace scena::inline SCENA_ABI::workflow
