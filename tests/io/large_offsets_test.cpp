#include "scena/io/read_counts.hpp"
#include "scena/io/write_counts.hpp"
#include "support/scratch.hpp"

#if SCENA_HAVE_HDF5

namespace scena::test {

// Chunks that are never written take no room, so the file is small.
TEST_CASE("cells stream from beyond 2^32 stored entries") {
    constexpr Index genes = 70'000;
    constexpr Index cells = 62'000;
    const Scratch scratch;
    const Path path = scratch / "huge.h5ad";
    const SparseCells nothing{.gene_count = genes, .offsets = std::vector<std::int64_t>(cells + 1)};
    write_counts(Counts(GeneIndex(numbered_names("g", genes)), numbered_names("c", cells), nothing),
                 path);

    std::vector<std::int64_t> offsets(cells + 1);
    for (Index c = 0; c < cells; ++c) offsets[c] = c * genes;
    offsets[cells] = offsets[cells - 1] + 2;
    REQUIRE(offsets[cells - 1] > Index{1} << 32);
    {
        const hdf5::Lock lock;
        const hdf5::Handle file(H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT));
        const auto open = [&](const char* name) {
            return hdf5::Handle(H5Dopen2(file, name, H5P_DEFAULT));
        };
        // The writer gave its empty matrix offsets of 32 bits.
        const hsize_t count = offsets.size();
        REQUIRE(H5Ldelete(file, "X/indptr", H5P_DEFAULT) >= 0);
        const hdf5::Handle wide(H5Dcreate2(file, "X/indptr", H5T_NATIVE_INT64,
                                           hdf5::Handle(H5Screate_simple(1, &count, nullptr)),
                                           H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
        REQUIRE(H5Dwrite(wide, H5T_NATIVE_INT64, H5S_ALL, H5S_ALL, H5P_DEFAULT, offsets.data()) >=
                0);
        const auto size = static_cast<hsize_t>(offsets[cells]);
        const hsize_t first = size - 2;
        const hsize_t two = 2;
        const std::array<std::int32_t, 2> last_cell{5, genes - 1};
        for (const char* name : {"X/indices", "X/data"}) {
            const hdf5::Handle list = open(name);
            REQUIRE(H5Dset_extent(list, &size) >= 0);
            const hdf5::Handle space(H5Dget_space(list));
            H5Sselect_hyperslab(space, H5S_SELECT_SET, &first, nullptr, &two, nullptr);
            REQUIRE(H5Dwrite(list, H5T_NATIVE_INT32,
                             hdf5::Handle(H5Screate_simple(1, &two, nullptr)), space, H5P_DEFAULT,
                             last_cell.data()) >= 0);
        }
    }
    SparseCells chunk;
    open_counts(path, {}, {.memory = std::size_t{100} << 20}).read({cells - 1, 1}, chunk);
    CHECK(chunk.genes == std::vector<std::int32_t>{5, genes - 1});
    CHECK(chunk.values == std::vector<float>{5, genes - 1});
}

}  // namespace scena::test

#endif
