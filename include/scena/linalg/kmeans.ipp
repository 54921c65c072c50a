#include <cstring>

#include "scena/core/cache_lines.hpp"
#include "scena/linalg/kmeans.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

template <class Real>
class KmeansRun {
public:
    KmeansRun(const Dense<Real>& points, Index count, Random random)
        : points_(points),
          clusters_(points.cols(), 0),
          centres_(Dense<Real>::Zero(pad_to_cache_lines(count), points.rows())),
          sizes_(Column<Real>::Zero(count)),
          join_cost_(count),
          distances_(centres_.rows()) {
        seed(random);
        for (Index i = 0; i < points.cols(); ++i) update_centre(clusters_[i], i, 1);
    }

    /// Makes one pass over the points. Returns true if any point moved.
    bool pass() {
        bool moved = false;
        dispatch([&](auto vectors) { moved = pass(vectors); });
        return moved;
    }

    [[nodiscard]] KmeansResult result() const {
        KmeansResult result{clusters_, centres_.topRows(sizes_.size()).transpose(), 0};
        for (Index i = 0; i < points_.cols(); ++i) {
            result.sum_of_squares +=
                (points_.col(i) - result.centres.col(clusters_[i])).squaredNorm();
        }
        return result;
    }

private:
    template <class Vectors>
    bool pass(Vectors vectors) {
        bool moved = false;
        for (Index i = 0; i < points_.cols(); ++i) {
            const Index from = clusters_[i];
            if (sizes_[from] == 1) continue;
            compute_distances(vectors, i);
            const float saving = distances_[from] * sizes_[from] / (sizes_[from] - 1);
            distances_[from] = std::numeric_limits<float>::max();
            const auto costs = distances_.head(sizes_.size()).cwiseProduct(join_cost_);
            if (!(costs.minCoeff() < 0.99999F * saving)) continue;
            costs.minCoeff(&clusters_[i]);
            update_centre(from, i, -1);
            update_centre(clusters_[i], i, 1);
            moved = true;
        }
        return moved;
    }

    /// Chooses distinct points as k-means++ seeds, even if they coincide. A seed's distance is set
    /// to -1.
    void seed(Random& random) {
        Column<Real> nearest =
            Column<Real>::Constant(points_.cols(), std::numeric_limits<float>::max());
        Index next = random.below(points_.cols());
        for (Index cluster = 0; cluster < sizes_.size(); ++cluster) {
            clusters_[next] = cluster;
            nearest[next] = -1;
            double total = 0;
            for (Index i = 0; i < points_.cols(); ++i) {
                const float distance = (points_.col(i) - points_.col(next)).squaredNorm();
                clusters_[i] = distance < nearest[i] ? cluster : clusters_[i];
                nearest[i] = std::min(nearest[i], distance);
                total += std::max(nearest[i], 0.0F);
            }
            double left = total * random.uniform();
            for (Index i = 0; i < points_.cols() && left >= 0; ++i) {
                if (nearest[i] < 0) continue;
                next = i;
                left -= nearest[i];
            }
        }
    }

    /// Computes the squared distances from `point` to all centres. Four accumulators hide the
    /// latency of addition.
    template <class Vectors>
    void compute_distances(Vectors /*vectors*/, Index point) {
        const float* const coordinates = points_.col(point).data();
        const Index dimensions = points_.rows();
        for (Index first = 0; first < sizes_.size(); first += Vectors::floats) {
            RegisterBlock<Vectors, Vectors::floats> sums[4];
            Index d = 0;
            for (; d + 4 <= dimensions; d += 4) {
#pragma GCC unroll 4
                for (Index k = 0; k < 4; ++k)
                    sums[k].add_squared_differences(coordinates[d + k], &centres_(first, d + k));
            }
            for (; d < dimensions; ++d)
                sums[0].add_squared_differences(coordinates[d], &centres_(first, d));
            const auto sum = (sums[0].registers[0] + sums[1].registers[0]) +
                             (sums[2].registers[0] + sums[3].registers[0]);
            std::memcpy(&distances_[first], &sum, sizeof sum);
        }
    }

    /// Adds a point to a cluster (`sign` 1) or takes it out (-1).
    void update_centre(Index cluster, Index point, float sign) {
        const float size = sizes_[cluster] += sign;
        centres_.row(cluster) +=
            (points_.col(point).transpose() - centres_.row(cluster)) * (sign / size);
        join_cost_[cluster] = size / (size + 1);
    }

    const Dense<Real>& points_;
    Indices clusters_;
    /// Clusters x dimensions, so that one register holds a coordinate of many centres.
    Dense<Real> centres_;
    Column<Real> sizes_;
    Column<Real> join_cost_;
    Column<Real> distances_;
};

}  // namespace detail

SCENA_DEFINED KmeansResult kmeans(const Matrix& points, Index clusters,
                                  const KmeansOptions& options, const Context& context) {
    require_clusters(clusters, points.cols());
    KmeansResult best;
    Index best_start = 0;
    std::mutex mutex;
    const Random random(context.seed, "k-means", clusters);
    parallel_for(context, std::max<Index>(options.starts, 1), [&](Index start, int) {
        detail::KmeansRun run(points, clusters, random.fork(start));
        for (int pass = 0; pass < options.max_passes && run.pass(); ++pass) {
            context.throw_if_cancelled();
        }
        KmeansResult found = run.result();
        const std::scoped_lock lock(mutex);
        if (std::tie(found.sum_of_squares, start) < std::tie(best.sum_of_squares, best_start)) {
            best = std::move(found);
            best_start = start;
        }
    });
    return best;
}

}  // namespace scena::inline SCENA_ABI
