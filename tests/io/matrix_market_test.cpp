#include "scena/core/random.hpp"
#include "scena/io/read_counts.hpp"
#include "support/scratch.hpp"

namespace scena::test {

namespace {

Counts market_from(const std::string& kind, const std::string& body) {
    return read_counts(
        Scratch().write("m.mtx", concat("%%MatrixMarket matrix ", kind, "\n% a comment\n", body)));
}

}  // namespace

TEST_CASE("Matrix Market entries may come in any order and repeat") {
    Random random(3, "triplets");
    Matrix expected = Matrix::Zero(9, 7);
    std::string body = "9 7 150\n";
    for (int entry = 0; entry < 150; ++entry) {
        const Index row = random.below(9);
        const Index column = random.below(7);
        const Index value = random.below(4);
        expected(row, column) += static_cast<float>(value);
        body += concat(row + 1, "\t ", column + 1, ' ', value, "\r\n");
    }
    const SparseCells read = market_from("coordinate integer general", body).matrix();
    const SparseCells tidy = to_sparse(expected);
    CHECK(read.genes == tidy.genes);
    CHECK(read.values == tidy.values);
    CHECK(read.offsets == tidy.offsets);
}

TEST_CASE("Matrix Market's other kinds") {
    CHECK(to_dense(market_from("coordinate pattern symmetric", "2 2 2\n1 1\n2 1\n").matrix()) ==
          Matrix{{1, 1}, {1, 0}});
    CHECK(to_dense(market_from("array real general", "2 2\n1\n2\n0\n4.5\n").matrix()) ==
          Matrix{{1, 0}, {2, 4.5F}});
}

TEST_CASE("a damaged Matrix Market file is refused") {
    const auto refused = [](const std::string& body,
                            std::initializer_list<std::string_view> parts) {
        check_throws_input_error([&] { return market_from("coordinate real general", body); },
                                 parts);
    };
    refused("2 2 1\n3 1 1\n", {"m.mtx, line 4", "outside the 2 x 2"});
    refused("2 2 1\n0 1 1\n", {"start at 1"});
    refused("2 2 2\n1 1 1\n", {"announces 2 entries and has 1", "cut off"});
    refused("2 2 1\n1 1\n", {"line 4", "a row, a column and a value"});
    refused("2 2 1\n1 1 -1\n", {"negative"});
    refused("2 2 999999999999999\n1 1 1\n", {"cut off"});
    refused("99999999999 2 1\n1 1 1\n", {"exceed the limit"});
    refused("2 100000000 1\n1 1 1\n", {"not credible"});
    refused("", {"ends before"});
}

TEST_CASE("a 10x folder with prefixed names, antibodies and a repeated symbol") {
    const Scratch scratch;
    scratch.write(
        "run/GSM1_matrix.mtx",
        "%%MatrixMarket matrix coordinate integer general\n4 2 4\n4 1 9\n3 1 2\n1 1 1\n2 2 5\n");
    scratch.write("run/GSM1_features.tsv",
                  "E1\tA\tGene Expression\nE2\tB\tGene Expression\nE3\tA\tGene "
                  "Expression\nCD3\tB\tAntibody Capture\n");
    scratch.write("run/GSM1_barcodes.tsv", "AA-1\nCC-1\n");
    const Counts counts = read_counts(scratch / "run");
    CHECK(counts.genes().names() == Names{"A", "B"});
    CHECK(counts.cells() == Names{"AA-1", "CC-1"});
    CHECK(to_dense(counts.matrix()) == Matrix{{3, 0}, {0, 5}});
    CHECK(counts.genes().positions_in(GeneIndex({"E2", "E3"})) == Indices{1, 0});
    scratch.write("run/GSM1_barcodes.tsv", "AA-1\n");
    check_throws_input_error([&] { return read_counts(scratch / "run"); },
                             {"barcodes.tsv: lists 1 cells and the matrix has 2"});
    std::filesystem::remove(scratch / "run/GSM1_features.tsv");
    check_throws_input_error([&] { return read_counts(scratch / "run"); }, {"features.tsv"});
    scratch.write("run/GSM2_matrix.mtx", "");
    check_throws_input_error([&] { return read_counts(scratch / "run"); },
                             {"several matrices", "GSM2_matrix.mtx"});
}

}  // namespace scena::test
