#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "scena/core/memory.hpp"
#include "scena/io/hdf5/chunks.hpp"

#if SCENA_HAVE_HDF5

namespace scena::inline SCENA_ABI::hdf5 {

/// A numeric dataset of one or two dimensions, read in blocks from any thread, as any type.
class Numbers {
public:
    /// Successive reads move along `axis`: 0 down the rows, 1 along them. The chunks that cross the
    /// other axis are kept, as far as the memory budget allows.
    Numbers(Node dataset, const Context& context, std::size_t axis = 1)
        : dataset_(std::move(dataset)) {
        const Lock lock;
        const Indices shape = dataset_.shape();
        rank_ = shape.size();
        const Handle type = dataset_.type();
        const H5T_class_t kind = H5Tget_class(type);
        if (rank_ < 1 || rank_ > 2 ||
            (kind != H5T_INTEGER && kind != H5T_FLOAT && kind != H5T_ENUM)) {
            dataset_.fail("a matrix or list of numbers was expected");
        }
        std::copy(shape.begin(), shape.end(), shape_.end() - rank_);
        const bool native = choose_type(type);
        const Handle settings(dataset_.check(H5Dget_create_plist(dataset_.id())));
        const auto filters = dataset_.filters();
        if (filters.empty()) return;
        std::array<hsize_t, 2> sizes{1, 1};
        dataset_.check(H5Pget_chunk(settings, static_cast<int>(rank_), sizes.data() + 2 - rank_));
        chunk_ = {static_cast<Index>(sizes[0]), static_cast<Index>(sizes[1])};
        const double bytes =
            bytes_of<char>(chunk_[0], chunk_[1]) * static_cast<double>(H5Tget_size(type));
        if (bytes < 1 || bytes > max_chunk_bytes) {
            dataset_.fail("a compressed chunk of ", format_size(bytes), " exceeds the limit of ",
                          format_size(max_chunk_bytes));
        }
        if (!std::all_of(filters.begin(), filters.end(), Chunks::can_decompress)) return;
        const double crossing = std::ceil(static_cast<double>(shape_[1 - axis]) /
                                          static_cast<double>(chunk_[1 - axis]));
        const double cached_bytes = bytes_of<char>(chunk_[0] * chunk_[1], value_size_);
        const double kept = std::min(std::max(2 * crossing, 16e6 / cached_bytes),
                                     memory_budget(context) / 8 / cached_bytes);
        chunks_ = std::make_shared<Chunks>(
            dataset_, filters, H5Tget_size(type), static_cast<std::size_t>(bytes),
            static_cast<std::size_t>(std::clamp(kept, 2.0, 1e5)), !native);
    }

    [[nodiscard]] const Node& node() const { return dataset_; }
    [[nodiscard]] Index rows() const { return shape_[0]; }
    [[nodiscard]] Index columns() const { return shape_[1]; }

    /// Fills `out` row by row. A value that does not fit an integer type becomes -1.
    template <class T>
    void read(Range rows, Range columns, T* out) const {
        if (rows.size == 0 || columns.size == 0) return;
        if (chunks_) return read_chunks(rows, columns, out);
        if (stored_type_ == get_type_code<T>()) return read_plain(rows, columns, out);
        Column<unsigned char> stored(rows.size * columns.size * value_size_);
        read_plain(rows, columns, stored.data());
        convert(stored.data(), rows.size * columns.size, out);
    }

    template <class T>
    void read(Range values, std::vector<T>& out) const {
        out.resize(values.size);
        read({0, 1}, values, out.data());
    }

private:
    /// Identifies an arithmetic type by its size, its signedness and whether it is floating-point.
    template <class T>
    static constexpr std::size_t get_type_code() {
        return 4 * sizeof(T) + (std::is_floating_point_v<T> ? 2 : 0) +
               (std::is_signed_v<T> ? 1 : 0);
    }

    /// Selects the in-memory type. Returns false if `type` is not native, in which case HDF5
    /// converts it to double.
    bool choose_type(hid_t type) {
        const std::array<std::pair<hid_t, std::size_t>, 10> candidates{{
            {H5T_NATIVE_INT8, get_type_code<std::int8_t>()},
            {H5T_NATIVE_UINT8, get_type_code<std::uint8_t>()},
            {H5T_NATIVE_INT16, get_type_code<std::int16_t>()},
            {H5T_NATIVE_UINT16, get_type_code<std::uint16_t>()},
            {H5T_NATIVE_INT32, get_type_code<std::int32_t>()},
            {H5T_NATIVE_UINT32, get_type_code<std::uint32_t>()},
            {H5T_NATIVE_INT64, get_type_code<std::int64_t>()},
            {H5T_NATIVE_UINT64, get_type_code<std::uint64_t>()},
            {H5T_NATIVE_FLOAT, get_type_code<float>()},
            {H5T_NATIVE_DOUBLE, get_type_code<double>()},
        }};
        for (const auto& [candidate, code] : candidates) {
            stored_type_ = code;
            value_size_ = static_cast<Index>(code / 4);
            memory_type_ = candidate;
            if (H5Tequal(type, candidate) > 0) return true;
        }
        return false;
    }

