#include "scena/linalg/nnls.hpp"

namespace scena::inline SCENA_ABI {

SCENA_DEFINED VectorD nonnegative_least_squares(const MatrixD& a, const VectorD& b, VectorD start,
                                                const VectorD& ceiling) {
    constexpr int max_sweeps = 10000;
    for (int sweep = 0; sweep < max_sweeps; ++sweep) {
        double moved = 0;
        for (Index j = 0; j < b.size(); ++j) {
            if (a(j, j) <= 0) continue;
            const double next = std::clamp(
                start[j] + (b[j] - sum_of(b.size(), [&](Index i) { return a(i, j) * start[i]; })) /
                               a(j, j),
                0.0, ceiling[j]);
            moved = std::max(moved, std::abs(next - start[j]));
            start[j] = next;
        }
        if (moved < 1e-12) break;
    }
    return start;
}

}  // namespace scena::inline SCENA_ABI
