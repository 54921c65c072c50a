#include "scena/analysis/pca.hpp"

namespace scena::inline SCENA_ABI {

SCENA_DEFINED PrincipalComponents principal_components(const LogExpression& expression,
                                                       const Matrix& correlation,
                                                       const PcaOptions& options) {
    const Context& context = expression.context();
    require_symmetric(correlation, "the correlation matrix");
    expression.require_genes(correlation.rows());
    if (options.components < 1) throw InputError("PCA needs at least one component");
    const Indices genes =
        largest_positions(expression.variance(),
                          options.variable_genes > 0 ? options.variable_genes : correlation.rows());
    const Index size = std::ssize(genes);
    require_memory(context,
                   bytes_of(correlation.rows(), correlation.rows()) +
                       (options.variance_share ? 5 : 1) * bytes_of(size, size),
                   concat("PCA of ", size, " genes"), "use fewer genes");
    const Matrix used = correlation(genes, genes);
    // Ward's tree can turn on a rounding error, so the solver starts alike whatever the seed.
    Context fixed = context;
    fixed.seed = 0;
    const auto spectrum =
        partial_eigen(used, options.variance_share ? size : options.components, {}, fixed);
    // An estimate that is not semidefinite has more variance than its trace.
    const float total = options.variance_share ? spectrum.values.cwiseMax(0).sum() : used.trace();
    PrincipalComponents result{{}, spectrum.values.cwiseMax(0) / total, {}};
    if (options.variance_share)
        result.shares.conservativeResize(result.components_for(*options.variance_share));
    result.loadings.setZero(correlation.rows(), result.shares.size());
    result.loadings(genes, Eigen::indexing::all) = spectrum.vectors.leftCols(result.shares.size());
    result.scores = expression.scores(result.loadings, options.standardize_genes);
    return result;
}

}  // namespace scena::inline SCENA_ABI
