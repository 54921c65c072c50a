#include <doctest/doctest.h>

#include <thread>

#include "scena/core/statistics.hpp"
#include "scena/io/read_counts.hpp"
#include "scena/io/write_counts.hpp"
#include "scena/workflow/job.hpp"
#include "scena/workflow/result_folder.hpp"
#include "support/scratch.hpp"
#include "support/typed_cells.hpp"

using namespace scena;

namespace {

constexpr Index held_genes = 36;
constexpr Index held_cells = 120;

/// A copy of `dense`, which has genes in rows, in the caller's types.
template <class Position = std::int32_t, class Value = float>
HeldMatrix held_matrix(const Matrix& dense, CompressedBy by = CompressedBy::cell,
                       bool sparse = true) {
    struct Arrays {
        std::vector<Value> values;
        std::vector<Position> offsets, positions;
    };
    const auto own = std::make_shared<Arrays>();
    const Matrix runs = by == CompressedBy::cell ? dense : Matrix(dense.transpose());
    if (sparse) own->offsets.push_back(0);
    for (Index r = 0; r < runs.cols(); ++r) {
        for (Index p = 0; p < runs.rows(); ++p) {
            if (sparse && runs(p, r) == 0) continue;
            own->values.push_back(static_cast<Value>(runs(p, r)));
            own->positions.push_back(static_cast<Position>(p));
        }
        if (sparse) own->offsets.push_back(static_cast<Position>(own->values.size()));
    }
    return {dense.rows(),
            dense.cols(),
            by,
            {std::span<const Value>(own->values), std::span<const Position>(own->offsets),
             std::span<const Position>(own->positions), own}};
}

StoredColumns held_columns(const std::vector<CellColumn>& columns) {
    return {column_names({{}, columns}), [columns, caller = std::this_thread::get_id()](Index c) {
                if (std::this_thread::get_id() != caller) throw Error("read on another thread");
                return columns[c];
            }};
}

struct HeldObject {
    Matrix dense = test::typed_cells(held_genes, held_cells, 3, 4).counts;
    std::shared_ptr<HeldCounts> held = std::make_shared<HeldCounts>();

    HeldObject() {
        std::vector<CellColumn> columns{{"type", {}}, {"donor", {}}, {"state", {}}};
        for (Index c = 0; c < held_cells; ++c) {
            columns[0].values.push_back(concat('t', c % 3));
            columns[1].values.push_back(concat('d', c / 20));
            columns[2].values.emplace_back(c < 60 ? "control" : "treated");
        }
        *held = {.genes = {numbered_names("g", held_genes)},
                 .cells = {numbered_names("c", held_cells), held_columns(columns)},
                 .layers = {{"X", {{held_matrix(dense)}}}}};
    }

    [[nodiscard]] Matrix read(const CountsOptions& options = {}) const {
        return to_dense(CountsFile(held, options).load().matrix());
    }

    [[nodiscard]] workflow::Job job(const char* name) const {
        workflow::Job made(name);
        made.set_counts("counts", held);
        return made;
    }
};

}  // namespace

TEST_CASE("every layout of a held matrix reads as the same counts") {
    const HeldObject data;
    HeldMatrix& matrix = data.held->layers[0].blocks[0].matrix;
    for (const auto by : {CompressedBy::cell, CompressedBy::gene}) {
        for (const bool sparse : {true, false}) {
            matrix = held_matrix<std::int64_t, double>(data.dense, by, sparse);
            CHECK(data.read() == data.dense);
            CHECK_FALSE(CountsFile(data.held).streams());
            matrix.arrays = {};
            matrix.fetch = [&](Range runs) {
                const auto part = Eigen::seqN(runs.first, runs.size);
                const Matrix some = by == CompressedBy::cell
                                        ? Matrix(data.dense(Eigen::indexing::all, part))
                                        : Matrix(data.dense(part, Eigen::indexing::all));
                return held_matrix<std::int32_t, std::uint16_t>(some, by, sparse).arrays;
            };
            CHECK(data.read() == data.dense);
        }
    }
}

