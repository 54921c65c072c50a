#include "scena/io/read_cell_table.hpp"
#include "support/scratch.hpp"

namespace scena::test {

namespace {

CellTable cells_from(std::string_view text, const Names& cells = {"c1", "c2", "c3"}) {
    return read_cell_table(Scratch().write("cells.csv", text), cells);
}

}  // namespace

TEST_CASE("cell tables read the same however they were saved") {
    for (const auto& text :
         saved_variants("cell,Cell Type,age\nc3,T cell,NA\nc9,NK,1\nc1,B,2.5\nc2,T cell,3\n")) {
        CAPTURE(text);
        const CellTable table = cells_from(text);
        CHECK(find_column(table, "cell_type").values == Names{"B", "T cell", "T cell"});
        CHECK(find_column(table, "age").values == Names{"2.5", "3", ""});
    }
}

TEST_CASE("labels in every usual layout") {
    Names texts = saved_variants("cell,label\nc2,y\nc1,x\nc3,x\n");
    texts.insert(texts.end(),
                 {"c1,x\nc2,y\nc3,x\n", "\"label\"\n\"c1\" \"x\"\n\"c2\" \"y\"\n\"c3\" \"x\"\n",
                  "label\nx\ny\nx\n", "x\ny\nx\n", ",label,barcode\n0,x,c1\n1,y,c2\n2,x,c3\n",
                  "cell,label,remark\nc1,x,\"two\nlines, here\"\nc2,y,\nc3,x,\n"});
    for (const auto& text : texts) {
        CAPTURE(text);
        CHECK(cells_from(text).columns.at(0).values == Names{"x", "y", "x"});
    }
    CHECK(cells_from("label\nT cell\nB cell\nT cell\n").columns.at(0).values ==
          Names{"T cell", "B cell", "T cell"});
    CHECK(cells_from("cell,label\nAA.1,x\n", {"AA-1"}).columns.at(0).values == Names{"x"});
}

TEST_CASE("a cell table that does not fit is refused") {
    check_throws_input_error([] { return cells_from("cell,label\nc1,x\nd2,y\n"); },
                             {"cells.csv lacks 2 of the 3 cells", "'c2'", "'d2'"});
    check_throws_input_error([] { return cells_from("cell,label\nc1,x\nc1,y\n"); },
                             {"'c1' occurs twice"});
    check_throws_input_error([] { return cells_from("cell,label\nc1,x\nc2,y,z\nc3,x\n"); },
                             {"line 3", "3 fields"});
    check_throws_input_error([] { return cells_from("label\nx\ny\n"); }, {"2 values for 3 cells"});
    check_throws_input_error(
        [] { return find_column(cells_from("cell,label\nc1,x\n", {"c1"}), "batch"); },
        {"no column 'batch'", "'label'"});
}

TEST_CASE("a list of genes") {
    CHECK(read_gene_list(Scratch().write("g.txt", "IDS\nID1\n")) == Names{"IDS", "ID1"});
    CHECK(read_gene_list(Scratch().write("g.csv", "\"gene\",rank\r\nA,1\r\n\r\n B ,2\r\nA,3")) ==
          Names{"A", "B"});
}

}  // namespace scena::test