    template <class T, class Stored>
    static T convert_value(Stored value) {
        if constexpr (std::is_floating_point_v<T>) {
            return static_cast<T>(value);
        } else if constexpr (std::is_integral_v<Stored>) {
            return std::in_range<T>(value) ? static_cast<T>(value) : T{-1};
        } else {
            const bool fits =
                value >= 0 && value < static_cast<Stored>(std::numeric_limits<T>::max());
            return fits && value == std::floor(value) ? static_cast<T>(value) : T{-1};
        }
    }

    /// Converts `count` values if `Stored` is the stored type. Only this loop is compiled per type.
    template <class Stored, class T>
    void convert_if_stored(const void* from, Index count, T* to) const {
        if (stored_type_ != get_type_code<Stored>()) return;
        for (Index i = 0; i < count; ++i)
            to[i] = convert_value<T>(static_cast<const Stored*>(from)[i]);
    }

    template <class T>
    void convert(const void* from, Index count, T* to) const {
        [&]<class... Stored>(Stored...) { (convert_if_stored<Stored>(from, count, to), ...); }(
            float{}, double{}, std::int8_t{}, std::uint8_t{}, std::int16_t{}, std::uint16_t{},
            std::int32_t{}, std::uint32_t{}, std::int64_t{}, std::uint64_t{});
    }

    void read_plain(Range rows, Range columns, void* out) const {
        const Lock lock;
        const std::array start{static_cast<hsize_t>(rows.first),
                               static_cast<hsize_t>(columns.first)};
        const std::array size{static_cast<hsize_t>(rows.size), static_cast<hsize_t>(columns.size)};
        const Handle in_file(dataset_.check(H5Dget_space(dataset_.id())));
        const Handle in_memory(
            H5Screate_simple(static_cast<int>(rank_), &size[2 - rank_], nullptr));
        dataset_.check(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &start[2 - rank_], nullptr,
                                           &size[2 - rank_], nullptr));
        dataset_.check(H5Dread(dataset_.id(), memory_type_, in_memory, in_file, H5P_DEFAULT, out));
    }

    template <class T>
    void read_chunks(Range rows, Range columns, T* out) const {
        for (Index top = rows.first - rows.first % chunk_[0]; top < rows.end(); top += chunk_[0]) {
            for (Index left = columns.first - columns.first % chunk_[1]; left < columns.end();
                 left += chunk_[1]) {
                const auto bytes = chunks_->at({top, left});
                const Index first = std::max(left, columns.first);
                const Index count = std::min(left + chunk_[1], columns.end()) - first;
                for (Index r = std::max(top, rows.first); r < std::min(top + chunk_[0], rows.end());
                     ++r) {
                    T* const to = out + (r - rows.first) * columns.size + first - columns.first;
                    if (!bytes->empty()) {
                        convert(
                            bytes->data() + value_size_ * ((r - top) * chunk_[1] + first - left),
                            count, to);
                        continue;
                    }
                    // The chunk was not stored. HDF5 returns its fill value, or fails if it is
                    // corrupt.
                    if (r > std::max(top, rows.first)) {
                        std::copy_n(to - columns.size, count, to);
                    } else {
                        alignas(double) std::array<unsigned char, sizeof(double)> fill{};
                        read_plain({r, 1}, {first, 1}, fill.data());
                        convert(fill.data(), 1, to);
                        std::fill_n(to, count, *to);
                    }
                }
            }
        }
    }

    Node dataset_;
    std::size_t rank_ = 0;
    Position shape_{1, 1};
    Position chunk_{1, 1};
    /// The `get_type_code` of `memory_type_`.
    std::size_t stored_type_ = 0;
    Index value_size_ = 0;
    hid_t memory_type_ = -1;
    /// Null if HDF5 decompresses the chunks itself.
    std::shared_ptr<Chunks> chunks_;
};

}  // namespace scena::inline SCENA_ABI::hdf5

#endif
