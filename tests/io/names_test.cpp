#include <cstdlib>

#include "scena/core/random.hpp"
#include "scena/data/covariates.hpp"
#include "scena/io/read_cell_table.hpp"
#include "scena/io/read_gene_sets.hpp"
#include "scena/io/read_network.hpp"
#include "support/scratch.hpp"

// Names stay whole, and numbers are taken for what they are.

namespace scena::test {

TEST_CASE("a list of genes is cut only at a real separator") {
    const auto listed = [](std::string_view text) {
        return read_gene_list(Scratch().write("g.txt", text));
    };
    const Names odd{"PIP1;2", "ADE5,7", "Su(H)"};
    for (const char* text : {"PIP1;2\nADE5,7\nSu(H)\n", "PIP1;2\t1\nADE5,7\t2\nSu(H)\t3\n",
                             "gene,rank\nPIP1;2,1\n\"ADE5,7\",2\nSu(H),3\n"}) {
        CHECK(listed(text) == odd);
    }
    CHECK(listed("PIP1;2\nPIP2;1\n") == Names{"PIP1;2", "PIP2;1"});
    CHECK(listed("A;0,5\nB;0,25\n") == Names{"A", "B"});
    CHECK(listed("A,1\nB,2\nC,3\nD,4\n") == Names{"A", "B", "C", "D"});
    CHECK(listed("CD4, LYZ, ACTB\n") == Names{"CD4", "LYZ", "ACTB"});
}

TEST_CASE("priors keep the punctuation of names") {
    const Scratch scratch;
    std::string rows;
    for (const char* name : {"Su(H)|x:y", "\"l(2)gl\"(gene name)", "E(spl)m3-HLH(gene name)"}) {
        rows += concat(
            "entrez gene/locuslink:1\tentrez gene/locuslink:2\tentrez gene/locuslink:N\t",
            "entrez gene/locuslink:", name, "\t-\t-\t-\t-\t-\ttaxid:7227(fly)\ttaxid:7227\n");
    }
    Names found = read_network(scratch.write("m.txt", rows)).genes.names();
    std::sort(found.begin(), found.end());
    CHECK(found == Names{"E(spl)m3-HLH", "N", "Su(H)", "l(2)gl"});
    CHECK(read_gene_sets(scratch.write("s.gmt", "s\td\tADE5,7\tB,1.0\tC\n")).genes.names() ==
          Names{"ADE5,7", "B", "C"});
    const Path list =
        scratch.write("list", "ath:1\tPIP1;2, PIP1B; aquaporin\nath:2\tADE5,7; ligase\n");
    CHECK(read_gene_sets(scratch.write("links", "ath:1\tpath:ath00010\nath:2\tpath:ath00010\n"),
                         {.kegg_genes = list})
              .genes.names() == Names{"PIP1;2", "ADE5,7"});
}

TEST_CASE("only dates are called dates") {
    for (const char* date : {"1-Mar", "04-Sep", "Sep-04", "Dec-01", "2-Sep-12", "2012-09-04"})
        CHECK(is_formatted_date(date));
    for (const char* gene : {"SEPT1.1", "dec-1", "DEC1-1", "sep-1", "Oct-4", "SEPT11-1"})
        CHECK(!is_formatted_date(gene));
}

TEST_CASE("numbers parse as strtod has them") {
    Random random(5, "decimals");
    for (int i = 0; i < 2000; ++i) {
        const std::string text =
            concat(i % 3 == 0 ? "-" : "", random.below(Index{1} << random.below(40)), '.',
                   random.below(Index{1} << random.below(30)), i % 7 == 0 ? "e-3" : "");
        REQUIRE(parse_number(text) == std::strtod(text.c_str(), nullptr));
        REQUIRE(parse_number<float>(text) == std::strtof(text.c_str(), nullptr));
    }
    for (const char* text : {"", "-", ".", " 1", "1 ", "0x10", "1.2.3", "1,5", "1e", "--1"})
        CHECK(!parse_number(text));
    CHECK(normalize_token("Zell-Typ \xce\xb2") == "zelltyp\xce\xb2");
}

TEST_CASE("a covariate is of its stored or stated kind, and a doubtful one is refused") {
    CellColumn column{"origin", {}};
    for (int c = 0; c < 3000; ++c) column.values.push_back(concat(1001 + c % 300));
    const auto levels = [&](const std::string& kind) {
        return requested_covariate(column.name + kind,
                                   [&](const std::string& name) {
                                       CHECK(name == column.name);
                                       return column;
                                   })
            .levels;
    };
    check_throws_input_error([&] { return levels(""); }, {"origin:category or origin:number"});
    CHECK(levels(":category") == 300);
    CHECK(levels(":number") == 1);
    column.type = ColumnType::text;
    CHECK(levels("") == 300);
    column.type = ColumnType::integer;
    CHECK(levels("") == 1);
    column.name = "donor";
    check_throws_input_error([&] { return levels(""); }, {"donor:category"});
    column.levels = encode_labels(column.values).levels;
    CHECK(levels("") == 300);
    CHECK(make_covariate({"n_genes", column.values}).levels == 1);
    CHECK(make_covariate({"dose", {"0.5", "1", "0.5", "2"}, ColumnType::float64}).levels == 1);
}

}  // namespace scena::test
