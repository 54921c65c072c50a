#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "scena/analysis/anova.hpp"
#include "scena/analysis/cluster_cells.hpp"
#include "scena/analysis/gene_network.hpp"
#include "scena/analysis/rand_index.hpp"
#include "scena/estimators/blind.hpp"
#include "scena/evaluate/study_design.hpp"
#include "scena/linalg/metrics.hpp"
#include "scena/projections/nearest.hpp"

namespace scena::inline SCENA_ABI {
namespace detail {

/// Scores estimates against the reference, and adds each score to the mean over the repeats.
SCENA_DECLARED class Evaluator {
public:
    /// Fills in `study.truth` and the sizes of the curves. `study.labels` must be set.
    Evaluator(Sample& reference, Study& study, const StudyOptions& options)
        : study_(study),
          context_(reference.context()),
          truth_{reference.genes(), to_full_matrix(Blind::fit(reference).front(), reference)},
          types_(std::ssize(members_by_label(number_by_size(study.labels)))) {
        const LogExpression expression(reference);
        network_genes_ = select_variable_genes(expression, options.network_genes, study.labels);
        const Index size = std::ssize(network_genes_);
        study.edge_counts = options.edge_counts;
        std::erase_if(study.edge_counts,
                      [&](Index edges) { return 4 * edges > size * (size - 1); });
        if (types_ > 0) study.variance_shares = options.variance_shares;
        study.truth.name = "reference";
        add(truth_, expression, all_indices(reference.cell_count()), 1, study.truth);
    }

    /// `cells` are the reference's cells that remain in `expression`; `share` is 1 / repeats.
    void add(const GeneMatrix& estimate, const LogExpression& expression, const Indices& cells,
             double share, MethodScores& scores) const {
        add_errors(mean_squared_error(estimate.values, truth_.values),
                   correlation_matrix_distance(estimate.values, truth_.values), share, scores);
        add_clustering(estimate.values, expression, cells, share, scores);
        add_networks(select_genes(estimate, network_genes_), share, scores);
    }

    /// Computes the errors of many `estimates` in one pass over the tiles, without materialising
    /// any.
    void add_single_estimates(const Estimates& estimates, Sample& sample, double share,
                              std::vector<MethodScores>& scores) const {
        if (estimates.empty()) return;
        const Index count = std::ssize(estimates);
        // Sums over both triangles: row 0 holds the squared errors, and row 1 the squared
        // estimates.
        std::vector<MatrixD> sums(thread_count(context_), MatrixD::Zero(2, count));
        const Index genes = sample.gene_count();
        for_each_tile(estimates, sample, bytes_of(genes, genes), "single estimates",
                      [&](Tile tile, int worker) {
                          const auto truth =
                              truth_.values.block(tile.rows.first, tile.columns.first,
                                                  tile.rows.size, tile.columns.size);
                          const double copies = tile.rows == tile.columns ? 1 : 2;
                          Matrix values(tile.rows.size, tile.columns.size);
                          for (Index m = 0; m < count; ++m) {
                              estimates[m].fill(tile, values);
                              if (tile.rows == tile.columns) {
                                  values = Matrix(values.selfadjointView<Eigen::Upper>());
                                  values.diagonal().setOnes();
                              }
                              sums[worker](0, m) += copies * (values - truth).squaredNorm();
                              sums[worker](1, m) += copies * values.squaredNorm();
                          }
                      });
        for (std::size_t worker = 1; worker < sums.size(); ++worker) sums[0] += sums[worker];
        const double truth_squares = truth_.values.cast<double>().squaredNorm();
        scores.resize(count);
        for (Index m = 0; m < count; ++m) {
            const double errors = sums[0](0, m);
            const double squares = sums[0](1, m);
            scores[m].name = estimates[m].name;
            add_errors(
                errors / static_cast<double>(genes * (genes - 1)),
                1 - (squares + truth_squares - errors) / (2 * std::sqrt(squares * truth_squares)),
                share, scores[m]);
        }
    }

private:
    static void add_errors(double mse, double cmd, double share, MethodScores& scores) {
        scores.mse += share * mse;
        scores.cmd += share * cmd;
        scores.lowest_mse = std::min(scores.lowest_mse, mse);
        scores.highest_mse = std::max(scores.highest_mse, mse);
    }

    void add_clustering(const Matrix& estimate, const LogExpression& expression,
                        const Indices& cells, double share, MethodScores& scores) const {
        const auto& shares = study_.variance_shares;
        if (scores.scores.size() == 0) {
            scores.scores.setConstant(std::ssize(study_.reference.cells), 2, NAN);
            scores.scores(cells, Eigen::indexing::all) =
                principal_components(expression, estimate, {.components = 2}).scores;
            scores.ari.setZero(std::ssize(shares));
        }
        if (types_ == 0) return;
        const Indices labels = gather(study_.labels, cells);
        scores.default_ari +=
            share *
            adjusted_rand_index(cluster_cells(expression, estimate, types_).clusters, labels);
        if (shares.empty()) return;
        const ClusterOptions paper =
            paper_clustering(*std::max_element(shares.begin(), shares.end()));
        const PrincipalComponents components =
            principal_components(expression, estimate, paper.pca);
        for (Index s = 0; s < scores.ari.size(); ++s) {
            const auto used = components.scores.leftCols(components.components_for(shares[s]));
            scores.ari[s] +=
                share * adjusted_rand_index(cluster_scores(used, types_, paper, context_), labels);
        }
    }

    void add_networks(GeneMatrix estimate, double share, MethodScores& scores) const {
        NearestCorrelation{}.project(estimate.values, context_);
        const bool first = scores.networks.empty();
        if (first) scores.f1.setZero(std::ssize(study_.edge_counts));
        for (Index k = 0; k < scores.f1.size(); ++k) {
            const Network found = Glasso{EdgeCount{study_.edge_counts[k]}}
                                      .fit(estimate, context_)
                                      .network(estimate.genes);
            if (first) scores.networks.push_back(found);
            scores.f1[k] += share * edge_f1(found, study_.truth.networks[k]);
        }
    }

    const Study& study_;
    Context context_;
    GeneMatrix truth_;
    Index types_;
    Indices network_genes_;
};

}  // namespace detail
}  // namespace scena::inline SCENA_ABI
