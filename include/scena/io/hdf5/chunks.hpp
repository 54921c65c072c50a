#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "scena/io/hdf5/node.hpp"

#if SCENA_HAVE_HDF5

namespace scena::inline SCENA_ABI::hdf5 {

using Bytes = std::vector<unsigned char>;
/// A row and a column. An array of one dimension is one row.
using Position = std::array<Index, 2>;

/// The compressed chunks of a dataset. Only fetching needs HDF5's lock, so threads decompress
/// concurrently. The most recent chunks are cached, since adjacent reads share them.
class Chunks {
public:
    [[nodiscard]] static bool can_decompress(H5Z_filter_t filter) {
        return filter == H5Z_FILTER_SHUFFLE || is_builtin_filter(filter) ||
               (filter == H5Z_FILTER_DEFLATE && SCENA_HAVE_ZLIB != 0);
    }

    Chunks(Node dataset, std::vector<H5Z_filter_t> filters, std::size_t value_size,
           std::size_t chunk_size, std::size_t max_cached, bool to_double)
        : dataset_(std::move(dataset)),
          rank_(dataset_.shape().size()),
          filters_(std::move(filters)),
          value_size_(value_size),
          chunk_size_(chunk_size),
          max_cached_(max_cached),
          to_double_(to_double) {}

    /// The chunk that starts at `corner`. It is empty if it was never written.
    [[nodiscard]] std::shared_ptr<const Bytes> at(Position corner) {
        std::shared_ptr<Entry> entry;
        {
            const std::scoped_lock lock(mutex_);
            auto& slot = entries_[corner];
            if (!slot) {
                slot = std::make_shared<Entry>();
                // `order_` is a ring buffer, whose next slot holds the oldest chunk once it is
                // full.
                if (order_.size() < max_cached_) {
                    order_.push_back(corner);
                } else {
                    entries_.erase(std::exchange(order_[evicted_++ % max_cached_], corner));
                }
            }
            entry = slot;
        }
        const std::scoped_lock lock(entry->mutex);
        if (entry->bytes.empty()) entry->bytes = decompress(corner);
        return entry->bytes.empty() ? std::make_shared<const Bytes>()
                                    : std::shared_ptr<const Bytes>(entry, &entry->bytes);
    }

private:
    struct Entry {
        std::mutex mutex;
        Bytes bytes;
    };

    [[nodiscard]] Bytes decompress(Position corner) const {
        Bytes bytes;
        std::uint32_t skipped = 0;
        {
            const Lock lock;
            const std::array offset{static_cast<hsize_t>(corner[0]),
                                    static_cast<hsize_t>(corner[1])};
            const hsize_t* const start = offset.data() + 2 - rank_;
            hsize_t stored = 0;
            if (H5Dget_chunk_storage_size(dataset_.id(), start, &stored) < 0 || stored == 0)
                return {};
            if (stored > 2 * chunk_size_ + 1024)
                dataset_.fail_damaged(
                    concat("a chunk of ", chunk_size_, " bytes is stored in ", stored));
            bytes.resize(stored);
#if H5_VERSION_GE(2, 0, 0)
            std::size_t capacity = bytes.size();
            dataset_.check(H5Dread_chunk2(dataset_.id(), H5P_DEFAULT, start, &skipped, bytes.data(),
                                          &capacity));
#else
            dataset_.check(
                H5Dread_chunk(dataset_.id(), H5P_DEFAULT, start, &skipped, bytes.data()));
#endif
        }
        Bytes next;
        for (auto f = filters_.size(); f-- > 0;) {
            if ((skipped >> f & 1U) != 0) continue;
            next.resize(chunk_size_);
            if (!undo_filter(filters_[f], bytes, next))
                dataset_.fail_damaged("a chunk does not unpack");
            bytes.swap(next);
        }
        if (bytes.size() != chunk_size_) dataset_.fail_damaged("a chunk is of the wrong size");
        if (to_double_) {
            const Lock lock;
            const std::size_t count = chunk_size_ / value_size_;
            bytes.resize(std::max(chunk_size_, count * sizeof(double)));
            dataset_.check(H5Tconvert(dataset_.type(), H5T_NATIVE_DOUBLE, count, bytes.data(),
                                      nullptr, H5P_DEFAULT));
        }
        return bytes;
    }

    [[nodiscard]] bool undo_filter(H5Z_filter_t filter, const Bytes& in, Bytes& out) const {
        if (is_builtin_filter(filter))
            return decompress_with_builtin_filter(filter, in, out) == out.size();
#if SCENA_HAVE_ZLIB
        if (filter == H5Z_FILTER_DEFLATE) {
            uLongf output_size = out.size();
            return uncompress(out.data(), &output_size, in.data(), in.size()) == Z_OK &&
                   output_size == out.size();
        }
#endif
        if (in.size() != out.size()) return false;
        // Shuffling stores the first byte of every value, then the second, and so on.
        const std::size_t size = value_size_;
        const std::size_t count = in.size() / size;
        for (std::size_t byte = 0; byte < size; ++byte) {
            const unsigned char* const from = in.data() + byte * count;
            unsigned char* const to = out.data() + byte;
            for (std::size_t i = 0; i < count; ++i) to[i * size] = from[i];
        }
        return true;
    }

    Node dataset_;
    std::size_t rank_;
    std::vector<H5Z_filter_t> filters_;
    std::size_t value_size_;
    std::size_t chunk_size_;
    std::size_t max_cached_;
    /// True if HDF5 must convert the values, as it must half-precision or big-endian ones.
    bool to_double_;
    std::mutex mutex_;
    std::map<Position, std::shared_ptr<Entry>> entries_;
    std::vector<Position> order_;
    std::size_t evicted_ = 0;
};

}  // namespace scena::inline SCENA_ABI::hdf5

#endif
