#include "scena/linalg/partial_eigen.hpp"
#include "scena/linalg/vectors.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

[[nodiscard]] inline PartialSpectrum select_leading(const Vector& values, const Matrix& vectors,
                                                    Index count) {
    PartialSpectrum result{tabulate(count, [&](Index k) { return values[k]; }),
                           vectors.leftCols(count)};
    for (Index k = 0; k < count; ++k) {
        float* const first = &result.vectors(0, k);
        const auto [lowest, highest] = std::minmax_element(first, first + vectors.rows());
        if (*highest >= -*lowest) continue;
        for (Index i = 0; i < vectors.rows(); ++i) first[i] = -first[i];
    }
    return result;
}

/// An orthonormal basis V, with A V and Vᵀ A V.
struct KrylovBasis {
    Matrix vectors;
    Matrix images;
    Matrix projected;
    Index size = 0;

    KrylovBasis(Index rows, Index capacity)
        : vectors(rows, capacity), images(rows, capacity), projected(capacity, capacity) {}

    /// Adds the new directions of `block` to the basis. Returns false if there are none.
    bool extend(Matrix block, const BlockOperator& apply, const Context& context) {
        for (int pass = 0; pass < 2; ++pass) {
            if (size > 0) {
                const auto known = vectors.leftCols(size);
                multiply_into(block, known, product(known.transpose(), block, context), context,
                              {-1, 1});
            }
            block = orthonormal_basis(block, context);
        }
        const Index added = block.cols();
        if (added == 0) return false;
        vectors.middleCols(size, added) = block;
        images.middleCols(size, added) = apply(block);
        multiply_into(projected.block(size, 0, added, size + added),
                      images.middleCols(size, added).transpose(), vectors.leftCols(size + added),
                      context);
        size += added;
        return true;
    }

    void restart(const Spectrum<float>& ritz, Index kept, const Context& context) {
        for (Matrix* side : {&vectors, &images}) {
            side->leftCols(kept) =
                product(side->leftCols(size), ritz.vectors.leftCols(kept), context);
        }
        for (Index j = 0; j < kept; ++j) {
            for (Index i = 0; i < kept; ++i) projected(i, j) = i == j ? ritz.values[j] : 0;
        }
        size = kept;
    }
};

}  // namespace detail

SCENA_DEFINED Matrix orthonormal_basis(const Matrix& columns, const Context& context) {
    const VectorD scales = tabulate<double>(columns.cols(), [&](Index k) {
        const double squares =
            sum_of(columns.rows(), [&](Index i) { return squared<double>(columns(i, k)); });
        return squares > 0 ? 1 / std::sqrt(squares) : 1;
    });
    const MatrixD exact = tabulate<double>(columns.rows(), columns.cols(), [&](Index i, Index k) {
        return columns(i, k) * scales[k];
    });
    const auto spectrum = symmetric_eigen(gram(exact.transpose(), context), context);
    const MatrixD rotation = tabulate<double>(
        exact.cols(), count_above(spectrum.values, 1e-10),
        [&](Index i, Index k) { return spectrum.vectors(i, k) / std::sqrt(spectrum.values[k]); });
    return to_float(product(exact, rotation, context));
}

SCENA_DEFINED PartialSpectrum partial_eigen(const BlockOperator& apply, Index size, Index count,
                                            const PartialOptions& options, const Context& context) {
    count = std::min(count, size);
    const Index max_width = count + options.oversampling;
    if (size <= 4 * max_width) {
        const auto full = symmetric_eigen(apply(Matrix::Identity(size, size)), context);
        return detail::select_leading(full.values, full.vectors, count);
    }
    const bool follows = options.follows_floor && options.start.cols() > 0;
    Index width = follows ? std::min(options.start.cols(), max_width) : max_width;
    Matrix block = normal_matrix(size, width, Random(context.seed, "partial eigen"));
    const Index given = std::min(width, options.start.cols());
    if (given > 0) {
        const Matrix start = orthonormal_basis(options.start.leftCols(given), context);
        block.leftCols(start.cols()) = start;
    }
    detail::KrylovBasis basis(size, 4 * max_width);
    PartialSpectrum result;
    for (int iteration = 1; basis.extend(std::move(block), apply, context); ++iteration) {
        context.throw_if_cancelled();
        const auto ritz =
            symmetric_eigen(Matrix(basis.projected.topLeftCorner(basis.size, basis.size)), context);
        // Ritz values approach the eigenvalues from below, so the first iterations undercount those
        // above `floor`.
        const Index above = count_above(ritz.values, options.floor);
        if (follows)
            width = std::min(std::max(above + 2 * options.oversampling, iteration > 3 ? 1 : width),
                             max_width);
        const Index requested = follows ? std::min(count, above + options.oversampling) : count;
        const auto rotation = ritz.vectors.leftCols(std::min(width, basis.size));
        const Matrix vectors = product(basis.vectors.leftCols(basis.size), rotation, context);
        Matrix residuals = product(basis.images.leftCols(basis.size), rotation, context);
        const double rounding = 2e-6 * std::max(ritz.values[0], -ritz.values[basis.size - 1]);
        const Indices unconverged = indices_where(vectors.cols(), [&](Index k) {
            float* const residual = &residuals(0, k);
            add_scaled(residual, -ritz.values[k], &vectors(0, k), size);
            const double error = std::sqrt(inner_product(residual, residual, size));
            const double value = ritz.values[k];
            if (iteration > 2 && error < 0.1 * value && value + error < options.floor) return false;
            return error > options.tolerance * std::abs(value) + rounding;
        });
        result = detail::select_leading(ritz.values, vectors, std::min(count, vectors.cols()));
        result.iterations = iteration;
        result.converged = unconverged.empty() || unconverged.front() >= requested;
        if (result.converged || iteration >= options.max_iterations) break;
        if (basis.size + std::ssize(unconverged) > 4 * width)
            basis.restart(ritz, std::min(2 * width, basis.size), context);
        block = tabulate(size, std::ssize(unconverged),
                         [&](Index i, Index k) { return residuals(i, unconverged[k]); });
    }
    return result;
}

SCENA_DEFINED PartialSpectrum partial_eigen(const MatrixView& matrix, Index count,
                                            const PartialOptions& options, const Context& context) {
    // The full decomposition costs about as much as iterating for a tenth of the spectrum.
    if (matrix.rows() <= 10 * (count + options.oversampling)) {
        const auto full = symmetric_eigen(Matrix(matrix), context);
        return detail::select_leading(full.values, full.vectors, std::min(count, matrix.rows()));
    }
    return partial_eigen([&](const Matrix& block) { return product(matrix, block, context); },
                         matrix.rows(), count, options, context);
}

}  // namespace scena::inline SCENA_ABI
