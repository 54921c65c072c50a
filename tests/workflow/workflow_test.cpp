#include <doctest/doctest.h>

#include "scena/io/write_counts.hpp"
#include "scena/workflow/cluster.hpp"
#include "scena/workflow/correlate.hpp"
#include "scena/workflow/modules.hpp"
#include "scena/workflow/network.hpp"
#include "scena/workflow/query.hpp"
#include "scena/workflow/run.hpp"
#include "support/scratch.hpp"
#include "support/typed_cells.hpp"

using namespace scena;

namespace {

/// Three types of cell, whose genes have names that a table must guard.
struct AnnotatedCounts {
    Counts counts;
    CellTable columns{{}, {{"type", {}}, {"half", {}}}};

    AnnotatedCounts() {
        auto genes = numbered_names("", 36);
        genes[0] = "=1+1";
        genes[1] = "a \"b\", c";
        counts = {GeneIndex(genes), numbered_names("c", 120),
                  to_sparse(test::typed_cells(36, 120, 3, 4).counts)};
        for (Index c = 0; c < 120; ++c) {
            columns.columns[0].values.push_back(concat('t', c % 3));
            columns.columns[1].values.push_back(concat('h', c % 2));
        }
    }

    [[nodiscard]] workflow::CountsInput input() const {
        return {.source = counts, .columns = columns};
    }
};

/// Each file of a folder with its bytes; a summary as parsed, since its keys may move.
std::map<Path, std::string> files_of(const Path& directory) {
    std::map<Path, std::string> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(directory)) {
        std::string& bytes = files[entry.path().lexically_relative(directory)];
        if (!entry.is_directory()) bytes = concat(std::ifstream(entry.path()).rdbuf());
        if (entry.path().extension() == ".json") bytes = nlohmann::json::parse(bytes).dump();
    }
    return files;
}

}  // namespace

TEST_CASE("counts in memory give the result of the same counts in a file") {
    const test::Scratch scratch;
    const Counts counts(test::typed_cells(36, 120, 3, 4).counts);
    write_counts(counts, scratch / "counts.csv");
    const auto held = workflow::correlate({.counts = {.source = counts}, .genes = 20});
    const auto read =
        workflow::correlate({.counts = {.path = scratch / "counts.csv"}, .genes = 20});
    CHECK(held.matrix("correlation").rows() == 20);
    CHECK(held.matrix("correlation") == read.matrix("correlation"));
    CHECK(held.summary["fingerprint"] == read.summary["fingerprint"]);
    CHECK(held.dropped.size() == 16);
    CHECK(scratch.list() == std::set<std::string>{"counts.csv"});
}

TEST_CASE("a result that is saved later, or loaded and saved again, is the one saved at once") {
    const test::Scratch scratch;
    const AnnotatedCounts data;
    for (const std::string group_by : {"", "half"}) {
        workflow::CorrelateSettings settings{
            .counts = data.input(), .method = "pearson", .genes = 35, .group_by = group_by};
        const workflow::Result result = workflow::correlate(settings);
        CHECK(result.parts.size() == (group_by.empty() ? 0 : 2));
        workflow::save(result, {.out = scratch / "later"});
        settings.output.out = scratch / "at once";
        CHECK(workflow::correlate(settings).parts.empty());
        const workflow::Result loaded = workflow::load(scratch / "at once");
        workflow::save(loaded, {.out = scratch / "again"});
        CHECK(files_of(scratch / "later") == files_of(scratch / "at once"));

        const auto& first = group_by.empty() ? result : result.parts.front();
        const auto again = workflow::load(scratch / "again" / (group_by.empty() ? "" : "h0"));
        CHECK(again.matrix("correlation") == first.matrix("correlation"));
        CHECK(again.names == first.names);
        CHECK(again.page == first.page);
        const workflow::Table& edges = first.tables.at("edges");
        REQUIRE(again.tables.at("edges").rows() == edges.rows());
        for (Index r = 0; r < edges.rows(); ++r) {
            for (const char* gene : {"gene_a", "gene_b"})
                CHECK(again.tables.at("edges")[gene].text(r) == edges[gene].text(r));
            CHECK(static_cast<float>(again.tables.at("edges")["z"].number(r)) ==
                  edges["z"].number(r));
        }
        CHECK(workflow::load(scratch / "again").dropped.at(0).reason ==
              result.dropped.at(0).reason);
    }
}

