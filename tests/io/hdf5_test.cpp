#include "scena/io/hdf5/numbers.hpp"
#include "scena/io/hdf5/texts.hpp"
#include "scena/io/output/h5ad_writer.hpp"
#include "scena/io/read_counts.hpp"
#include "support/scratch.hpp"

#if SCENA_HAVE_HDF5

namespace scena::test {

namespace {

/// Writes x.h5ad with 2 genes, 3 cells, an embedding and two columns of the cells.
Path write_small_h5ad(const Scratch& scratch) {
    const Counts counts =
        read_counts(scratch.write("x.csv", "gene,c1,c2,c3\nCD3E,1,0,7\nLYZ,0,2,3\n"));
    H5adWriter file(scratch / "x.h5ad", counts.genes().names(), counts.cells());
    file.add_counts("X", counts);
    file.add_matrix("obsm/X_pca", Matrix{{1, 2}, {3, 4}, {5, 6}});
    file.add_column("obs", {"label", {"T\ncell", "", "B"}});
    file.add_column("obs", {"age", {"4", "5", "6"}, ColumnType::integer});
    CHECK_FALSE(exists(scratch / "x.h5ad"));
    file.close();
    return scratch / "x.h5ad";
}

}  // namespace

TEST_CASE("the .h5ad writer stores counts, matrices and typed columns") {
    const Scratch scratch;
    const Path path = write_small_h5ad(scratch);
    const CountsFile file(path);
    CHECK(file.genes().names() == Names{"CD3E", "LYZ"});
    CHECK(file.cells() == Names{"c1", "c2", "c3"});
    CHECK(to_dense(read_counts(path).matrix()) == Matrix{{1, 0, 7}, {0, 2, 3}});
    REQUIRE(file.cell_columns() == Names{"label", "age"});
    CHECK(file.read_cell_column(0).values == Names{"T\ncell", "", "B"});
    CHECK(file.read_cell_column(1).values == Names{"4", "5", "6"});
    CHECK(file.read_cell_column(1).type == ColumnType::integer);

    const hdf5::Node root(path);
    CHECK(hdf5::text_attribute(root["X"], "encoding-type") == "csr_matrix");
    std::vector<float> embedding(6);
    hdf5::Numbers(root["obsm"]["X_pca"], {}).read({0, 3}, {0, 2}, embedding.data());
    CHECK(embedding == std::vector<float>{1, 2, 3, 4, 5, 6});
}

TEST_CASE("a corrupt string heap throws instead of hanging the HDF5 library") {
    const Scratch scratch;
    write_small_h5ad(scratch);
    std::string bytes = scratch.read("x.h5ad");
    bytes.replace(bytes.find("GCOL") + 16, 200, 200, '\0');
    check_throws_input_error([&] { return read_counts(scratch.write("corrupt.h5ad", bytes)); },
                             {"corrupt.h5ad", "string heap"});
}

#if SCENA_HAVE_ZSTD
TEST_CASE("reading leaves no decode-only zstd filter in the HDF5 library") {
    const Scratch scratch;
    const hdf5::Lock lock;
    const bool was_available = H5Zfilter_avail(hdf5::zstd_filter) > 0;
    static_cast<void>(read_counts(write_small_h5ad(scratch)));
    CHECK((H5Zfilter_avail(hdf5::zstd_filter) > 0) == was_available);

    // As after reading a zstd dataset. Another user of the library must then be able to write one.
    hdf5::register_filter<hdf5::zstd_filter>();
    const std::vector<float> values(1000, 3);
    const hsize_t size = values.size();
    {
        const hdf5::Handle file(
            H5Fcreate((scratch / "zstd.h5").c_str(), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT));
        const hdf5::Handle properties(H5Pcreate(H5P_DATASET_CREATE));
        H5Pset_chunk(properties, 1, &size);
        H5Pset_filter(properties, hdf5::zstd_filter, H5Z_FLAG_MANDATORY, 0, nullptr);
        const hdf5::Handle space(H5Screate_simple(1, &size, nullptr));
        const hdf5::Handle dataset(
            H5Dcreate2(file, "x", H5T_NATIVE_FLOAT, space, H5P_DEFAULT, properties, H5P_DEFAULT));
        REQUIRE(H5Dwrite(dataset, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) >=
                0);
        CHECK(H5Dget_storage_size(dataset) < 100);
    }
    std::vector<float> read;
    hdf5::Numbers(hdf5::Node(scratch / "zstd.h5")["x"], {}).read({0, 1000}, read);
    CHECK(read == values);
}
#endif

}  // namespace scena::test

#endif
