#pragma once

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "scena/core/types.hpp"
#include "scena/io/hdf5/filters.hpp"
#include "scena/io/text/input_file.hpp"

#if SCENA_HAVE_HDF5

namespace scena::inline SCENA_ABI::hdf5 {

/// A group or dataset of a file that is open for reading. Its errors name the file and its own
/// path.
class Node {
public:
    /// Opens the root group of `file`.
    explicit Node(Path file) : file_(std::move(file)) {
        const Lock lock;

        const Handle access = make_unbuffered_access();
        Handle opened(H5Fopen(file_.c_str(), H5F_ACC_RDONLY, access));
        // A file that the process has open already, as h5py may, opens only with the same locking.
        if (!opened.valid() && contains(last_error(), "locking"))
            opened = Handle(H5Fopen(file_.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
        check<hid_t>(opened);
        handle_ = Handle(check(H5Oopen(opened, "/", H5P_DEFAULT)));
    }

    [[nodiscard]] hid_t id() const { return handle_; }
    [[nodiscard]] const Path& file() const { return file_; }
    /// The path within the file, such as "layers/counts".
    [[nodiscard]] const std::string& name() const { return name_; }

    template <class... Parts>
    [[noreturn]] void fail(const Parts&... cause) const {
        throw InputError(location(), cause...);
    }

    /// The prefix of error messages about this node.
    [[nodiscard]] std::string location() const {
        return concat(file_.string(), ": ",
                      name_.empty() ? "" : concat("in ", in_quotes(name_), ", "));
    }

    [[noreturn]] void fail_damaged(std::string_view cause) const {
        fail("the HDF5 data is damaged or cut off (", cause, "); download or copy the file again");
    }

    /// Returns the `result` of an HDF5 call, or throws `InputError` if it is negative. Needs the
    /// lock.
    template <class Result>
    Result check(Result result) const {
        if (result < 0) fail_damaged(last_error());
        return result;
    }

    [[nodiscard]] bool is_group() const {
        const Lock lock;
        return H5Iget_type(handle_) == H5I_GROUP;
    }

    /// `child` is one name, not a path.
    [[nodiscard]] bool has(const std::string& child) const {
        const Lock lock;
        return is_group() && !child.empty() && !contains(child, "/") &&
               check(H5Lexists(handle_, child.c_str(), H5P_DEFAULT)) > 0;
    }

    [[nodiscard]] Node operator[](const std::string& child) const {
        const Lock lock;
        if (!is_group() || child.empty() || H5Lexists(handle_, child.c_str(), H5P_DEFAULT) <= 0) {
            fail(in_quotes(child), " is missing; the file is incomplete or of another format");
        }
        Node node = *this;
        node.name_ = name_.empty() ? child : concat(name_, '/', child);
        node.handle_ = Handle(node.check(H5Oopen(handle_, child.c_str(), H5P_DEFAULT)));
        return node;
    }

    [[nodiscard]] std::vector<std::string> children() const {
        const Lock lock;
        std::vector<std::string> names;
        const auto add = [](hid_t, const char* child, const H5L_info_t*, void* list) -> herr_t {
            static_cast<std::vector<std::string>*>(list)->emplace_back(child);
            return 0;
        };
        if (is_group())
            check(H5Literate(handle_, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names));
        return names;
    }

    /// The dimensions of a dataset.
    [[nodiscard]] Indices shape() const {
        const Lock lock;
        if (is_group()) fail("an array was expected, and a group was found");
        const Handle space(check(H5Dget_space(handle_)));
        std::array<hsize_t, H5S_MAX_RANK> sizes{};
        const int rank = check(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
        Indices found(sizes.begin(), sizes.begin() + rank);
        if (std::any_of(found.begin(), found.end(),
                        [](Index size) { return size < 0 || size > Index{1} << 48; })) {
            fail_damaged("a dimension exceeds 2^48");
        }
        return found;
    }

    [[nodiscard]] Handle type() const {
        const Lock lock;
        return Handle(check(H5Dget_type(handle_)));
    }

    /// The dataset's filters. Throws `InputError` if one is not available.
    [[nodiscard]] std::vector<H5Z_filter_t> filters() const {
        const Lock lock;
        const Handle settings(check(H5Dget_create_plist(handle_)));
        std::vector<H5Z_filter_t> found(std::max(0, H5Pget_nfilters(settings)));
        for (unsigned f = 0; f < found.size(); ++f) {
            found[f] = H5Pget_filter2(settings, f, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
            if (found[f] == lzf_filter) register_filter<lzf_filter>();
            if (found[f] == zstd_filter) register_filter<zstd_filter>();
            if (H5Zfilter_avail(found[f]) > 0) continue;
            fail(
                "the values are compressed by ", filter_name(found[f]),
                ", which is not installed; set HDF5_PLUGIN_PATH to a directory with its plugin, or "
                "write the "
                "file again with compression='gzip'");
        }
        return found;
    }

    /// Throws `InputError` if `bytes` exceed what the dataset's storage could decompress to. Call
    /// it before allocating them.
    void require_stored(double bytes) const {
        constexpr double small = 1 << 20;
        const auto used = filters();
        if (bytes <= small) return;
        const Lock lock;
        const auto stored = std::min<std::uintmax_t>(H5Dget_storage_size(handle_),
                                                     std::filesystem::file_size(file_));
        const bool zstd = std::find(used.begin(), used.end(), zstd_filter) != used.end();
        if (bytes >
            (zstd ? double{max_zstd_ratio} : max_deflate_ratio) * static_cast<double>(stored))
            fail_damaged("it claims more values than the file holds");
    }

private:
    Path file_;
    std::string name_;
    Handle handle_;
};

}  // namespace scena::inline SCENA_ABI::hdf5

#endif
