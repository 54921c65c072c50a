#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <vector>

#include "scena/core/memory.hpp"
#include "scena/data/cell_table.hpp"
#include "scena/io/hdf5/string_heap.hpp"

/// Attributes and one-dimensional datasets of any type, read as text.

#if SCENA_HAVE_HDF5

namespace scena::inline SCENA_ABI::hdf5 {

using Texts = std::vector<std::string>;

namespace detail {

[[nodiscard]] inline Texts read_strings(const Node& node, hid_t type, std::size_t count,
                                        const Read& read) {
    Texts texts;
    texts.reserve(count);
    if (H5Tis_variable_str(type) > 0) {
        using Owned = std::unique_ptr<char, herr_t (*)(void*)>;
        std::vector<char*> strings(count);
        validate_string_heaps(node, count, read);
        read(string_type(H5T_VARIABLE, H5Tget_cset(type)), static_cast<void*>(strings.data()));
        for (char* const string : strings)
            texts.emplace_back(string != nullptr ? Owned(string, H5free_memory).get() : "");
        return texts;
    }
    constexpr std::size_t max_length = 1 << 16;
    const std::size_t size = H5Tget_size(type);
    if (size == 0 || size > max_length)
        node.fail_damaged(concat("string length ", size, " is not in [1, ", max_length, ']'));
    std::string letters(count * size, '\0');
    read(string_type(size, H5Tget_cset(type)), letters.data());
    for (std::size_t i = 0; i < count; ++i)
        texts.emplace_back(&letters[i * size], strnlen(&letters[i * size], size));
    return texts;
}

template <class Number>
[[nodiscard]] Texts read_numbers(hid_t type, std::size_t count, const Read& read) {
    std::vector<Number> numbers(count);
    read(type, numbers.data());
    Texts texts;
    texts.reserve(count);
    for (const Number number : numbers) texts.push_back(number_text(number));
    return texts;
}

[[nodiscard]] inline CellColumn read_as_texts(const Node& node, hid_t type, std::size_t count,
                                              const Read& read) {
    if (count == 0) return {};
    const H5T_class_t kind = H5Tget_class(type);
    if (kind == H5T_STRING) return {{}, read_strings(node, type, count, read), ColumnType::text};
    if (kind == H5T_FLOAT && H5Tget_size(type) <= sizeof(float))
        return {{}, read_numbers<float>(H5T_NATIVE_FLOAT, count, read), ColumnType::float32};
    if (kind == H5T_FLOAT)
        return {{}, read_numbers<double>(H5T_NATIVE_DOUBLE, count, read), ColumnType::float64};
    if (kind != H5T_INTEGER && kind != H5T_ENUM)
        node.fail("the values are neither text nor numbers");
    Texts texts = read_numbers<std::int64_t>(H5T_NATIVE_INT64, count, read);
    // h5py stores a boolean as an enumeration with two members.
    if (kind != H5T_ENUM || H5Tget_nmembers(type) != 2)
        return {{}, std::move(texts), ColumnType::integer};
    for (auto& text : texts) text = text == "0" ? "False" : "True";
    return {{}, std::move(texts), ColumnType::boolean};
}

}  // namespace detail

[[nodiscard]] inline bool has_attribute(const Node& node, const char* name) {
    const Lock lock;
    return node.check(H5Aexists(node.id(), name)) > 0;
}

/// Reads the attribute `name` as text. Empty if there is no such attribute.
[[nodiscard]] inline Texts attribute(const Node& node, const char* name) {
    const Lock lock;
    if (!has_attribute(node, name)) return {};
    const Handle held(node.check(H5Aopen(node.id(), name, H5P_DEFAULT)));
    const Handle type(node.check(H5Aget_type(held)));
    const Handle space(node.check(H5Aget_space(held)));
    const auto count = node.check(H5Sget_simple_extent_npoints(space));
    if (static_cast<double>(count) * static_cast<double>(H5Tget_size(type) + 1) > 1 << 24) {
        node.fail_damaged(concat("attribute ", in_quotes(name), " exceeds the limit of 16 MB"));
    }
    return detail::read_as_texts(
               node, type, count,
               [&](hid_t requested, void* buffer) { node.check(H5Aread(held, requested, buffer)); })
        .values;
}

[[nodiscard]] inline std::string text_attribute(const Node& node, const char* name) {
    const Texts texts = attribute(node, name);
    return texts.empty() ? "" : texts.front();
}

/// The field names of a compound dataset; empty for any other node.
[[nodiscard]] inline Texts field_names(const Node& node) {
    const Lock lock;
    Texts names;
    if (node.is_group()) return names;
    const Handle type = node.type();
    for (int i = 0; H5Tget_class(type) == H5T_COMPOUND && i < H5Tget_nmembers(type); ++i) {
        const std::unique_ptr<char, herr_t (*)(void*)> name(H5Tget_member_name(type, i),
                                                            H5free_memory);
        if (name) names.emplace_back(name.get());
    }
    return names;
}

/// Reads a one-dimensional dataset of at most `max_count` values, or one `field` of a compound
/// dataset.
[[nodiscard]] inline CellColumn read_column(const Node& node, Index max_count,
                                            const std::string& field = {}) {
    const Lock lock;
    const Indices shape = node.shape();
    if (shape.size() != 1)
        node.fail("a list was expected, and an array of ", shape.size(), " dimensions was found");
    if (shape[0] > max_count)
        node.fail("there are ", shape[0], " values where at most ", max_count, " can be");
    Handle type = node.type();
    // A string of variable length is stored as a reference of 16 bytes, which hardly compresses.
    constexpr double reference_cost = 400;
    node.require_stored(static_cast<double>(shape[0]) *
                        (H5Tis_variable_str(type) > 0 && shape[0] > 1 << 20
                             ? reference_cost
                             : static_cast<double>(H5Tget_size(type))));
    if (!field.empty()) {
        type = Handle(node.check(
            H5Tget_member_type(type, node.check(H5Tget_member_index(type, field.c_str())))));
    }
    return detail::read_as_texts(node, type, shape[0], [&](hid_t requested, void* buffer) {
        Handle record;
        if (!field.empty()) {
            record = Handle(H5Tcreate(H5T_COMPOUND, H5Tget_size(requested)));
            H5Tinsert(record, field.c_str(), 0, requested);
        }
        node.check(H5Dread(node.id(), field.empty() ? requested : record, H5S_ALL, H5S_ALL,
                           H5P_DEFAULT, buffer));
    });
}

[[nodiscard]] inline Texts read_texts(const Node& node, Index max_count) {
    return read_column(node, max_count).values;
}

}  // namespace scena::inline SCENA_ABI::hdf5

#endif
