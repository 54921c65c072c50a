#include "scena/analysis/graph.hpp"
#include "scena/analysis/markers.hpp"

namespace scena::inline SCENA_ABI {

SCENA_DEFINED std::vector<Marker> find_markers(const Sample& sample, const Indices& clusters,
                                               Index max_count) {
    const auto members = members_by_label(clusters);
    const Index count = std::ssize(members);
    const Feature logs = sample.log_values();
    const auto add = [&](const SparseCells& chunk, Range cells, MatrixD& sums) {
        const Entries values = logs.sparse_term(chunk, cells);
        for (Index c = 0; c < cells.size; ++c) {
            for (auto k = chunk.offsets[c]; k < chunk.offsets[c + 1]; ++k) {
                double* gene = &sums(3 * Index{chunk.genes[k]}, clusters[cells.first + c]);
                gene[0] += 1;
                gene[1] += values[k];
                gene[2] += squared<double>(values[k]);
            }
        }
    };
    const MatrixD sums = sum_over_cells(sample.cells(), sample.context(), "markers",
                                        3 * sample.gene_count(), count, add);
    const VectorD all = sums.rowwise().sum();
    std::vector<Marker> markers;
    for (Index k = 0; k < count && count > 1; ++k) {
        const auto size = static_cast<double>(members[k].size());
        const VectorD inside = sums.col(k) / size;
        const VectorD outside =
            (all - sums.col(k)) / (static_cast<double>(sample.cell_count()) - size);
        std::vector<Marker> own;
        for (Index g = 0; g < sample.gene_count(); ++g) {
            const auto variance = [&](const VectorD& means) {
                return means[3 * g + 2] - squared(means[3 * g + 1]);
            };
            const double effect =
                (inside[3 * g + 1] - outside[3 * g + 1]) /
                std::sqrt(std::max(variance(inside) + variance(outside), 0.0) / 2 + 1e-4);
            if (effect > 0)
                own.push_back({k, g, static_cast<float>(effect), static_cast<float>(inside[3 * g]),
                               static_cast<float>(outside[3 * g])});
        }
        sort_by_key(own, [](const Marker& marker) {
            return -marker.effect *
                   (0.25F + std::max(marker.detected_inside - marker.detected_outside, 0.0F));
        });
        markers.insert(markers.end(), own.begin(),
                       own.begin() + std::min(max_count, std::ssize(own)));
    }
    return markers;
}

}  // namespace scena::inline SCENA_ABI