TEST_CASE("a folder of the first release loads whole") {
    const Path directory = Path(__FILE__).parent_path() / "../released/format1";
    const test::Scratch scratch;
    const workflow::Result result = workflow::load(directory);
    CHECK(result.matrix("correlation").rows() == result.summary["genes"]);
    CHECK(result.tables.at("edges").rows() == result.summary["edges"]["listed"]);
    workflow::save(result, {.out = scratch / "copy"});
    const auto copy = files_of(scratch / "copy");
    for (const auto& [name, bytes] : files_of(directory)) {
        // The way to the counts, the order of symmetric values and the spelling of numbers differ.
        if (is_one_of(name.string(), {"summary.json", "correlation.npy", "edges.tsv"})) continue;
        CHECK_MESSAGE(copy.at(name) == bytes, name.string());
    }
    CHECK(workflow::load(scratch / "copy").summary == result.summary);
    CHECK(workflow::load(scratch / "copy").matrix("correlation") == result.matrix("correlation"));
}

TEST_CASE("later workflows take an estimate and its counts from memory") {
    const AnnotatedCounts data;
    const auto estimate = workflow::correlate({.counts = data.input(), .method = "pearson"});
    const workflow::EstimateInput earlier{.result = &estimate};
    CHECK(workflow::cluster(
              {.counts = data.input(), .clusters = 3, .correlation = earlier, .labels = "type"})
              .summary["ari"] == 1);
    const auto network = workflow::network(
        {.estimate = earlier, .edges = 12, .labels = "type", .counts = data.input()});
    CHECK(network.tables.at("edges").rows() == 12);
    CHECK(network.tables.at("anova").rows() == 36);
    CHECK(workflow::modules({.estimate = earlier, .counts = data.input()})
              .tables.at("scores")
              .rows() == 120);
    CHECK_FALSE(workflow::modules({.estimate = earlier}).tables.contains("scores"));
    const workflow::Table partners =
        workflow::query({.estimate = earlier, .genes = {"5"}}).tables.at("partners");
    CHECK(partners["correlation"].number(0) ==
          estimate.matrix("correlation")(4, std::stoi(partners["gene"].text(0)) - 1));
    CHECK(partners["fdr"].number(0) < 1e-3);
}

TEST_CASE("settings keep the same rules from a program as from text, and errors name them") {
    const AnnotatedCounts data;
    const auto refused = [&](const workflow::CorrelateSettings& settings,
                             const std::string& message_text) {
        test::check_throws_input_error([&] { return workflow::correlate(settings); },
                                       {message_text});
    };
    refused({.counts = data.input(), .edges = {.fdr = 2}}, setting("fdr") + " must be from 0 to 1");
    refused({.counts = data.input(), .method = "magic"}, setting("method") + " takes one of");
    refused({.counts = data.input(), .link = "fisher"}, setting("method", "paper-ridge"));
    refused({.counts = {.source = data.counts, .columns = {{}, {{"short", {"a"}}}}}},
            "1 values for 120");
    refused({}, "as a path or as a source");
    test::check_throws_input_error(
        [&] { return workflow::cluster({.counts = data.input(), .recipe = "paper"}); }, {"needs"});
    test::check_throws_input_error([] { return workflow::network({.lambda = 1, .edges = 1}); },
                                   {"excludes"});

    workflow::CorrelateSettings settings{.counts = data.input()};
    workflow::SettingList list;
    settings.describe(list);
    list["method"].store("Pearson");
    list["genes"].store("7");
    test::check_throws_input_error([&] { return list["gene"].name; }, {"no setting 'gene'"});
    const auto summary = workflow::correlate(settings).summary;
    CHECK(summary["method"] == "pearson");
    CHECK(summary["genes"] == 7);
}

TEST_CASE("of two commands that start together in a new folder, the later to end is refused") {
    const test::Scratch scratch;
    workflow::ResultDirectory first({.out = scratch / "out"}, "modules");
    workflow::ResultDirectory second({.out = scratch / "out"}, "network");
    first.write({.summary = workflow::new_summary("modules"), .page = "first"}, {}, {});
    second.write({.summary = workflow::new_summary("network"), .page = "second"}, {}, {});
    first.commit({});
    test::check_throws_input_error([&] { second.commit({}); }, {"\"modules\"", "destroy"});
    CHECK(workflow::load(scratch / "out").page == "first");
}
