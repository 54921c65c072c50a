#include "scena/analysis/ward.hpp"
#include "scena/core/cache_lines.hpp"
#include "scena/core/statistics.hpp"
#include "scena/linalg/vectors.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// The clusters that are left fill the first slots; the last one moves into a slot that falls free.
/// A linkage gives the distances from one slot to all, and merges one slot into another.

inline constexpr Index ward_block = 4 * line_floats;

[[nodiscard]] inline Index ward_blocks(Index slots) {
    return (slots + ward_block - 1) / ward_block;
}

/// Squared Ward distances from the clusters' centres.
SCENA_DECLARED class CentreLinkage {
public:
    explicit CentreLinkage(const Matrix& points)
        : dimensions_(points.rows()),
          centres_(ward_block, ward_blocks(points.cols()) * dimensions_) {
        for (Index slot = 0; slot < points.cols(); ++slot) {
            for (Index d = 0; d < dimensions_; ++d) at(slot, d) = points(d, slot);
        }
    }

    /// Fills whole blocks, past the last of the `count` slots.
    void measure(Index from, Index count, const float* sizes, float* distances) {
        const Vector own = tabulate(dimensions_, [&](Index d) { return at(from, d); });
        dispatch([&, centres = (*centres_).data(), dimensions = dimensions_]<class V>(V) {
            for (Index first = 0; first < count; first += ward_block) {
                RegisterBlock<V, ward_block> squares;
                for (Index d = 0; d < dimensions; ++d)
                    squares.add_squared_differences(own[d],
                                                    centres + first * dimensions + d * ward_block);
                std::memcpy(distances + first, squares.registers, sizeof squares.registers);
            }
        });
        fill_vectorized(
            distances, ward_blocks(count) * ward_block, [=, size = sizes[from]](Index slot) {
                return 2 * (sizes[slot] * size) / (sizes[slot] + size) * distances[slot];
            });
    }

    void merge(Index into, Index from, Index count, const float* sizes) {
        const float share = sizes[from] / (sizes[into] + sizes[from]);
        for (Index d = 0; d < dimensions_; ++d) {
            at(into, d) += share * (at(from, d) - at(into, d));
            at(from, d) = at(count - 1, d);
        }
    }

    [[nodiscard]] static double height(float distance) { return std::sqrt(distance); }

private:
    float& at(Index slot, Index d) {
        return (*centres_)(slot % ward_block, slot / ward_block * dimensions_ + d);
    }

    Index dimensions_;
    /// A block of slots x dimensions after another.
    AlignedMatrix centres_;
};

/// The lower triangle of the distances, updated by Lance and Williams's formula.
SCENA_DECLARED class ManhattanLinkage {
public:
    ManhattanLinkage(const Matrix& points, const Context& context) {
        const Index count = points.cols();
        require_memory(context, bytes_of(count, count) / 2,
                       concat("Ward's method with Manhattan distances on ", count, " cells"),
                       "use Euclidean distances");
        distances_.resize(count * (count - 1) / 2);
        parallel_for(context, count, [&](Index a, int) {
            for (Index b = 0; b < a; ++b)
                distances_[position(a, b)] = (points.col(a) - points.col(b)).lpNorm<1>();
        });
    }

    void measure(Index from, Index count, const float* /*sizes*/, float* distances) const {
        for (Index other = 0; other < count; ++other) {
            if (other != from) distances[other] = distances_[position(from, other)];
        }
    }

    void merge(Index into, Index from, Index count, const float* sizes) {
        const double between = distances_[position(into, from)];
        for (Index other = 0; other < count; ++other) {
            if (other == into || other == from) continue;
            const double size = sizes[other];
            float& distance = distances_[position(into, other)];
            distance = static_cast<float>(
                ((size + sizes[into]) * distance +
                 (size + sizes[from]) * distances_[position(from, other)] - size * between) /
                (size + sizes[into] + sizes[from]));
        }
        for (Index other = 0; other < count - 1; ++other) {
            if (other != from)
                distances_[position(from, other)] = distances_[position(count - 1, other)];
        }
    }

    [[nodiscard]] static double height(float distance) { return distance; }

private:
    static Index position(Index a, Index b) {
        const Index row = std::max(a, b);
        return row * (row - 1) / 2 + std::min(a, b);
    }

    Vector distances_;
};

template <class Linkage>
[[nodiscard]] Dendrogram chain_neighbours(Linkage linkage, Index count, const Context& context) {
    Dendrogram tree;
    std::vector<float> sizes(ward_blocks(count) * ward_block, 1);
    Vector distances(sizes.size());
    Indices points = all_indices(count);
    Indices chain;
    ProgressReporter stage(context, "Ward clustering", count - 1);
    while (count > 1) {
        if (chain.empty()) chain.push_back(0);
        const Index tip = chain.back();
        linkage.measure(tip, count, sizes.data(), distances.data());
        distances[tip] = std::numeric_limits<float>::infinity();
        const float minimum = distances.head(count).minCoeff();
        // A tie goes to the link before, so that the chain cannot cycle.
        if (chain.size() == 1 || distances[chain[chain.size() - 2]] > minimum) {
            const Index nearest =
                std::find(distances.data(), distances.data() + count, minimum) - distances.data();
            // Rounding may point back into the chain; start again from there.
            chain.erase(std::find(chain.begin(), chain.end(), nearest), chain.end());
            chain.push_back(nearest);
            continue;
        }
        const Index into = std::min(tip, chain[chain.size() - 2]);
        const Index from = std::max(tip, chain[chain.size() - 2]);
        chain.resize(chain.size() - 2);
        tree.merges.push_back({points[into], points[from], Linkage::height(minimum)});
        linkage.merge(into, from, count--, sizes.data());
        sizes[into] += sizes[from];
        sizes[from] = sizes[count];
        points[from] = points[count];
        std::replace(chain.begin(), chain.end(), count, from);
        stage.advance();
    }
    sort_by_key(tree.merges, [](const Merge& merge) { return merge.height; });
    return tree;
}

}  // namespace detail

SCENA_DEFINED Dendrogram ward(const Matrix& points, Distance distance, const Context& context) {
    if (points.cols() == 0 || !(points.array().abs() < 1e12F).all()) {
        throw InputError("Ward's method needs at least one point, and finite coordinates");
    }
    if (distance == Distance::euclidean) {
        return detail::chain_neighbours(detail::CentreLinkage(points), points.cols(), context);
    }
    return detail::chain_neighbours(detail::ManhattanLinkage(points, context), points.cols(),
                                    context);
}

}  // namespace scena::inline SCENA_ABI
