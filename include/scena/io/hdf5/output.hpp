#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include "scena/core/types.hpp"
#include "scena/io/hdf5/library.hpp"
#include "scena/io/output/escape.hpp"
#include "scena/io/output/staging.hpp"

#if SCENA_HAVE_HDF5

namespace scena::inline SCENA_ABI::hdf5 {

/// An HDF5 file that is being written, with every call checked. `close` renames it to its target.
class Output {
public:
    explicit Output(const Path& path) : staged_(path) {
        const Lock lock;
        const Handle access = make_unbuffered_access();
        file_ =
            Handle(check(H5Fcreate(staged_.path().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access)));
    }

    void add_group(const std::string& name) {
        const Lock lock;
        const Handle group(
            check(H5Gcreate2(file_, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)));
    }

    /// `values` are in C order.
    template <class T>
    void add_array(const std::string& name, const Indices& shape, const T* values) {
        const Lock lock;
        const Handle type = type_of<T>();
        const Handle array(check(H5Dcreate2(file_, name.c_str(), type, space_of(shape), H5P_DEFAULT,
                                            H5P_DEFAULT, H5P_DEFAULT)));
        if (values != nullptr)
            check(H5Dwrite(array, type, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                           static_cast<const void*>(values)));
    }

    void add_texts(const std::string& name, const std::vector<std::string>& texts) {
        const Utf8 valid(texts);
        add_array(name, {std::ssize(texts)}, valid.pointers.data());
    }

    /// Creates an empty, extensible dataset for `append`.
    template <class T>
    void add_list(const std::string& name) {
        const Lock lock;
        const hsize_t empty = 0;
        const hsize_t unlimited = H5S_UNLIMITED;
        const hsize_t chunk = 1 << 16;
        const Handle settings(H5Pcreate(H5P_DATASET_CREATE));
        H5Pset_chunk(settings, 1, &chunk);
        H5Pset_fill_time(settings, H5D_FILL_TIME_NEVER);
        const Handle space(H5Screate_simple(1, &empty, &unlimited));
        const Handle list(check(H5Dcreate2(file_, name.c_str(), type_of<T>(), space, H5P_DEFAULT,
                                           settings, H5P_DEFAULT)));
    }

    template <class T>
    void append(const std::string& name, const std::vector<T>& values) {
        if (values.empty()) return;
        const Lock lock;
        const Handle list(check(H5Dopen2(file_, name.c_str(), H5P_DEFAULT)));
        const auto first =
            static_cast<hsize_t>(H5Sget_simple_extent_npoints(Handle(H5Dget_space(list))));
        const hsize_t count = values.size();
        const hsize_t end = first + count;
        check(H5Dset_extent(list, &end));
        const Handle in_file(H5Dget_space(list));
        H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &first, nullptr, &count, nullptr);
        check(H5Dwrite(list, type_of<T>(), space_of({std::ssize(values)}), in_file, H5P_DEFAULT,
                       values.data()));
    }

    /// An empty `shape` is a single value.
    template <class T>
    void set_attribute(const std::string& owner, const char* name, const Indices& shape,
                       const T* values) {
        const Lock lock;
        const Handle type = type_of<T>();
        const Handle object(check(H5Oopen(file_, owner.c_str(), H5P_DEFAULT)));
        const Handle attribute(
            check(H5Acreate2(object, name, type, space_of(shape), H5P_DEFAULT, H5P_DEFAULT)));
        if (values != nullptr) check(H5Awrite(attribute, type, static_cast<const void*>(values)));
    }

    void set_attribute(const std::string& owner, const char* name, const char* text) {
        set_attribute(owner, name, {}, &text);
    }

    void set_attribute(const std::string& owner, const char* name,
                       const std::vector<std::string>& texts) {
        const Utf8 valid(texts);
        set_attribute(owner, name, {std::ssize(texts)}, valid.pointers.data());
    }

    SCENA_DECLARED void close() {
        const Lock lock;
        check(H5Fflush(file_, H5F_SCOPE_LOCAL));
        file_ = {};
        staged_.commit();
    }

private:
    /// h5py rejects text that is not UTF-8.
    struct Utf8 {
        explicit Utf8(const std::vector<std::string>& originals)
            : texts(originals.size()), pointers(originals.size()) {
            std::transform(originals.begin(), originals.end(), texts.begin(), valid_text);
            std::transform(texts.begin(), texts.end(), pointers.begin(),
                           [](const auto& text) { return text.c_str(); });
        }

        std::vector<std::string> texts;
        std::vector<const char*> pointers;
    };

    template <class T>
    static Handle type_of() {
        if constexpr (std::is_same_v<T, const char*>) {
            return string_type(H5T_VARIABLE, H5T_CSET_UTF8);
        } else if constexpr (std::is_same_v<T, bool>) {
            Handle type(H5Tenum_create(H5T_NATIVE_INT8));
            for (const bool value : {false, true})
                H5Tenum_insert(type, value ? "TRUE" : "FALSE", &value);
            return type;
        } else if constexpr (std::is_floating_point_v<T>) {
            return Handle(H5Tcopy(sizeof(T) == 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE));
        } else {
            return Handle(H5Tcopy(sizeof(T) == 4 ? H5T_NATIVE_INT32 : H5T_NATIVE_INT64));
        }
    }

    static Handle space_of(const Indices& shape) {
        const std::vector<hsize_t> sizes(shape.begin(), shape.end());
        return Handle(sizes.empty() ? H5Screate(H5S_SCALAR)
                                    : H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(),
                                                       nullptr));
    }

    template <class Result>
    Result check(Result result) const {
        if (result >= 0) return result;
        // HDF5 embeds the system's error message in a longer one.
        constexpr std::string_view mark = "error message = '";
        std::string cause = last_error();
        if (const auto at = cause.find(mark); at != std::string::npos) {
            cause = cause.substr(at + mark.size(),
                                 cause.find('\'', at + mark.size()) - at - mark.size());
        }
        staged_.fail(cause);
    }

    StagedFile staged_;
    Handle file_;
};

}  // namespace scena::inline SCENA_ABI::hdf5

#endif
