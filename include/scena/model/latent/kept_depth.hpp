#pragma once

#include <algorithm>
#include <cmath>

#include "scena/model/latent/posterior_genes.hpp"

namespace scena::inline SCENA_ABI {
namespace detail {

/// With `Normalize::none` the target is ln(1 + K D λ), where D is the cell's RNA content. The model
/// is fitted free of depth all the same, and ln D is then put back as one more factor.
struct KeptDepth {
    /// Algorithm 2's capture efficiency, Gamma(10), adds this variance to log depth.
    static constexpr double capture_variance = 0.105;

    /// One column: the design's terms that give log depth, without its mean and covariates, at
    /// length 1.
    MatrixD direction;
    /// The correlation of log depth with ln D.
    double sqrt_reliability = 0;
    /// Each gene's loading on ln D, in standard deviations of its depth-free target.
    VectorD loadings;

    KeptDepth(const PosteriorGenes& genes, const Sample& sample) {
        const Context& context = sample.context();
        const Design& design = *genes.log_feature.design;
        const auto terms = [&](Index j, Index) {
            return j < design.knots().count ? design.knots()[j] : 0;
        };
        Feature log_depth{{},
                          genes.log_feature.design,
                          tabulate<double>(design.size(), 1, terms),
                          MatrixD::Zero(design.size(), 1)};
        log_depth.regress_out(design.covariate_basis(), context);
        const double squares = std::max(product(log_depth.baseline.transpose(),
                                                log_depth.design_products(context), context)(0, 0),
                                        1e-12);
        direction = tabulate<double>(design.size(), 1, [&](Index j, Index) {
            return log_depth.baseline(j, 0) / std::sqrt(squares);
        });
        const double variance = squares / static_cast<double>(sample.cell_count());
        const double spread = std::sqrt(std::max(variance - capture_variance, 0.0));
        sqrt_reliability = std::max(spread / std::sqrt(variance), 1e-3);
        loadings = tabulate<double>(genes.size(), [&](Index g) {
            return genes[g].informative() ? genes[g].depth_slope * spread : 0;
        });
    }

    /// 1 / sd of a gene's target with depth, from its depth-free correlation with ln D.
    [[nodiscard]] double rescaling(Index g, double correlation) const {
        return 1 / std::sqrt(1 + squared(loadings[g]) +
                             2 * loadings[g] * std::clamp(correlation, -0.9, 1.0));
    }
};

}  // namespace detail
}  // namespace scena::inline SCENA_ABI
