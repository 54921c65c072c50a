#include "scena/io/read_cell_table.hpp"
#include "scena/io/read_counts.hpp"
#include "support/scratch.hpp"

// The layouts of vendors and pipelines, and what in them is no gene.

namespace scena::test {

namespace {

using Files = std::vector<std::pair<std::string, std::string>>;

const std::string genes_by_cells =
    "%%MatrixMarket matrix coordinate integer general\n2 3 3\n1 1 5\n2 1 7\n2 3 1\n";
const std::string cells_by_genes =
    "%%MatrixMarket matrix coordinate integer general\n3 2 3\n1 1 5\n1 2 7\n3 2 1\n";
const std::string two_genes = "E1\tCD4\nE2\tLYZ\n";
const std::string three_cells = "x\ny\nz\n";

Counts read_among(const Files& files, const std::string& given = ".",
                  const CountsOptions& options = {}) {
    const Scratch scratch;
    for (const auto& [name, text] : files) scratch.write(name, text);
    return read_counts(scratch / given, options);
}

void check_two_genes(const Counts& counts) {
    REQUIRE(counts.genes().names() == Names{"CD4", "LYZ"});
    REQUIRE(counts.cells() == Names{"x", "y", "z"});
    CHECK(to_dense(counts.matrix()) == Matrix{{5, 0, 0}, {7, 0, 1}});
}

/// A table of ones.
Counts read_named(const std::string& corner, const Names& rows, const Names& columns,
                  const CountsOptions& options = {}) {
    std::string text = corner;
    std::string ones;
    for (const auto& name : columns) {
        text += ',' + name;
        ones += ",1";
    }
    for (const auto& name : rows) text += concat('\n', name, ones);
    return read_among({{"t.csv", text}}, "t.csv", options);
}

}  // namespace

TEST_CASE("the lists beside a matrix are found under each maker's names") {
    const std::string symbols = "CD4\nLYZ\n";
    for (const Files& files : std::vector<Files>{
             {{"DGE_filtered/count_matrix.mtx", cells_by_genes},
              {"DGE_filtered/all_genes.csv",
               "gene_id,gene_name,genome\nE1,CD4,hg38\nE2,LYZ,hg38\n"},
              {"DGE_filtered/cell_metadata.csv", "bc_wells,sample\nx,a\ny,a\nz,b\n"}},
             {{"DGE.mtx", cells_by_genes},
              {"all_genes.csv", "Run 7\n\ngenome,gene_name\nhg38,CD4\nhg38,LYZ\n"},
              {"cell_metadata.csv", "sep=;\nsample;bc_wells\na;x\na;y\nb;z\n"}},
             {{"alevin/quants_mat.mtx", cells_by_genes},
              {"alevin/quants_mat_cols.txt", symbols},
              {"alevin/quants_mat_rows.txt", three_cells}},
             {{"cells_x_genes.total.mtx", cells_by_genes},
              {"cells_x_genes.genes.txt", "E1\nE2\n"},
              {"cells_x_genes.genes.names.txt", symbols},
              {"cells_x_genes.barcodes.txt", three_cells}},
             {{"E-1.counts.mtx", genes_by_cells},
              {"E-1.counts.mtx_rows", two_genes},
              {"E-1.counts.mtx_cols", three_cells}},
             {{"outs/filtered_gene_bc_matrices/hg19/matrix.mtx", genes_by_cells},
              {"outs/filtered_gene_bc_matrices/hg19/genes.tsv", two_genes},
              {"outs/filtered_gene_bc_matrices/hg19/barcodes.tsv", three_cells}},
             {{"GSM1_matrix_day2.mtx", genes_by_cells},
              {"GSM1_genes_day2.tsv", two_genes},
              {"GSM1_barcodes_day2.tsv", three_cells},
              {"GSM1_barcodes_day1.tsv", "p\nq\nr\n"}},
             {{"GSM1_matrix.mtx", genes_by_cells},
              {"GSE9_features.tsv", two_genes},
              {"GSM1_barcodes.tsv", three_cells}},
             {{"m.mtx", genes_by_cells},
              {"genes.csv", "\"\",\"x\"\n\"1\",\"CD4\"\n\"2\",\"LYZ\"\n"},
              {"cells.csv", three_cells}},
             {{"m.mtx", genes_by_cells},
              {"genes.tsv", "CD4\t81\nLYZ\t81\n"},
              {"barcodes.tsv", three_cells}},
             {{"m.mtx", genes_by_cells},
              {"genes.tsv", "CD4\tENSG00000010610\nLYZ\tENSG00000090382\n"},
              {"barcodes.tsv", three_cells}}}) {
        CAPTURE(files[1].second);
        CAPTURE(files[1].first);
        check_two_genes(read_among(files));
    }
}

TEST_CASE("STARsolo's other matrices, and one genome of two") {
    Files files{{"features.tsv", two_genes},
                {"barcodes.tsv", three_cells},
                {"matrix.mtx", genes_by_cells},
                {"UniqueAndMult-EM.mtx", genes_by_cells}};
    check_two_genes(read_among(files));
    check_two_genes(read_among(files, "UniqueAndMult-EM.mtx"));
    for (auto& file : files) file.first.insert(0, "mm10/");
    files.emplace_back("hg19/matrix.mtx", "");
    check_two_genes(read_among(files, ".", {.layer = "mm10"}));
    check_throws_input_error([&] { return read_among(files); }, {"'hg19', 'mm10'"});
    check_throws_input_error([&] { return read_among(files, "mm10", {.layer = "hg19"}); },
                             {"no layers"});
}

TEST_CASE("a square matrix is turned by its maker's names") {
    const Counts counts = read_among(
        {{"count_matrix.mtx", "%%MatrixMarket matrix coordinate integer general\n2 2 1\n1 2 5\n"},
         {"all_genes.csv", "gene_id,gene_name\nE1,CD4\nE2,LYZ\n"}});
    CHECK(to_dense(counts.matrix()) == Matrix{{0, 0}, {5, 0}});
}

TEST_CASE("genes are not numbered while a list of their length lies beside them") {
    const Names ids{"AT1G01010", "AT1G01020"};
    CHECK(read_among({{"m.mtx", cells_by_genes}, {"loci.txt", "AT1G01010\nAT1G01020\n"}})
              .genes()
              .names() == ids);
    check_throws_input_error(
        [] { return read_among({{"m.mtx", genes_by_cells}, {"loci.txt", "p\nq\n"}}); },
        {"loci.txt: may list the genes"});
    CHECK(
        read_among(
            {{"m.mtx", genes_by_cells}, {"labels.txt", "cell1\ncell2\ncell3\n"}, {"notes.txt", ""}})
            .gene_count() == 2);
}

TEST_CASE("alevin-fry's three states of a gene are one gene") {
    const Files files{{"quants_mat.mtx",
                       "%%MatrixMarket matrix array real general\n1 6\n1\n2\n10\n20\n100\n200\n"},
                      {"quants_mat_cols.txt", "A\nB\nA-U\nB-U\nA-A\nB-A\n"},
                      {"quants_mat_rows.txt", "x\n"}};
    CHECK(to_dense(read_among(files).matrix()).reshaped() == Eigen::Vector2f(101, 202));
    CHECK(to_dense(read_among(files, ".", {.layer = "total"}).matrix()).reshaped() ==
          Eigen::Vector2f(111, 222));
}

TEST_CASE("tables of Rhapsody, MERSCOPE and mixed modalities") {
    const char* const rhapsody =
        "####\n## Sample: a\n####\n"
        "Cell_Index,CD4|NM_000616.4|Reference_end,LYZ|NM_000239.2|PolyA_1,CD4:SK3|CD4|AHS0032|"
        "pAbO\n"
        "x,5,7,90\ny,0,0,80\nz,0,1,70\n";
    for (const char* text :
         {rhapsody, "Cell_Index,CD4,LYZ\nx,5,7\ny,0,0\nz,0,1\nTotal,5,8\n",
          "CD4,LYZ,cell\n5,7,x\n0,0,y\n0,1,z\n",
          "cell,CD4,LYZ,Blank-1,Blank-2\nx,5,7,1,0\ny,0,0,0,1\nz,0,1,0,0\n",
          "gene,modality,x,y,z\nCD4,RNA,5,0,0\nLYZ,RNA,7,0,1\nCD4,protein,50,60,70\n"}) {
        CAPTURE(text);
        check_two_genes(read_among({{"t.csv", text}}, "t.csv"));
    }
    CHECK(read_among({{"t.csv", "a,b,gene\n5,0,CD4\n0,1,LYZ\n"}}, "t.csv").genes().names() ==
          Names{"CD4", "LYZ"});
}

TEST_CASE("CosMx's cells are named by number and field, in the counts and in their table") {
    const Scratch scratch;
    const CountsFile file(scratch.write("e.csv",
                                        "fov,cell_ID,cell,CD4,Negative1,SystemControl12\n1,0,c_0,"
                                        "99,0,0\n1,1,c_1,5,1,0\n2,0,c_2,99,0,0\n2,1,c_3,6,0,1\n"));
    REQUIRE(file.cells() == Names{"1_1", "1_2"});
    REQUIRE(file.genes().names() == Names{"CD4"});
    CHECK(to_dense(collect(file).matrix()) == Matrix{{5, 6}});
    Names dropped;
    for (const auto& each : file.dropped()) dropped.push_back(each.name);
    CHECK(dropped == Names{"Negative1", "SystemControl12", "0_1", "0_2", "fov", "cell"});
    const Path cells = scratch.write("m.csv", "fov,cell_ID,Area\n2,1,20\n1,1,10\n");
    CHECK(find_column(read_cell_table(cells, file.cells()), "area").values == Names{"10", "20"});
}

TEST_CASE("names tell other features from the genes that resemble them") {
    const Names genes{"ADT1",    "adt-2",     "blanks", "CITED2", "CHRNA7", "NEGR1",
                      "CHR11.1", "zgc:123.1", "ab",     "PEAK1",  "GRN"};
    const Names others{"CD3_TotalSeqB",
                       "ADT_CD4",
                       "CD8.pAbO",
                       "Hashtag1",
                       "chr1:100-600",
                       "chrX-5-90",
                       "NegPrb3",
                       "BLANK_0006",
                       "NegControlProbe_00042",
                       "UnassignedCodeword_0003",
                       "antisense_PROKR2",
                       "FalseCode7"};
    Names all = others;
    all.insert(all.end(), genes.begin(), genes.end());
    CHECK(read_named("gene", all, {"cell1", "cell2"}).genes().names() == genes);
    CHECK(read_named("gene", {"chr1:1-5", "chr2:1-5"}, {"cell1", "cell2"}).gene_count() == 2);
}

TEST_CASE("a table that leaves its orientation in doubt is refused") {
    Names wells;
    for (int w = 0; w < 24; ++w) wells.push_back(concat("P1_", "ABCD"[w / 6], w % 6 + 1));
    const Names loci = numbered_names("Bradi1g", 60);
    const Names symbols{"CD4",  "CD8A", "MS4A1",  "NKG7", "FCGR3A",
                        "IL7R", "CCR7", "S100A4", "FOXP3"};
    const auto refused = [](const Names& rows, const Names& columns) {
        check_throws_input_error([&] { return read_named("", rows, columns); },
                                 {"cells_in_rows", "genes_in_rows"});
    };
    refused(wells, numbered_names("Bradi1g", 20));
    refused(numbered_names("s", 20), loci);
    refused(numbered_names("s", 99), symbols);
    CHECK(read_named("", wells, loci, {.orientation = Orientation::cells_in_rows}).cells() ==
          wells);
    CHECK(read_named("", wells, numbered_names("AT1G0", 60)).cells() == wells);
    CHECK(read_named("", loci, wells).cells() == wells);
    CHECK(read_named("", symbols, numbered_names("s", 99)).genes().names() == symbols);
    CHECK(read_named("gene", numbered_names("s", 20), loci).gene_count() == 20);
}

TEST_CASE("genes are not summed by a placeholder or a label") {
    CHECK(read_among(
              {{"t.csv", "id,symbol,x,y\nE1,None,1,1\nE2,unknown,1,1\nE3,None,1,1\nE4,A,1,1\n"}},
              "t.csv")
              .genes()
              .names() == Names{"E1", "E2", "E3", "A"});
    CHECK(read_named("gene", {"unknown", "A", "unknown"}, {"x", "y"}).gene_count() == 3);
    std::string biotypes;
    for (const auto& name : numbered_names("E", 9)) biotypes += name + "\tprotein_coding\n";
    CHECK(read_among({{"m.mtx", "%%MatrixMarket matrix coordinate integer general\n9 1 1\n1 1 1\n"},
                      {"genes.tsv", biotypes}})
              .gene_count() == 9);
}

}  // namespace scena::test
