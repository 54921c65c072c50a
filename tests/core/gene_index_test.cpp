#include "scena/core/gene_index.hpp"

#include "scena/data/counts.hpp"
#include "support/scratch.hpp"

namespace scena::test {

TEST_CASE("a gene index finds every name after it has grown") {
    const Names names = numbered_names("g", 3000);
    const GeneIndex genes(names);
    Indices found;
    for (const auto& name : names) found.push_back(genes.find(name));
    CHECK(found == all_indices(3000));
    CHECK(genes.find("g0") == absent);
    CHECK(GeneIndex().find("g1") == absent);
    check_throws_input_error([] { return GeneIndex(Names{"A", "A"}); }, {"'A' is listed twice"});
}

TEST_CASE("genes match in another case, spelling or Ensembl version") {
    const GeneIndex data({"Actb", "HLA.A", "ENSG00000141510.17", "NKX2.1", "nothing"});
    const GeneIndex source({"ENSG00000141510", "NKX2", "HLA-A", "ACTB"});
    CHECK(data.positions_in(source) == Indices{3, 2, 0, absent, absent});
}

TEST_CASE("an exact name wins, and a doubtful one matches nothing") {
    CHECK(GeneIndex({"dl", "Dl"}).positions_in(GeneIndex(Names{"Dl"})) == Indices{absent, 0});
    CHECK(GeneIndex(Names{"DL"}).positions_in(GeneIndex({"dl", "Dl"})) == Indices{absent});
}

TEST_CASE("another letter case matches only a source that keeps one, and is reported") {
    const GeneIndex fly({"dl", "Su(H)", "CG1234", "wg", "Adh"});
    CHECK(GeneIndex({"Dl", "ADH", "Su(H)"}).positions_in(fly) == Indices{absent, absent, 1});
    Names capitals = numbered_names("CG", 50);
    capitals.emplace_back("dl");
    CHECK(find_gene(GeneIndex(capitals), "Dl") == absent);
    CHECK(GeneIndex({"Dl", "dl"}).positions_in(GeneIndex(Names{"DL"})) == Indices{absent, absent});
    Notes notes;
    const GeneIndex mouse({"Actb", "mt-Co1", "H2-Ab1", "C3", "1700001A01Rik"});
    CHECK(find_gene(mouse, "MT-CO1", notes.context) == 1);
    CHECK(match_genes(mouse, GeneIndex({"C1orf112", "ACTB", "C3"}), "prior", notes.context)[0] ==
          1);
    CHECK(contains(notes.text, "'MT-CO1' as 'mt-Co1'"));
    CHECK(contains(notes.text, "1 matched under another spelling or id: 'Actb' as 'ACTB'"));
}

TEST_CASE("ids match on either side, and survive a subset") {
    GeneIndex data({"OTHER", "TP53", "OLDNAME", "60"});
    data.add_alias(1, "ENSG00000141510.3");
    data.add_alias(2, "99");
    GeneIndex source({"ACTB", "NEWNAME", "ENSG00000141510"});
    source.add_alias(0, "60");
    source.add_alias(1, "99");
    CHECK(data.subset({1, 2, 3}).positions_in(source) == Indices{2, 1, 0});
}

TEST_CASE("a match rate near zero is refused with examples from both sides") {
    Names symbols = numbered_names("S", 200);
    const GeneIndex ids(numbered_names("id", 200));
    symbols.back() = "id1";
    check_throws_input_error([&] { return match_genes(GeneIndex(symbols), ids, "kegg.gmt"); },
                             {"kegg.gmt matches 1 of the 200", "'S1'", "'id2'", "gene_map"});
    CHECK(match_genes(GeneIndex(symbols), GeneIndex({"S2", "x"}), "small")[1] == 0);
}

}  // namespace scena::test
