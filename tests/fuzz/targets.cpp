// libFuzzer targets, one for each parser; SCENA_FUZZ_TARGET names the one to run. A parser may
// refuse its input with a `scena::Error`. What it accepts must keep its type's promises.

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <map>
#include <set>
#include <string>

#include "scena/io/hdf5/lzf.hpp"
#include "scena/io/inspect.hpp"
#include "scena/io/output/escape.hpp"
#include "scena/io/read_matrix.hpp"

namespace scena::fuzz {
namespace {

const Context modest{.threads = 1, .memory = std::size_t{64} << 20};

void require(bool promise) {
    if (!promise) std::abort();
}

template <class Parse>
void attempt(const Parse& parse) {
    try {
        parse();
    } catch (const Error& error) {
        require(*error.what() != '\0');
    }
}

void check_counts(const SparseCells& counts) {
    for (Index c = 0; c < counts.cell_count(); ++c) {
        Index previous = -1;
        for (const auto gene : counts.cell(c).genes) require(std::exchange(previous, gene) < gene);
        require(previous < counts.gene_count);
        for (const float value : counts.cell(c).values) require(value > 0);
    }
}

void fuzz_count_table(const Path& file, std::string_view /*bytes*/) {
    attempt([&] { check_counts(read_counts(file, {}, modest).matrix()); });
    attempt([&] { require(read_gene_matrix(file, modest).genes.size() > 0); });
    attempt([&] { require(!inspect(file, {}, modest).kind.empty()); });
}

void fuzz_matrix_market(const Path& file, std::string_view bytes) {
    attempt([&] {
        LineReader lines(file);
        const auto header = read_matrix_market_header(lines);
        if (std::max(header.rows, header.columns) > 10'000) return;
        check_counts(read_matrix_market_entries(lines, header, bytes.size() % 2 == 0, modest));
    });
    attempt([&] {
        auto list = detail::read_name_list(file);
        const Index genes = std::ssize(list.names()) - static_cast<Index>(list.may_have_header);
        if (genes == 0) return;
        list.require(genes, "genes");
        StoredCounts stored;
        std::string layer;
        detail::name_genes(stored, list);
        detail::join_splicing_states(stored, layer, file, modest);
        require(std::ssize(deduplicate_genes(stored, {}, file, modest).position_of_row) == genes);
    });
}

void fuzz_gene_sets(const Path& file, std::string_view /*bytes*/) {
    for (const GeneSetOptions& options : {GeneSetOptions{}, GeneSetOptions{file, file}}) {
        attempt([&] {
            const GeneSets sets = read_gene_sets(file, options);
            for (const auto& set : sets.sets) {
                const std::set members(set.members.begin(), set.members.end());
                require(members.size() == set.members.size() &&
                        (members.empty() || *members.rbegin() < sets.genes.size()));
            }
        });
    }
}

void fuzz_network(const Path& file, std::string_view bytes) {
    attempt([&] {
        const Network network = read_network(
            file, {.protein_names = {file}, .coexpression = bytes.size() % 4 != 0}, modest);
        std::set<std::pair<int, int>> pairs;
        for (const auto [a, b, weight] : network.edges) {
            require(a >= 0 && a < b && b < network.genes.size() && weight > 0 && weight <= 1 &&
                    pairs.emplace(a, b).second);
        }
    });
    ProteinTable proteins;
    attempt([&] { read_protein_names(file, proteins); });
}

void fuzz_annotations(const Path& file, std::string_view bytes) {
    attempt([&] {
        const CellTable table = read_cell_table(file);
        for (const auto& column : table.columns)
            require(table.cells.empty() || column.values.size() == table.cells.size());
    });
    attempt([&] { require(!read_gene_list(file).empty()); });
    attempt([&] { require(GeneMap(file).genes().size() > 0); });
    // Where both read a number, they must agree on it.
    const std::string text(bytes);
    if (const auto number = parse_number(text); number && !std::isnan(*number))
        require(*number == std::strtod(text.c_str() + (text[0] == '+' ? 1 : 0), nullptr));
    require(unescape_xml(escape_xml(bytes)) == valid_text(bytes));
    require(unescape_xml(std::string(bytes)).size() <= bytes.size());
}

void fuzz_binary(const Path& file, std::string_view bytes) {
    attempt([&] { require(read_npy(file, modest).size() > 0); });
    std::vector<unsigned char> out(4096);
    attempt([&] {
        require(InputFile(file).read(reinterpret_cast<char*>(out.data()), out.size()) <=
                out.size());
    });
    require(hdf5::decompress_lzf(
                {reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size()}, out) <=
            out.size());
}

}  // namespace
}  // namespace scena::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace scena::fuzz;
    static const std::map<std::string, void (*)(const scena::Path&, std::string_view)> targets{
        {"count_table", fuzz_count_table}, {"matrix_market", fuzz_matrix_market},
        {"gene_sets", fuzz_gene_sets},     {"network", fuzz_network},
        {"annotations", fuzz_annotations}, {"binary", fuzz_binary}};
    static const char* const name = std::getenv("SCENA_FUZZ_TARGET");
    static const int file = memfd_create("input", 0);
    require(name != nullptr && ftruncate(file, 0) == 0 &&
            pwrite(file, data, size, 0) == static_cast<ssize_t>(size));
    targets.at(name)(scena::concat("/proc/self/fd/", file),
                     {reinterpret_cast<const char*>(data), size});
    return 0;
}