TEST_CASE("blocks make up a layer, in any order of genes and cells") {
    const HeldObject data;
    Indices genes = all_indices(held_genes);
    std::ranges::reverse(genes);
    const Indices first = indices_where(held_cells, [](Index c) { return c % 5 < 2; });
    const Indices second = indices_where(held_cells, [](Index c) { return c % 5 >= 2; });
    auto& blocks = data.held->layers[0].blocks;
    blocks = {{held_matrix(data.dense(genes, first)), genes, first},
              {held_matrix(data.dense(Eigen::indexing::all, second)), {}, second}};
    CHECK(data.read() == data.dense);
    Matrix expected = data.dense;
    expected.col(second[1]).setZero();
    expected(genes[0], first).setZero();
    blocks[1].cells[1] = blocks[0].genes[0] = absent;
    CHECK(data.read() == expected);
    blocks[1].cells[1] = first[0];
    test::check_throws_input_error([&] { return data.read(); }, {"cell 1 occurs twice"});
    blocks[1].cells[1] = held_cells;
    test::check_throws_input_error([&] { return data.read(); }, {"do not fit the 120"});
}

TEST_CASE("held counts follow the rules of files for layers, symbols, feature types and raw") {
    const HeldObject data;
    HeldCounts& held = *data.held;
    CellColumn symbols{"gene_symbols", numbered_names("SYM", held_genes)};
    CellColumn types{"feature_types", std::vector<std::string>(held_genes, "Gene Expression")};
    symbols.values[2] = symbols.values[1];
    types.values[0] = "Antibody Capture";
    held.genes = {numbered_names("ENSG000000001", held_genes), held_columns({symbols, types})};
    Matrix wider(2 * held_genes, held_cells);
    wider << data.dense, data.dense;
    held.layers = {{"X", {{held_matrix(data.dense.array().log1p().matrix())}}},
                   {"raw", {{held_matrix(wider)}}, HeldAxis{numbered_names("R", wider.rows())}},
                   {"counts", {{held_matrix(data.dense)}}}};
    const CountsFile file(data.held);
    CHECK(file.layer() == "counts");
    CHECK(file.genes().size() == held_genes - 2);
    CHECK(file.genes()[0] == "SYM2");
    CHECK(data.read().row(0) == data.dense.row(1) + data.dense.row(2));
    CHECK(file.wider_counts()->genes().size() == wider.rows());
    CHECK(locate_genes(held, {"SYM4", "SYM2", "other"}) == Indices{3, 1, absent});
    test::check_throws_input_error([&] { return data.read({.layer = "y"}); },
                                   {"no layer 'y'", "counts"});
}

TEST_CASE("bad held counts are refused with their place") {
    HeldObject data;
    HeldMatrix& matrix = data.held->layers[0].blocks[0].matrix;
    const auto refused = [&](const char* part) {
        test::check_throws_input_error([&] { return data.read(); }, {"the counts: ", part});
    };
    data.dense(4, 70) = -1;
    for (const auto by : {CompressedBy::cell, CompressedBy::gene}) {
        for (const bool sparse : {true, false}) {
            matrix = held_matrix(data.dense, by, sparse);
            refused("at cell 71 and gene 5, the value -1 is negative");
        }
    }
    matrix = held_matrix(Matrix::Ones(held_genes + 1, held_cells));
    refused("37 genes, which do not fit the 36");
    matrix.genes = held_genes;
    refused("out of the range 0 to 35");
    matrix.arrays.values = std::get<0>(matrix.arrays.values).first(10);
    refused("its offsets do not fit");
    matrix.arrays.offsets = {};
    refused("the arrays do not fit");
}

TEST_CASE("a bare matrix is turned over on request, and refused if its names disagree") {
    const HeldObject data;
    test::check_throws_input_error(
        [&] { return data.read({.orientation = Orientation::genes_in_rows}); },
        {"knows its genes"});
    HeldCounts& held = *data.held;
    held = {.genes = {held.cells.names},
            .cells = {held.genes.names},
            .layers = {{"X", {{held_matrix(data.dense.transpose())}}}},
            .taken_as = Orientation::cells_in_rows};
    test::check_throws_input_error([&] { return data.read(); }, {"the rows should be the cells"});
    CHECK(data.read({.orientation = Orientation::genes_in_rows}) == data.dense);
}

