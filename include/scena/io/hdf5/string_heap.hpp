#pragma once

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "scena/io/hdf5/node.hpp"

/// HDF5 stores a variable-length string as a reference (length, address, index) into a "global heap
/// collection", which has no checksum. The library trusts the sizes in a collection, and loops
/// forever or overruns a buffer if they are corrupt. So they are validated before it reads them.

#if SCENA_HAVE_HDF5

namespace scena::inline SCENA_ABI::hdf5::detail {

/// Reads the values of a dataset or attribute as `type` into `buffer`.
using Read = std::function<void(hid_t type, void* buffer)>;

/// The stored bytes of `count` string references. Needs the lock.
[[nodiscard]] inline std::string read_string_references(std::size_t count,
                                                        std::size_t reference_size,
                                                        const Read& read) {
    static constexpr const char* tag = "scena:string-reference";
    // A conversion that changes no bytes, and that applies only to the opaque type with `tag`.
    const H5T_conv_t keep_bytes = [](hid_t source, hid_t target, H5T_cdata_t* state, std::size_t,
                                     std::size_t, std::size_t, void*, void*, hid_t) -> herr_t {
        if (state->command != H5T_CONV_INIT) return 0;
        const std::unique_ptr<char, herr_t (*)(void*)> target_tag(H5Tget_tag(target),
                                                                  H5free_memory);
        const bool applies = target_tag && std::string_view(target_tag.get()) == tag &&
                             H5Tget_size(source) == H5Tget_size(target);
        return applies ? 0 : -1;
    };
    const Handle opaque(H5Tcreate(H5T_OPAQUE, reference_size));
    H5Tset_tag(opaque, tag);
    H5Tregister(H5T_PERS_SOFT, tag, string_type(H5T_VARIABLE, H5T_CSET_ASCII), opaque, keep_bytes);
    const std::shared_ptr<void> unregister(
        nullptr, [keep_bytes](void*) { H5Tunregister(H5T_PERS_SOFT, tag, -1, -1, keep_bytes); });
    std::string references(count * reference_size, '\0');
    read(opaque, references.data());
    return references;
}

/// The size of each object, by index, of the collection at `offset`. `length_size` is the number of
/// bytes in which the file stores a size.
[[nodiscard]] inline std::map<std::uint64_t, std::uint64_t> read_heap_object_sizes(
    const Node& node, std::istream& file, std::uint64_t offset, std::size_t length_size) {
    const auto round_up = [](std::uint64_t size) { return (size + 7) / 8 * 8; };
    // A collection and each of its objects start with 8 bytes and a size.
    std::string header(round_up(8 + length_size), '\0');
    const auto read_size = [&] {
        if (!file.read(header.data(), std::ssize(header)))
            node.fail_damaged("a string heap extends past the end of the file");
        return std::uint64_t{little_endian(header.substr(8, length_size))};
    };
    file.seekg(static_cast<std::streamoff>(offset));
    const std::uint64_t heap_size = read_size();
    if (!header.starts_with("GCOL")) node.fail_damaged("a string heap has no signature");

    std::map<std::uint64_t, std::uint64_t> sizes;
    for (std::uint64_t position = header.size(); position + header.size() <= heap_size;) {
        const std::uint64_t size = read_size();
        const std::uint64_t index = little_endian(header.substr(0, 2));
        // Object 0 is free space, whose size includes its header.
        const std::uint64_t extent = index == 0 ? size : header.size() + round_up(size);
        if (extent < header.size() || std::max(size, extent) > heap_size - position)
            node.fail_damaged(concat("a string heap has an object of ", size, " bytes"));
        if (index != 0) sizes[index] = size;
        position += extent;
        file.ignore(static_cast<std::streamsize>(extent - header.size()));
    }
    return sizes;
}

/// Throws `InputError` unless HDF5 can safely `read` these `count` strings. Needs the lock.
inline void validate_string_heaps(const Node& node, std::size_t count, const Read& read) {
    const Handle owner(node.check(H5Iget_file_id(node.id())));
    const Handle properties(node.check(H5Fget_create_plist(owner)));
    std::size_t address_size = 0;
    std::size_t length_size = 0;
    hsize_t base_address = 0;
    node.check(H5Pget_sizes(properties, &address_size, &length_size));
    node.check(H5Pget_userblock(properties, &base_address));
    // An external link may have led to another file than `node.file()`.
    std::string path(node.check(H5Fget_name(owner, nullptr, 0)), '\0');
    H5Fget_name(owner, path.data(), path.size() + 1);
    // The process may also have the file open for writing, as h5py does for a backed AnnData.
    H5Fflush(owner, H5F_SCOPE_LOCAL);
    std::ifstream file(path, std::ios::binary);

    const std::size_t reference_size = 4 + address_size + 4;
    const std::string references = read_string_references(count, reference_size, read);
    std::map<std::uint64_t, std::map<std::uint64_t, std::uint64_t>> heaps;
    for (std::size_t start = 0; start < references.size(); start += reference_size) {
        const auto read_field = [&](std::size_t offset, std::size_t size) -> std::uint64_t {
            return little_endian(std::string_view(references).substr(start + offset, size));
        };
        const std::uint64_t address = read_field(4, address_size);
        if (address == 0) continue;
        auto& sizes = heaps[address];
        if (sizes.empty())
            sizes = read_heap_object_sizes(node, file, base_address + address, length_size);
        const auto object = sizes.find(read_field(4 + address_size, 4));
        if (object == sizes.end() || object->second != read_field(0, 4))
            node.fail_damaged(concat("string ", start / reference_size + 1, " is not in its heap"));
    }
}

}  // namespace scena::inline SCENA_ABI::hdf5::detail

#endif
