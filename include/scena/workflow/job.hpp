#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "scena/workflow/settings/counts_input.hpp"

namespace scena::inline SCENA_ABI::workflow {

/// Lists of genes, each with its name.
using NamedGeneLists = std::vector<std::pair<std::string, std::vector<std::string>>>;

/// A workflow of `for_each_workflow` by its name, for a binding to another language. A setter that
/// does not apply to the workflow throws `SettingError`.
class Job {
public:
    /// `wording` puts the settings that a result's notes and page name in the binding's terms.
    SCENA_DECLARED explicit Job(std::string_view workflow,
                                std::function<std::string(std::string_view)> wording = {});

    /// Those of the command, with seed, threads and memory, and without out and format: `save` a
    /// result instead. Until one is set, its `texts()` are its default; "", "0" and none stand for
    /// a default that its help explains.
    SCENA_DECLARED [[nodiscard]] std::vector<const Setting*> settings() const;

    /// Sets one from text: a number, true or false, a word or a path. Only a list takes several,
    /// or none.
    SCENA_DECLARED void set(std::string_view name, const std::vector<std::string>& texts);

    /// The setting `genes` as names, which `set` takes for a number, a word or a file.
    SCENA_DECLARED void set_genes(std::vector<std::string> names);

    /// In place of the file of the setting `counts`, `bulk` or `single_cell`.
    SCENA_DECLARED void set_counts(std::string_view name, std::shared_ptr<const HeldCounts> counts);

    /// More columns of the cells, which go before the counts' own. Without `columns.cells`, the
    /// rows are in the order of the counts. Labels in memory are such a column, and its name.
    SCENA_DECLARED void set_columns(CellTable columns);

    /// In place of the folder that the workflow reads: `estimate`, `modules` of score, `matrix` of
    /// nearest, or `correlation` of cluster. The result must outlive `run`. Where the counts of
    /// `set_counts` are the same object as the origin's, pass the same pointer to both.
    SCENA_DECLARED void set_result(const Result& result, Origin origin = {});

    /// The same for a bare square matrix, dense, which is copied once in `run`. Without `genes`
    /// they are numbered.
    SCENA_DECLARED void set_matrix(HeldArrays values, Index size, std::vector<std::string> genes);

    /// In place of the file of `kegg`, or of `modules` in score. Only score takes `weights`: for
    /// each set, one for each gene or none.
    SCENA_DECLARED void set_gene_sets(const NamedGeneLists& sets,
                                      const std::vector<std::vector<double>>& weights = {});

    /// Call it once. The settings give the seed, the threads and the memory, and `context` the
    /// callbacks and the stop token. The result refers to no input. Its `cells_in_file` are the
    /// positions in the counts of the cells of its scores, clusters or imputed values.
    SCENA_DECLARED [[nodiscard]] Result run(Context context = {});

private:
    struct State;
    std::shared_ptr<State> state_;
};

}  // namespace scena::inline SCENA_ABI::workflow

#if !SCENA_COMPILED
#include "scena/workflow/job.ipp"
#endif
