#include <iomanip>

#include "benchmark.hpp"
#include "scena/analysis/gene_network.hpp"
#include "scena/analysis/ward.hpp"
#include "scena/io/read_matrix.hpp"
#include "scena/projections/nearest.hpp"

namespace scena::benchmark {

namespace {

void report_precisely(const std::string& name, double value) {
    report(name, concat(std::setprecision(8), value));
}

const Registration nearest_job("nearest", [](const Arguments& arguments) {
    Matrix matrix = read_npy(arguments.text(0));
    const auto outcome =
        timed([&] { return NearestCorrelation{}.project(matrix, arguments.context); });
    report_precisely("distance", outcome.distance);
    report("eigendecompositions", outcome.iterations);
});

const Registration glasso_job("glasso", [](const Arguments& arguments) {
    const Matrix correlation = read_npy(arguments.text(0));
    const Glasso glasso{FixedPenalty{arguments.number(1)}};
    GlassoFit fit;
    for (Index repeat = 0; repeat < arguments.count(2); ++repeat) {
        fit = timed([&] { return glasso.fit(correlation, arguments.context); });
    }
    fit.precision.diagonal().setZero();
    report_precisely("objective", fit.penalty * fit.precision.cast<double>().cwiseAbs().sum() -
                                      fit.log_likelihood);
    report("edges", fit.edges);
});

const Registration ebic_job("ebic", [](const Arguments& arguments) {
    const Matrix correlation = read_npy(arguments.text(0));
    report("edges", timed([&] {
                        return Glasso{Ebic{arguments.count(1)}}.fit(correlation, arguments.context);
                    }).edges);
});

const Registration betweenness_job("betweenness", [](const Arguments& arguments) {
    const GeneMatrix correlation = read_gene_matrix(arguments.text(0));
    const Network graph =
        Glasso{FixedPenalty{arguments.number(1)}}.fit(correlation).network(correlation.genes);
    report_precisely("modularity", timed([&] {
                                       return EdgeBetweenness::find(graph, arguments.context);
                                   }).modularity);
    report("edges", graph.edges.size());
});

const Registration ward_job("ward", [](const Arguments& arguments) {
    const Matrix points = read_npy(arguments.text(0)).transpose();
    report("height", timed([&] { return ward(points, Distance::euclidean, arguments.context); })
                         .merges.back()
                         .height);
});

}  // namespace

}  // namespace scena::benchmark
