#include "scena/io/counts/regrouped_cells.hpp"

#include <doctest/doctest.h>

#include <atomic>

#include "scena/core/statistics.hpp"
#include "scena/simulate/simulation.hpp"

using namespace scena;

namespace {

struct CountedReads {
    const Counts* counts;
    std::atomic<Index>* cells_read;

    [[nodiscard]] const GeneIndex& genes() const { return counts->genes(); }
    [[nodiscard]] const std::vector<std::string>& cells() const { return counts->cells(); }
    void read(Range cells, SparseCells& chunk) const {
        *cells_read += cells.size;
        counts->read(cells, chunk);
    }
};

}  // namespace

TEST_CASE("any number of interleaved groups read their source once, in memory or through a file") {
    const Counts counts = collect(Simulation({.genes = 50, .cells = 1500, .density = 0.1}));
    for (const std::size_t memory : {std::size_t{0}, std::size_t{1000}}) {
        std::atomic<Index> cells_read = 0;
        const RegroupedCells regrouped(CountedReads{&counts, &cells_read},
                                       counts.matrix().nonzeros(), {.memory = memory});
        for (Index group = 0; group < 7; ++group) {
            const Indices members = indices_where(1500, [&](Index c) { return c % 7 == group; });
            const Counts found = collect(regrouped.group(members));
            CHECK(found.cells() == gather(counts.cells(), members));
            CHECK(to_dense(found.matrix()) ==
                  to_dense(counts.matrix())(Eigen::indexing::all, members));
        }
        CHECK(cells_read == 1500);
    }
}
