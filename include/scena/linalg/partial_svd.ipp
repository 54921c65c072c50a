#include "scena/linalg/partial_svd.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// Builds the SVD from the eigenvectors `spectrum` of the shorter side and their `image` on the
/// longer one.
[[nodiscard]] inline PartialSvd complete_svd(PartialSpectrum spectrum, Matrix image, bool wide) {
    Vector values(image.cols());
    for (Index k = 0; k < image.cols(); ++k) {
        const bool lost = spectrum.values[k] <= 2e-7F * spectrum.values[0];
        values[k] = lost ? 0 : std::sqrt(spectrum.values[k]);
        image.col(k) *= lost ? 0 : 1 / values[k];
    }
    if (!wide) spectrum.vectors.swap(image);
    return {std::move(spectrum.vectors), values, std::move(image), spectrum.converged};
}

}  // namespace detail

SCENA_DEFINED PartialSvd partial_svd(const LinearMap& map, Index count,
                                     const PartialOptions& options, const Context& context) {
    const bool wide = map.rows <= map.columns;
    const BlockOperator& lengthen = wide ? map.apply_transposed : map.apply;
    const BlockOperator& shorten = wide ? map.apply : map.apply_transposed;
    auto spectrum = partial_eigen([&](const Matrix& block) { return shorten(lengthen(block)); },
                                  std::min(map.rows, map.columns), count, options, context);
    Matrix image = lengthen(spectrum.vectors);
    return detail::complete_svd(std::move(spectrum), std::move(image), wide);
}

SCENA_DEFINED PartialSvd partial_svd(const MatrixView& matrix, Index count,
                                     const PartialOptions& options, const Context& context) {
    const LinearMap map{
        matrix.rows(), matrix.cols(),
        [&](const Matrix& block) { return product(matrix, block, context); },
        [&](const Matrix& block) { return product(matrix.transpose(), block, context); }};
    // Forming the Gram matrix costs as much as a few iterations on a block a 24th as wide.
    if (std::min(map.rows, map.columns) > 24 * (count + options.oversampling)) {
        return partial_svd(map, count, options, context);
    }
    const bool wide = map.rows <= map.columns;
    auto spectrum = partial_eigen(wide ? gram(matrix, context) : gram(matrix.transpose(), context),
                                  count, options, context);
    Matrix image = (wide ? map.apply_transposed : map.apply)(spectrum.vectors);
    return detail::complete_svd(std::move(spectrum), std::move(image), wide);
}

}  // namespace scena::inline SCENA_ABI
