#include <map>

#include "scena/io/read_gene_sets.hpp"
#include "scena/io/read_network.hpp"
#include "support/scratch.hpp"

namespace scena::test {

namespace {

using Links = std::map<std::string, float>;

Links links_of(const Network& network) {
    Links links;
    for (const auto [a, b, weight] : network.edges) {
        const auto [first, second] = std::minmax(network.genes[a], network.genes[b]);
        CHECK(links.emplace(concat(first, '-', second), weight).second);
    }
    return links;
}

Links links_from(std::string_view text, const NetworkOptions& options = {}) {
    return links_of(read_network(Scratch().write("edges.txt", text), options));
}

}  // namespace

TEST_CASE("edge lists read the same however they were saved") {
    for (const auto& text :
         saved_variants("gene_a,gene_b,score\nA,B,0.5\nB,A,0.75\nC,C,1\nC,A,0.25\n")) {
        CAPTURE(text);
        CHECK(links_from(text) == Links{{"A-B", 0.75F}, {"A-C", 0.25F}});
    }
    for (const std::string header : {"", "from,to\n", "Interactor A,Interactor B\n"}) {
        for (const auto& text : saved_variants(header + "A,B\nC,A\nB,C\n")) {
            CAPTURE(text);
            CHECK(links_from(text) == Links{{"A-B", 1}, {"A-C", 1}, {"B-C", 1}});
        }
    }
    CHECK(links_from("A B 500\nA C 250\n", {.min_score = 0.4}) == Links{{"A-B", 0.5F}});
    CHECK(links_from("gene1\tgene2\ngene1\tgene3\n").size() == 2);
    CHECK(links_from("\"\",\"x\",\"y\"\n\"1\",A,B\n\"2\",B,C\n") == Links{{"A-B", 1}, {"B-C", 1}});
}

TEST_CASE("bad edge lists are refused") {
    check_throws_input_error([] { return links_from("A,B,1\nA,C,1\nC\n"); },
                             {"edges.txt, line 3", "cut off"});
    check_throws_input_error([] { return links_from("gene_a,gene_b,score\nA,B,high\n"); },
                             {"line 2", "'high'"});
    check_throws_input_error([] { return links_from("A,B,1\nA,C,-1\n"); },
                             {"line 2", "not from 0 to 1"});
    check_throws_input_error([] { return links_from("gene,a,b\nA,1,2\nB,3,4\n"); },
                             {"not a list of gene pairs"});
    check_throws_input_error([] { return links_from("A,B,1\n", {.coexpression = false}); },
                             {"links.detailed"});
}

TEST_CASE("STRING's links take names from the files beside them") {
    const Scratch scratch;
    const Path links =
        scratch.write("9.protein.links.detailed.v12.0.txt",
                      "protein1 protein2 fusion coexpression database combined_score\n"
                      "9.P1 9.P2 500 800 400 935\n9.P2 9.P1 500 800 400 935\n9.P1 9.P3 0 300 0 "
                      "300\n9.P3 9.P1 0 300 0 300\n");
    check_throws_input_error([&] { return read_network(links); }, {"protein.info"});
    scratch.write(
        "9.protein.aliases.v12.0.txt",
        "#string_protein_id\talias\tsource\n9.P1\tjunk\tBLAST\n9.P1\tA\tEnsembl_HGNC_symbol\n"
        "9.P1\t60\tEnsembl_HGNC_entrez_id\n9.P2\tOLD\tEnsembl_HGNC_symbol\n");
    scratch.write("9.protein.info.v12.0.txt",
                  "#string_protein_id\tpreferred_name\tprotein_size\tannotation\n9.P2\tB\t1\tx; "
                  "y\n9.P3\tC\t1\tz\n");
    const Network network = read_network(links);
    CHECK(links_of(network) == Links{{"A-B", 0.935F}, {"A-C", 0.3F}});
    CHECK(GeneIndex(Names{"60"}).positions_in(network.genes) == Indices{0});
    CHECK(links_of(read_network(links, {.min_score = 400})).size() == 1);
    const Links without = links_of(read_network(links, {.coexpression = false}));
    REQUIRE(without.size() == 1);
    CHECK(without.at("A-B") == doctest::Approx(1 - 0.5 * 0.6 / 0.959));
}

TEST_CASE("BioGRID keeps one organism, without loops or repeats") {
    const std::string header =
        "#BioGRID Interaction ID\tEntrez Gene Interactor A\tEntrez Gene Interactor B\tOfficial "
        "Symbol Interactor A\t"
        "Official Symbol Interactor B\tOrganism ID Interactor A\tOrganism ID Interactor B\n";
    const std::string table =
        header +
        "1\t1\t2\tA\tB\t9606\t9606\n2\t2\t1\tB\tA\t9606\t9606\n3\t1\t1\tA\tA\t9606\t9606\n"
        "4\t1\t7\tA\tm\t9606\t10090\n5\t7\t-\tm\tn\t10090\t10090\n";
    CHECK(links_from(table) == Links{{"A-B", 1}});
    CHECK(links_from(table, {.organism = 10090}) == Links{{"m-n", 1}});
    check_throws_input_error([&] { return links_from(table, {.organism = 7}); },
                             {"its commonest is 9606"});
    CHECK(links_from("entrez gene/locuslink:1\tentrez gene/locuslink:2\tbiogrid:5|entrez "
                     "gene/locuslink:A|x:y\t"
                     "entrez gene/locuslink:B\t-\t-\tpsi-mi:\"MI:0018\"(two hybrid)\t\"Marti A "
                     "(1997)\"\t-\ttaxid:9\ttaxid:9\t-\n") == Links{{"A-B", 1}});
}

TEST_CASE("gene sets read the same however they were saved") {
    for (const auto& text : saved_variants("one,First set,A,B,C,A\ntwo,,C\nthree,Third,D,A\n")) {
        CAPTURE(text);
        const GeneSets sets = read_gene_sets(Scratch().write("sets.gmt", text));
        CHECK(sets.genes.names() == Names{"A", "B", "C", "D"});
        REQUIRE(sets.sets.size() == 3);
        CHECK(sets.sets[0].description == "First set");
        CHECK(sets.sets[0].members == Indices{0, 1, 2});
        CHECK(sets.sets[1].members == Indices{2});
    }
    check_throws_input_error([] { return read_gene_sets(Scratch().write("sets.gmt", "A\nB\n")); },
                             {"holds no gene sets"});
}

TEST_CASE("KEGG's links, in either order, with its lists") {
    const Scratch scratch;
    const GeneSetOptions lists{
        scratch.write("genes",
                      "hsa:10\tCDS\t8:1..2\tNAT2, AAC2; N-acetyltransferase "
                      "2\nhsa:11\tCDS\t8\tuncharacterized\n"),
        scratch.write("names", "hsa00010\tGlycolysis - Homo sapiens (human)\n")};
    for (const char* text :
         {"hsa:10\tpath:hsa00010\nhsa:11\tpath:hsa00010\nhsa:10\tpath:hsa00020\n",
          "Pathway\tGene\npath:hsa00010\thsa:10\npath:hsa00010\thsa:11\npath:hsa00020\thsa:10\n"}) {
        const GeneSets sets = read_gene_sets(scratch.write("links", text), lists);
        CHECK(sets.genes.names() == Names{"NAT2", "11"});
        REQUIRE(sets.sets.size() == 2);
        CHECK(sets.sets[0].id == "hsa00010");
        CHECK(sets.sets[0].description == "Glycolysis");
        CHECK(sets.sets[1].members == Indices{0});
    }
}

}  // namespace scena::test
