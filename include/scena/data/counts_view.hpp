#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "scena/data/compressed.hpp"
#include "scena/data/counts.hpp"

namespace scena::inline SCENA_ABI {

/// The caller's CSR or CSC arrays as a `CellSource`, without a copy. They are validated once, are
/// never written, and must not change while the view is in use. Each chunk is canonicalised as it
/// is read. Only arrays by gene with unsorted cell indices are copied, since they cannot be
/// searched.
template <class Offset, class Position, class Value>
class CountsView {
public:
    CountsView(GeneIndex genes, std::vector<std::string> cells,
               Compressed<Offset, Position, Value> arrays)
        : genes_(std::move(genes)),
          cells_(std::move(cells)),
          arrays_(arrays),
          is_canonical_(arrays.check(genes_, cells_)) {
        if (is_canonical_ || arrays.by == CompressedBy::cell) return;
        for (Index g = 0; g < genes_.size(); ++g) {
            if (std::is_sorted(at(arrays.offsets[g]), at(arrays.offsets[g + 1]))) continue;
            SparseCells by_gene{.gene_count = std::ssize(cells_)};
            copy_runs({0, genes_.size()}, by_gene);
            copy_ = transpose(by_gene);
            break;
        }
    }

    [[nodiscard]] const GeneIndex& genes() const { return genes_; }
    [[nodiscard]] const std::vector<std::string>& cells() const { return cells_; }

    void read(Range cells, SparseCells& chunk) const {
        chunk.reset(genes_.size());
        if (copy_) return chunk.append(*copy_, cells);
        if (arrays_.by == CompressedBy::cell) return copy_runs(cells, chunk);
        SparseCells by_gene{.gene_count = cells.size};
        const auto before = [](Position position, Index cell) {
            return std::cmp_less(position, cell);
        };
        for (Index g = 0; g < genes_.size(); ++g) {
            const Position* const end = at(arrays_.offsets[g + 1]);
            for (const Position* cell =
                     std::lower_bound(at(arrays_.offsets[g]), end, cells.first, before);
                 cell != end && before(*cell, cells.end()); ++cell)
                by_gene.push(static_cast<Index>(*cell) - cells.first,
                             static_cast<float>(arrays_.values[cell - at(0)]));
            by_gene.finish_cell();
        }
        if (!is_canonical_) sort_and_sum(by_gene);
        chunk = transpose(by_gene);
    }

private:
    [[nodiscard]] const Position* at(Offset offset) const {
        return arrays_.positions.data() + offset;
    }

    void copy_runs(Range runs, SparseCells& to) const {
        const auto first = arrays_.offsets[runs.first];
        const auto size = static_cast<std::size_t>(arrays_.offsets[runs.end()] - first);
        to.genes.resize(size);
        to.values.resize(size);
        std::transform(at(first), at(first) + size, to.genes.begin(),
                       [](Position position) { return static_cast<std::int32_t>(position); });
        std::ranges::transform(arrays_.values.subspan(first, size), to.values.begin(),
                               [](Value value) { return static_cast<float>(value); });
        for (Index run = runs.first; run < runs.end(); ++run)
            to.offsets.push_back(static_cast<std::int64_t>(arrays_.offsets[run + 1] - first));
        if (!is_canonical_) sort_and_sum(to);
    }

    GeneIndex genes_;
    std::vector<std::string> cells_;
    Compressed<Offset, Position, Value> arrays_;
    bool is_canonical_;
    std::optional<SparseCells> copy_;
};

}  // namespace scena::inline SCENA_ABI