TEST_CASE("a job lists its settings and holds arguments to them") {
    workflow::Job job("correlate");
    std::map<std::string, const workflow::Setting*> listed;
    for (const auto* each : job.settings()) listed[each->name] = each;
    CHECK(listed.at("fdr")->kind == workflow::SettingKind::number);
    CHECK(listed.at("method")->texts() == std::vector<std::string>{"scena"});
    CHECK(listed.contains("threads"));
    CHECK_FALSE(listed.contains("out"));
    CHECK_THROWS_AS(job.set("out", {"folder"}), SettingError);
    CHECK_THROWS_AS(job.set("fdr", {"2"}), SettingError);
    CHECK_THROWS_AS(job.set("fdr", {"0.1", "0.2"}), SettingError);
    CHECK_THROWS_AS(job.set_genes({}), SettingError);
    CHECK_THROWS_AS(job.set_result({}), SettingError);
    CHECK_THROWS_AS(workflow::Job("simulate"), SettingError);
}

TEST_CASE("a job on held counts gives the result of their file, and the later jobs too") {
    const test::Scratch scratch;
    const HeldObject data;
    write_counts(CountsFile(data.held), scratch / "counts.csv");
    workflow::Job on_file("correlate");
    on_file.set("counts", {scratch / "counts.csv"});
    workflow::save(on_file.run(), {.out = scratch / "fit"});
    const workflow::Result fit = data.job("correlate").run();
    CHECK(fit.matrix("correlation") == workflow::load(scratch / "fit").matrix("correlation"));
    CHECK_FALSE(fit.counts);

    const auto later = [&](const char* name, bool in_memory) {
        workflow::Job job(name);
        in_memory ? job.set_result(fit, {data.held}) : job.set("estimate", {scratch / "fit"});
        return job.run();
    };
    CHECK(later("network", true).matrix("precision") ==
          later("network", false).matrix("precision"));
    const workflow::Result modules = later("modules", true);
    const auto scores = [](const workflow::Result& result) {
        return std::get<std::vector<float>>(result.tables.at("scores")["module1"].values);
    };
    CHECK(scores(modules) == scores(later("modules", false)));
    workflow::Job score = data.job("score");
    score.set_result(modules);
    score.set("labels", {"type"});
    const workflow::Result scored = score.run();
    CHECK(scores(scored)[7] == doctest::Approx(scores(modules)[7]).epsilon(1e-4));
    CHECK(scored.tables.at("activity").rows() == 3);
    CHECK_THROWS_AS(static_cast<void>(score.run()), SettingError);
}

TEST_CASE("a later job reads an estimate's held counts alike, unless they have changed") {
    const HeldObject data;
    CellTable halves{{}, {{"half", std::vector<std::string>(held_cells, "a")}}};
    std::fill_n(halves.columns[0].values.begin(), 20, "b");
    workflow::Job job = data.job("correlate");
    job.set_columns(halves);
    job.set("where", {"half=a"});
    const workflow::Result fit = job.run();
    const auto modules = [&] {
        workflow::Job later("modules");
        later.set_result(fit, {data.held, halves});
        return later.run();
    };
    const Indices cells = modules().cells_in_file;
    CHECK(cells.size() == 100);
    CHECK(cells.front() == 20);
    data.held->layers[0].blocks[0].matrix = held_matrix(2 * data.dense);
    CHECK_FALSE(modules().tables.contains("scores"));
    data.held->layers[0].blocks[0].matrix = held_matrix(-data.dense);
    CHECK_FALSE(modules().tables.contains("scores"));
}

TEST_CASE("jobs take lists of genes, gene sets, columns and bare matrices") {
    const HeldObject data;
    workflow::Job impute = data.job("impute");
    impute.set_genes(numbered_names("g", 12));
    CHECK(impute.run().matrix("imputed").rows() == 12);

    workflow::Job score = data.job("score");
    score.set_gene_sets({{"first", {"g1", "g2", "g2", "g3"}}});
    CHECK(score.run().tables.at("preservation")["size"].number(0) == 3);

    workflow::Job compare = data.job("compare");
    compare.set("condition", {"state"});
    compare.set("replicates", {"donor"});
    compare.set("min_cells", {"10"});
    CHECK(compare.run().tables.at("samples").rows() == 6);

    workflow::Job cluster = data.job("cluster");
    cluster.set("labels", {"type"});
    CHECK(cluster.run().summary["ari"] > 0.9);

    const std::vector<double> values{1, 1, 0, 1, 1, 1, 0, 1, 1};
    workflow::Job nearest("nearest");
    CHECK_THROWS_AS(nearest.set_matrix({std::span(values)}, 2, {}), InputError);
    nearest.set_matrix({std::span(values)}, 3, {"a", "b", "c"});
    // Higham's example.
    CHECK(nearest.run().matrix("correlation")(0, 1) == doctest::Approx(0.7607).epsilon(1e-3));
}
