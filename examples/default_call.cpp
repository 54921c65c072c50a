// The default estimate, and the pairs of genes that are dependent.
// Give a file of counts, or nothing for simulated ones.

#include <iostream>
#include <scena/scena.hpp>

int main(int argc, char** argv) {
    const scena::Counts counts =
        argc > 1 ? scena::read_counts(argv[1])
                 : scena::collect(scena::Simulation({.genes = 200, .density = 0.5}));
    const scena::Fit fit = scena::correlate(counts);
    std::cout << "error on held-out cells: " << fit.stack.held_out->stack
              << ", Pearson's: " << fit.stack.held_out->pearson << '\n';

    const scena::GeneIndex& genes = fit.correlation.genes;
    for (const auto& edge :
         scena::find_edges(scena::prepare_sample(counts), fit.correlation, {.max_edges = 5})
             .edges) {
        std::cout << genes[edge.a] << ' ' << genes[edge.b] << ": r = " << edge.correlation
                  << ", FDR = " << edge.fdr << '\n';
    }
}
