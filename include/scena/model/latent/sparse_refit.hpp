#pragma once

#include <algorithm>
#include <cmath>

#include "scena/model/latent/loadings.hpp"
#include "scena/model/latent/model_terms.hpp"
#include "scena/model/latent/sparse_factors.hpp"
#include "scena/model/latent/varimax.hpp"

/// Finds the dense factors that are modules of few genes, and fits them as such.

namespace scena::inline SCENA_ABI {

namespace detail {

/// Turns the factors so that each is concentrated on few genes, with positive loadings on those.
SCENA_DECLARED inline void rotate_factors(Matrix& projections, Loadings& loadings,
                                          ScoreSums& scores, const Context& context) {
    const Index rank = projections.cols();
    Matrix rotation = find_varimax_rotation(projections, context);
    const Matrix rotated = product(projections, rotation, context);
    for (Index k = 0; k < rank; ++k) {
        if (sum_of(rotated.rows(),
                   [&](Index g) { return rotated(g, k) * squared(rotated(g, k)); }) < 0)
            rotation.col(k) *= -1;
    }
    const Matrix squares =
        tabulate(rank, rank, [&](Index j, Index k) { return squared(rotation(j, k)); });
    for (Matrix* matrix : {&projections, &loadings.of_targets, &loadings.of_features,
                           &loadings.extrapolated, &loadings.predicted})
        *matrix = product(*matrix, rotation, context);
    loadings.variances = product(loadings.variances, squares, context);
    scores.design_projections =
        tabulate<double>(rank, scores.design_projections.cols(), [&](Index k, Index term) {
            return sum_of(
                rank, [&](Index j) { return rotation(j, k) * scores.design_projections(j, term); });
        });
}

/// Gives the sparse prior to each dense factor that few genes account for. Its members' loadings
/// are then neither shrunk towards those of other genes nor bounded, and its share of the depth,
/// `depth_offsets`, is taken out of every gene.
SCENA_DECLARED inline void refit_sparse_factors(const LatentModel& model, Loadings& loadings,

                                                const Matrix& depth_offsets,
                                                const Context& context) {
    const PosteriorGenes& genes = *model.genes;
    const Loadings dense = loadings;
    const SparseFactorSearch search(genes, model.observed, *model.null, dense.of_features,
                                    row_squares(dense.of_targets));
    loadings.inclusion = Matrix::Zero(genes.size(), dense.of_targets.cols());
    parallel_for(context, dense.of_targets.cols(), [&](Index k, int) {
        const auto members =
            search.refit_dense_factor(k, &model.projections(0, k), &dense.of_targets(0, k));
        const double strength =
            sum_of(std::ssize(members), [&](Index i) { return squared(members[i].feature_mean); });
        const double size = sum_of(std::ssize(members), [&](Index i) {
            return std::abs(members[i].mean) > 0.2 ? members[i].inclusion : 0;
        });
        const double negative =
            sum_of(std::ssize(members),
                   [&](Index i) { return squared(std::min(members[i].feature_mean, 0.0)); }) /
            (strength + 1e-20);
        // A contrast between cell types has members of both signs, or more than can be refitted.
        // The weight changes smoothly, so that rounding cannot make an entry jump.
        const auto ramp = [](double x) { return std::clamp(x, 0.0, 1.0); };
        const double weight =
            weigh_leaders(members) * ramp((0.15 - negative) / 0.05) * ramp((130 - size) / 20);
        if (weight == 0) return;
        for (const auto& member : members) {
            const Index g = member.gene;
            const auto inclusion = static_cast<float>(weight * member.inclusion);
            const auto mean = static_cast<float>(weight * member.mean);
            loadings.inclusion(g, k) =
                inclusion * static_cast<float>(std::clamp((member.deviate - 5) / 3, 0.0, 1.0));
            loadings.of_targets(g, k) = mean + (1 - inclusion) * dense.of_targets(g, k);
            loadings.of_features(g, k) = static_cast<float>(weight * member.feature_mean) +
                                         (1 - inclusion) * dense.of_features(g, k);
            loadings.extrapolated(g, k) *= 1 - inclusion;
            loadings.variances(g, k) =
                static_cast<float>(weight * (member.second_moment - squared(member.mean))) +
                (1 - inclusion) * dense.variances(g, k);
        }
        for (Index g = 0; g < genes.size(); ++g) {
            if (!genes[g].informative()) continue;
            const double shift =
                std::clamp(-weight * depth_offsets(g, k) / genes[g].attenuation, -0.3, 0.3);
            const double loading = std::clamp(loadings.of_targets(g, k), -1.0F, 1.0F);
            loadings.of_targets(g, k) =
                static_cast<float>((loadings.of_targets(g, k) + shift) /
                                   std::sqrt(1 + 2 * loading * shift + squared(shift)));
        }
    });
}

}  // namespace detail

}  // namespace scena::inline SCENA_ABI
