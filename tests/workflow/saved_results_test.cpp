#include "scena/workflow/nearest.hpp"
#include "scena/workflow/result_folder.hpp"
#include "support/scratch.hpp"

namespace scena::test {

TEST_CASE("loading a result of format 1 adds the columns that it lacks") {
    const Scratch scratch;
    scratch.write("old/summary.json", R"({"format_version": 1, "command": "correlate"})");
    scratch.write("old/edges.tsv",
                  "gene_a\tgene_b\tcorrelation\tz\tp\tfdr\nA\tB\t-0.5\t-4\t0\t0\n");
    scratch.write("old/modules.tsv", "gene\tmodule\tcentrality\nA\t1\t0.25\nB\t1\t0.5\nC\t0\t0\n");
    workflow::save(workflow::load(scratch / "old"), {.out = scratch / "new"});
    CHECK(workflow::read_summary(scratch / "new")["format_version"] == 2);
    CHECK(scratch.read("new/edges.tsv") ==
          "gene_a\tgene_b\tcorrelation\tz\tp\tfdr\tlow\thigh\tscore\tflag\n"
          "A\tB\t-0.5\t-4\t0\t0\tNA\tNA\t0.5\t\n");
    CHECK(scratch.read("new/modules.tsv") ==
          "gene\tmodule\tcentrality\trank\tweight\n"
          "A\t1\t0.25\t2\t0.25\nB\t1\t0.5\t1\t0.5\nC\t0\t0\t0\t0\n");
    CHECK(workflow::load(scratch / "new").tables.at("edges")["flag"].text(0).empty());
}

TEST_CASE("nearest writes nothing after a stop, also for a matrix that is valid already") {
    struct Stopped {
        [[nodiscard]] static bool stop_requested() { return true; }
    };
    const Scratch scratch;
    workflow::NearestSettings settings{.out = scratch / "nearest.npy"};
    settings.matrix.matrix = [] {
        return GeneMatrix{GeneIndex(Names{"A", "B"}), Matrix::Identity(2, 2)};
    };
    CHECK_THROWS_AS(static_cast<void>(workflow::nearest(settings, {.stop = Stopped{}})), Cancelled);
    CHECK(scratch.list().empty());
}

}  // namespace scena::test
