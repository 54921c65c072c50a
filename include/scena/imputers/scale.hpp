#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "scena/data/cell_source.hpp"
#include "scena/data/counts.hpp"
#include "scena/linalg/vectors.hpp"

namespace scena::inline SCENA_ABI {

/// The units of an imputer's input or output.
struct Scale {
    /// Each cell is scaled to this sum; 0 leaves the counts as they are.
    double total = 0;
    /// If true, ln(1 + value) is taken after scaling.
    bool log = true;

    [[nodiscard]] std::string describe() const {
        const std::string value = total > 0 ? concat("counts per ", std::llround(total)) : "counts";
        return log ? "ln(1 + " + value + ")" : value;
    }
};

/// Converts `counts` to `scale` in place. If `depth` is empty, each cell's sum is its depth.
inline void rescale(SparseCells& counts, Scale scale, const std::vector<double>& depth = {}) {
    for (Index c = 0; c < counts.cell_count(); ++c) {
        float* const values = counts.values.data() + counts.offsets[c];
        const Index size = counts.cell(c).size();
        if (scale.total > 0 && size > 0) {
            const double sum =
                depth.empty() ? sum_of(size, [&](Index k) { return values[k]; }) : depth[c];
            const auto factor = static_cast<float>(scale.total / sum);
            for (Index k = 0; k < size; ++k) values[k] *= factor;
        }
        for (Index k = 0; scale.log && k < size; ++k) values[k] = std::log1p(values[k]);
    }
}

/// Returns `counts` on `scale`, as a dense genes x cells matrix.
[[nodiscard]] inline Matrix dense_on_scale(const Counts& counts, Scale scale) {
    SparseCells values = counts.matrix();
    rescale(values, scale, counts.full_depth());
    return to_dense(values);
}

/// Another source's counts on a scale, converted as they are read. A `CellSource`.
struct Rescaled {
    Cells source;
    Scale scale;

    [[nodiscard]] const GeneIndex& genes() const { return source.genes(); }
    [[nodiscard]] const std::vector<std::string>& cells() const { return source.cells(); }

    void read(Range range, SparseCells& chunk) const {
        source.read(range, chunk);
        rescale(chunk, scale);
    }
};

}  // namespace scena::inline SCENA_ABI
