#include "scena/io/counts/formats.hpp"
#include "scena/io/read_counts.hpp"

namespace scena::inline SCENA_ABI {

SCENA_DEFINED StoredCounts open_stored_counts(const Path& path, const CountsOptions& options,
                                              const Context& context) {
    CountsProbe input{path, options};
    const CountsReader read = find_counts_format(input);
    return read != nullptr ? read(input, context) : detail::open_table(input, context);
}

SCENA_DEFINED CountsFile::CountsFile(const Path& path, const CountsOptions& options,
                                     const Context& context)
    : path_(path), gene_map_(options.gene_map) {
    const GeneMap map = options.gene_map.empty() ? GeneMap() : GeneMap(options.gene_map);
    stored_ = open_stored_counts(path, options, context);
    deduplicated_ = deduplicate_genes(stored_, map, path, context);
    if (!stored_.stream) deduplicated_.apply(stored_.matrix);
}

SCENA_DEFINED CountsFile::CountsFile(std::shared_ptr<const HeldCounts> held,
                                     const CountsOptions& options, const Context& context)
    : held_(std::move(held)),
      gene_map_(options.gene_map),
      stored_(open_stored_counts(*held_, options, context)),
      deduplicated_(deduplicate_genes(stored_, gene_map_.empty() ? GeneMap() : GeneMap(gene_map_),
                                      held_->name, context)) {}

SCENA_DEFINED std::optional<CountsFile> CountsFile::wider_counts(const Context& context) const {
    if (stored_.raw_layer.empty()) return std::nullopt;
    try {
        const CountsOptions options{.layer = stored_.raw_layer, .gene_map = gene_map_};
        CountsFile raw = held_ ? CountsFile(held_, options, context.without_notes())
                               : CountsFile(path_, options, context.without_notes());
        SparseCells start;
        raw.read({0, std::min<Index>(64, std::ssize(cells()))}, start);
        if (raw.genes().size() > genes().size() &&
            std::ranges::all_of(start.values,
                                [](float value) { return value == std::floor(value); }))
            return raw;
        return std::nullopt;
    } catch (const InputError&) {
        return std::nullopt;  // `raw` often holds scaled values, which are negative.
    }
}

SCENA_DEFINED Cells open_counts(const Path& path, const CountsOptions& options,
                                const Context& context) {
    return CountsFile(path, options, context);
}

SCENA_DEFINED Counts read_counts(const Path& path, const CountsOptions& options,
                                 const Context& context) {
    return CountsFile(path, options, context).load(context);
}

}  // namespace scena::inline SCENA_ABI
