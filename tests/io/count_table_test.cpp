#include "scena/core/random.hpp"
#include "scena/io/read_counts.hpp"
#include "scena/io/read_matrix.hpp"
#include "scena/io/write_counts.hpp"
#include "support/scratch.hpp"

namespace scena::test {

namespace {

Counts counts_from(std::string_view text, const CountsOptions& options = {},
                   const Context& context = {}) {
    return read_counts(Scratch().write("counts.csv", text), options, context);
}

void check_small_table(const Counts& counts, const Names& cells = {"a", "b", "c"}) {
    CHECK(counts.genes().names() == Names{"ACTB", "TP53"});
    REQUIRE(counts.cells() == cells);
    CHECK(to_dense(counts.matrix()) == Matrix{{0, 12, 1.5F}, {3, 0, 1500}});
}

}  // namespace

TEST_CASE("counts read the same however they were saved") {
    for (const auto& text : saved_variants("gene,a,b,c\nACTB,0,12,1.5\nTP53,3,0,1500\n")) {
        CAPTURE(text);
        check_small_table(counts_from(text));
    }
}

TEST_CASE("counts in the layouts of R, pandas, featureCounts, GEO and GCT") {
    for (const char* text :
         {"\"a\" \"b\" \"c\"\n\"ACTB\" 0 12 1.5\n\"TP53\" 3 0 1.5e+03\n",
          ",a,b,c\nACTB,0.0,12.0,1.5\nTP53,3.0,0.0,1500.0\n",
          ",gene,a,b,c\n0,ACTB,0,12,1.5\n1,TP53,3,0,1500\n",
          "# Program:featureCounts\nGeneid\tChr\tStart\tEnd\tStrand\tLength\ta\tb\tc\n"
          "ACTB\t7\t1\t9\t-\t9\t0\t12\t1.5\nTP53\t17;17\t1;5\t3;9\t+;+\t8\t3\t0\t1500\n",
          "!Series_title\t\"x\"\n!series_matrix_table_begin\n\"ID_REF\"\ta\tb\tc\nACTB\t0\t12\t1."
          "5\n"
          "TP53\t3\t0\t1500\n!series_matrix_table_end\n",
          "id,a,b,c,symbol\nENSG00000075624,0,12,1.5,ACTB\nENSG00000141510,3,0,1500,TP53\n",
          "#1.2\n2\t3\nName\tDescription\ta\tb\tc\nENSG00000075624.1\tACTB\t0\t12\t1.5\n"
          "ENSG00000141510.2\tTP53\t3\t0\t1500\n",
          "#1.3\n2\t3\t1\t1\nid\tn\ta\tb\tc\nage\tna\t1\t2\t3\nACTB\t7\t0\t12\t1."
          "5\nTP53\t8\t3\t0\t1500\n",
          "cell,ACTB,TP53\na,0,3\nb,12,0\nc,1.5,1500\n",
          "gene,a,b,c,Total\nACTB,0,12,1.5,13.5\nTP53,3,0,1500,1503\nTotal,3,12,1501.5,1516.5\n"}) {
        CAPTURE(text);
        check_small_table(counts_from(text));
    }
    check_small_table(counts_from("ACTB,0,12,1.5\nTP53,3,0,1500\n"), {"cell1", "cell2", "cell3"});
    check_small_table(counts_from("2,3,7\nACTB,0,12,1.5\nTP53,3,0,1500\n"), {"2", "3", "7"});
    check_small_table(counts_from(",0,1,2\nACTB,0,12,1.5\nTP53,3,0,1500\n"), {"0", "1", "2"});
    check_small_table(counts_from(",ACTB,TP53\na,0,3\nb,12,0\nc,1.5,1500\n",
                                  {.orientation = Orientation::cells_in_rows}));
}

TEST_CASE("barcodes show that cells are in rows, whatever the corner says") {
    const auto counts =
        counts_from("gene,A,B,C\nAAACCTGAGCGTAGTG-1,1,2,3\nAAACCTGAGCGTAGTC-1,4,5,6\n");
    CHECK(counts.genes().names() == Names{"A", "B", "C"});
    CHECK(counts_from("cell_id,cell1,cell2\nA,1,2\nB,3,4\nC,5,6\n").gene_count() == 3);
}

TEST_CASE("a first column of numbers is names only if it can be") {
    CHECK(counts_from("gene,a,b\n60,1,2\n7157,3,4\n").genes().names() == Names{"60", "7157"});
    CHECK(counts_from("a,b,c\n0,1,2\n3,3,4\n").cell_count() == 3);
    CHECK(counts_from("1,2,0\n3,3,4\n").gene_count() == 2);
}

TEST_CASE("bad counts are refused with the file, the line and the cause") {
    const auto refused = [](const std::string& rows,
                            std::initializer_list<std::string_view> parts) {
        check_throws_input_error(
            [&] { return counts_from("gene,a,b,c\nA,1,2,3\nB,1,2,3\n" + rows); }, parts);
    };
    refused("C,1,2", {"counts.csv, line 4", "3 fields where the table has 4", "cut off"});
    refused("C,1,2,3,4\n", {"line 4", "5 fields"});
    refused("C,many,2,3\n", {"line 4", "row 'C'", "('a')", "'many' is not a number"});
    refused("C,1,-2,3\n", {"line 4", "negative"});
    refused("C,1,inf,3\n", {"line 4", "not a finite count"});
    refused("C,1,1e300,3\n", {"line 4", "not a finite count"});
    refused("C,1,,3\n", {"line 4", "missing"});
    refused("C,1,\"1,500\",3\n", {"row 'C'", "thousands"});
    check_throws_input_error([] { return counts_from("gene;a;b\nA;1.500;2\n"); },
                             {"'1.500' is ambiguous"});
    check_throws_input_error([] { return counts_from(""); }, {"counts.csv: is empty"});
    check_throws_input_error([] { return counts_from("gene,a,b\n"); }, {"no rows"});
    check_throws_input_error([] { return counts_from("gene,a,b\nA,1,2,3\nB,1,2,3\n"); },
                             {"line 1", "name every column"});
    check_throws_input_error([] { return counts_from("\xff\xfeg"); }, {"UTF-16"});
    check_throws_input_error(
        [] { return counts_from("#1.2\n9\t1\nName\tDescription\ta\nA\tx\t1\n"); },
        {"announces 9 rows"});
    check_throws_input_error([] { return read_counts("no/such/file.csv"); },
                             {"file.csv: cannot be opened"});
}

TEST_CASE("repeats are summed, summary rows dropped, and dates kept apart") {
    const Scratch scratch;
    Notes notes;
    const CountsFile file(
        scratch.write(
            "c.csv", "gene,a,b\nA,1,0\n1-Mar,2,2\nA,4,8\n1-Mar,3,3\n41159,0,1\n__no_feature,9,9\n"),
        {}, notes.context);
    CHECK(file.genes().names() == Names{"A", "1-Mar", "1-Mar_2", "41159"});
    CHECK(to_dense(collect(file).matrix()) == Matrix{{5, 8}, {2, 2}, {3, 3}, {0, 1}});
    REQUIRE(file.dropped().size() == 2);
    CHECK(file.dropped()[1].name == "__no_feature");
    CHECK(contains(notes.text, "summed (1): 'A'"));
    CHECK(contains(notes.text, "dates, kept as they are (3)"));
}

TEST_CASE("a gene map renames ids and keeps them for matching") {
    const Scratch scratch;
    const Path map = scratch.write("map.tsv",
                                   "Gene stable ID\tGene name\tNCBI gene "
                                   "ID\nENSG00000075624\tACTB\t60\nENSG00000141510\tTP53\t7157\n");
    const Counts counts =
        counts_from("gene,a,b,c\nENSG00000075624.9,0,12,1.5\n7157,3,0,1500\n", {.gene_map = map});
    check_small_table(counts);
    CHECK(counts.genes().positions_in(GeneIndex({"ENSG00000141510", "60"})) == Indices{1, 0});
}

TEST_CASE("random counts survive every written format, with any number of threads") {
    const Scratch scratch;
    Random random(1, "round trip");
    Matrix dense(150, 700);
    for (float& value : dense.reshaped()) {
        const auto full = static_cast<float>(random.below(Index{1} << random.below(28)));
        value = random.uniform() < 0.6 ? 0 : random.uniform() < 0.9 ? full : full / 7;
    }
    Names genes = numbered_names("G", 150);
    genes[0] = "=1+1";
    genes[1] = "a \"b\", c";
    genes[2] = "#hash";
    const Counts counts(GeneIndex(genes), numbered_names("cell", 700), to_sparse(dense));
    for (const std::string name :
         {"x.csv", "x.tsv", "x.mtx", SCENA_HAVE_HDF5 != 0 ? "x.h5ad" : "y.csv"}) {
        CAPTURE(name);
        write_counts(counts, scratch / name, {.memory = 1'500'000});
        const Counts back = read_counts(scratch / name, {}, {.threads = 3});
        CHECK(back.genes().names() == genes);
        CHECK(back.cells() == counts.cells());
        CHECK(to_dense(back.matrix()) == dense);
    }
    check_throws_input_error(
        [&] {
            return read_counts(scratch.write("bad.csv", scratch.read("x.csv") + "last,1\n"), {},
                               {.threads = 3});
        },
        {"line 152"});
    check_throws_input_error([&] { return read_counts(scratch / "x.csv", {}, {.memory = 10'000}); },
                             {"memory budget"});
    check_throws_input_error([&] { write_counts(counts, scratch / "x.xlsx"); }, {".mtx"});
}

TEST_CASE("a refusal names the memory for the whole file") {
    std::string text = "gene,a,b,c,d\n";
    for (int g = 0; g < 100'000; ++g) text += concat('G', g, ",1,2,3,4\n");
    const Scratch scratch;
    const Path path = scratch.write("long.csv", text);
    const auto requested_values = [&](std::size_t memory) {
        try {
            static_cast<void>(read_counts(path, {}, {.threads = 1, .memory = memory}));
        } catch (const MemoryError& error) {
            const std::string message = error.what();
            REQUIRE(contains(message, "MB and"));
            return std::stod(message.substr(message.find(" needs ") + 7));
        }
        return 0.0;
    };
    const double megabytes = requested_values(100'000);
    REQUIRE(megabytes > 0);
    CHECK(requested_values(static_cast<std::size_t>(megabytes * (1 << 20))) == 0);
}

TEST_CASE("a labelled matrix may hold negative and missing values") {
    const Scratch scratch;
    const auto matrix = read_matrix(scratch.write("m.csv", ",A,B\nA,1,NA\nB,-0.5,1\n"));
    CHECK(matrix.columns == Names{"A", "B"});
    CHECK(std::isnan(matrix.values(0, 1)));
    CHECK(matrix.values(1, 0) == -0.5F);
    CHECK(read_gene_matrix(scratch.write("bare.txt", "1 0.5\n0.5 1\n")).values ==
          Matrix{{1, 0.5F}, {0.5F, 1}});
    check_throws_input_error(
        [&] { return read_gene_matrix(scratch.write("m.csv", ",B,A\nA,0,1\nB,1,0\n")); },
        {"different orders"});
    check_throws_input_error(
        [&] { return read_gene_matrix(scratch.write("m.csv", ",A,B\nA,0,1\n")); }, {"not square"});
}

}  // namespace scena::test
