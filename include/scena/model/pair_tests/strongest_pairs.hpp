#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>
#include <mutex>
#include <span>
#include <tuple>
#include <vector>

#include "scena/core/parallel.hpp"

namespace scena::inline SCENA_ABI {
namespace detail {

struct RankedPair {
    std::int32_t a;
    std::int32_t b;
    float rank;
    float deviate;
    float estimate = 0;
    float log_weight = 0;
};

/// The pairs of highest rank among those that any threads offer, whatever their order.
class StrongestPairs {
public:
    explicit StrongestPairs(Index max_count, float floor = std::numeric_limits<float>::lowest())
        : max_count_(max_count), floor_(floor) {}

    /// No lower rank will be kept. After `take`, it is the highest that was not.
    [[nodiscard]] float floor() const { return floor_.load(std::memory_order_relaxed); }

    void offer(const std::vector<RankedPair>& pairs) {
        const std::scoped_lock lock(mutex_);
        kept_.insert(kept_.end(), pairs.begin(), pairs.end());
        if (std::ssize(kept_) / 2 > max_count_) trim();
    }

    /// From the highest rank down.
    [[nodiscard]] std::vector<RankedPair> take(const Context& context) {
        trim();
        // Halves that are apart in rank can be sorted side by side.
        std::vector<std::span<RankedPair>> parts{kept_};
        while (std::ssize(parts) < thread_count(context) && parts[0].size() > 10'000) {
            std::vector<std::span<RankedPair>> halves(2 * parts.size());
            parallel_for(context, std::ssize(parts), [&](Index p, int) {
                const std::size_t half = parts[p].size() / 2;
                std::ranges::nth_element(parts[p], parts[p].begin() + half, stronger);
                halves[2 * p] = parts[p].first(half);
                halves[2 * p + 1] = parts[p].subspan(half);
            });
            parts = std::move(halves);
        }
        parallel_for(context, std::ssize(parts),
                     [&](Index p, int) { std::ranges::sort(parts[p], stronger); });
        return std::move(kept_);
    }

private:
    static constexpr auto stronger = [](const RankedPair& x, const RankedPair& y) {
        return std::tie(x.rank, y.a, y.b) > std::tie(y.rank, x.a, x.b);
    };

    void trim() {
        if (std::ssize(kept_) <= max_count_) return;
        std::ranges::nth_element(kept_, kept_.begin() + max_count_, stronger);
        floor_ = std::max(floor(), kept_[max_count_].rank);
        kept_.resize(max_count_);
    }

    Index max_count_;
    std::atomic<float> floor_;
    std::mutex mutex_;
    std::vector<RankedPair> kept_;
};

}  // namespace detail
}  // namespace scena::inline SCENA_ABI
