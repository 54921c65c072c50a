#pragma once

#include <string>
#include <utility>
#include <vector>

#include "scena/core/random.hpp"
#include "scena/data/cell_source.hpp"

namespace scena::inline SCENA_ABI {

/// Another source whose non-zeros are resampled, reproducibly, each time that they are read.
/// `Draw(random)` returns, for one cell, the function from an old value to a new one.
template <class Draw>
class Redrawn {
public:
    Redrawn(Cells source, Draw draw, Random random)
        : source_(std::move(source)), draw_(std::move(draw)), random_(random) {}

    [[nodiscard]] const GeneIndex& genes() const { return source_.genes(); }
    [[nodiscard]] const std::vector<std::string>& cells() const { return source_.cells(); }

    void read(Range cells, SparseCells& chunk) const {
        source_.read(cells, chunk);
        std::int64_t kept = 0;
        std::int64_t k = 0;
        for (Index c = 0; c < cells.size; ++c) {
            auto redraw = draw_(random_.fork(cells.first + c));
            for (const auto end = chunk.offsets[c + 1]; k < end; ++k) {
                const float value = redraw(chunk.values[k]);
                chunk.genes[kept] = chunk.genes[k];
                chunk.values[kept] = value;
                kept += static_cast<std::int64_t>(value > 0);
            }
            chunk.offsets[c + 1] = kept;
        }
        chunk.genes.resize(kept);
        chunk.values.resize(kept);
    }

private:
    Cells source_;
    Draw draw_;
    Random random_;
};

}  // namespace scena::inline SCENA_ABI
