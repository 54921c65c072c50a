#include "scena/io/npy.hpp"
#include "scena/io/output/staged_directory.hpp"
#include "scena/io/output/table_writer.hpp"
#include "support/scratch.hpp"

namespace scena::test {

namespace {

void write_result(const Path& out, const Names& names, const std::string& text) {
    StagedDirectory directory(out);
    for (const auto& name : names) write_text(directory.file(name), text);
    directory.commit();
}

}  // namespace

TEST_CASE("a file appears only when it is closed") {
    const Scratch scratch;
    scratch.write("a.txt", "earlier");
    {
        OutputFile(scratch / "a.txt") << "abandoned";
    }
    CHECK(scratch.read("a.txt") == "earlier");
    write_text(scratch / "a.txt", "new");
    CHECK(scratch.read("a.txt") == "new");
    CHECK(scratch.list() == std::set<std::string>{"a.txt"});
    check_throws_input_error([&] { write_text(scratch / "a.txt/b", ""); }, {"cannot be written"});
}

TEST_CASE("a result replaces the earlier one whole, and nothing else") {
    const Scratch scratch;
    write_result(scratch / "out/", {"a", "stale", "group/b"}, "1");
    scratch.write("out/mine", "keep");
    scratch.write("out/c", "mine too");
    const auto before = scratch.list();
    write_text(StagedDirectory(scratch / "out").file("a"), "abandoned");
    CHECK(scratch.list() == before);
    write_result(scratch / "out", {"a", "c"}, "2");
    CHECK(scratch.list() == std::set<std::string>{"out", "out/.scena-files", "out/a", "out/c",
                                                  "out/c.backup", "out/mine"});
    CHECK(scratch.read("out/a") == "2");
    CHECK(scratch.read("out/c.backup") == "mine too");
}

TEST_CASE("a commit that fails halfway puts the earlier result back") {
    const Scratch scratch;
    write_result(scratch / "out", {"a", "b"}, "1");
    scratch.write("out/z", "a file where a folder is wanted");
    const auto before = scratch.list();
    check_throws_input_error([&] { write_result(scratch / "out", {"a", "z/b"}, "2"); },
                             {"cannot be written"});
    CHECK(scratch.list() == before);
    CHECK(scratch.read("out/a") == "1");
}

TEST_CASE("a result's list cannot point outside its folder") {
    const Scratch scratch;
    scratch.write("out/.scena-files",
                  concat("../outside\n", (scratch / "outside").string(), "\nlink/outside\n"));
    scratch.write("outside", "keep");
    std::filesystem::create_directory_symlink(scratch / ".", scratch / "out/link");
    write_result(scratch / "out", {"a"}, "1");
    CHECK(scratch.read("outside") == "keep");
    check_throws_input_error([&] { return StagedDirectory(scratch / "out").file("../x"); },
                             {"outside"});
}

TEST_CASE("what a killed process left is swept away, and a live workspace is not") {
    const Scratch scratch;
    const Workspace live(scratch / ".", "live");
    const std::string dead = live.path().filename().string() + "dead";
    scratch.write(dead + "/.alive", "");
    write_text(scratch / "other", "");
    CHECK(scratch.list().count(dead) == 0);
    CHECK(std::filesystem::exists(live.path()));
}

TEST_CASE("another machine's workspace stays for a month, though no lock on it can be seen") {
    const Scratch scratch;
    const Path theirs =
        scratch.write(".scena-partial-some.other.node@123456/.alive", "").parent_path();
    write_text(scratch / "a", "");
    CHECK(std::filesystem::exists(theirs));
    std::filesystem::last_write_time(
        theirs, std::filesystem::last_write_time(theirs) - std::chrono::days(31));
    write_text(scratch / "a", "");
    CHECK_FALSE(std::filesystem::exists(theirs));
}

TEST_CASE("a closed file leaves nothing beside it while its writer lives") {
    const Scratch scratch;
    OutputFile file(scratch / "a");
    file.close();
    CHECK(scratch.list() == std::set<std::string>{"a"});
}

TEST_CASE("text stays text in a spreadsheet and in XML") {
    const Scratch scratch;
    TableWriter table(scratch / "t.csv", {"gene", "value"});
    table.row("=1+1", -0.25F);
    table.row("@a,\"b\"", 1e-300);
    table.row("-1", 1'000'000.0F);
    table.row("x;=2", std::nan(""));
    table.close();
    CHECK(scratch.read("t.csv") ==
          "gene,value\n'=1+1,-0.25\n\"'@a,\"\"b\"\"\",1e-300\n-1,1000000\n\"x;=2\",NA\n");
    CHECK(escape_xml("<a href=\"x\">A&B'\xce\xb2") ==
          "&lt;a href=&quot;x&quot;&gt;A&amp;B&#39;\xce\xb2");
    CHECK(escape_xml("\x01\xe9") == "\xef\xbf\xbd\xef\xbf\xbd");
    CHECK(unescape_xml("IL1&#946; &amp;lt; &#8364; & x") == "IL1\xce\xb2 &lt; \xe2\x82\xac & x");
}

TEST_CASE(".npy keeps a matrix or a block of one, and refuses damage") {
    const Scratch scratch;
    const Matrix matrix = Vector::LinSpaced(350, -3, 7).reshaped(5, 70);
    write_npy(scratch / "a.npy", matrix);
    CHECK(read_npy(scratch / "a.npy") == matrix);
    write_npy(scratch / "b.npy", matrix.block(1, 2, 3, 4));
    CHECK(read_npy(scratch / "b.npy") == matrix.block(1, 2, 3, 4));
    const std::string bytes = scratch.read("a.npy");
    check_throws_input_error(
        [&] { return read_npy(scratch.write("cut.npy", bytes.substr(0, bytes.size() - 1))); },
        {"cut off"});
    std::string oversized = bytes;
    oversized.replace(oversized.find("(5, 70), }"), 20, "(999999, 9999999), }");
    check_throws_input_error([&] { return read_npy(scratch.write("big.npy", oversized)); },
                             {"too short"});
}

}  // namespace scena::test
