// A stack in the manner of the SCENA paper, assembled from policies, and a network from it.

#include <iostream>
#include <scena/scena.hpp>

int main() {
    const scena::Simulation simulation({.genes = 150, .cells = 300, .density = 0.9});
    // With real data: scena::Kegg{scena::read_gene_sets("kegg.gmt")}, and so on.
    const scena::Ensemble priors{scena::Kegg{simulation.modules()}};
    const scena::Pipeline pipeline{
        scena::Ensemble{scena::Blind{}, scena::Imputed{scena::Wedge{{.rank = 8}}}, priors,
                        scena::Skeptical{scena::SignalToNoise{}, priors}},
        scena::Ridge{{.folds = 10}}, scena::NearestCorrelation{}};

    const scena::Fit fit = pipeline.run(simulation, {.seed = 1});
    for (std::size_t m = 0; m < fit.stack.names.size(); ++m) {
        std::cout << fit.stack.names[m] << ": " << fit.stack.weights[m] << '\n';
    }
    std::cout << scena::Glasso{scena::EdgeCount{200}}.fit(fit.correlation).edges
              << " direct links\n";
}
