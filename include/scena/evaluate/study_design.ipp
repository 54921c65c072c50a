#include "scena/evaluate/study_design.hpp"
#include "scena/linalg/vectors.hpp"

namespace scena::inline SCENA_ABI {

SCENA_DEFINED double rate_for_zeros(const SparseCells& counts, double zeros, double shape) {
    Vector lost(counts.nonzeros());
    const double size = bytes_of<char>(counts.gene_count, counts.cell_count());
    double low = shape;
    double high = 1e9;
    while (high > 1.0001 * low) {
        const double rate = std::sqrt(low * high);
        for (Index k = 0; k < lost.size(); ++k)
            lost[k] = counts.values[k] / static_cast<float>(rate);
        take_log1p(lost.data(), lost.size());
        lost *= static_cast<float>(-shape);
        take_exp(lost.data(), lost.size());
        const double left = sum_of(lost.size(), [&](Index k) { return 1.0 - lost[k]; });
        (1 - left / size < zeros ? low : high) = rate;
    }
    return low;
}

}  // namespace scena::inline SCENA_ABI
