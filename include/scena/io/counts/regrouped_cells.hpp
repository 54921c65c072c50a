#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "scena/data/subset.hpp"

/// Groups of cells are interleaved in a file of compressed chunks, so a pass over one group would
/// decompress all of it. These classes copy the file once into a form with random access by cell.

namespace scena::inline SCENA_ABI {

namespace detail {

/// Stores cells in an unlinked temporary file, each as its gene indices followed by its values.
class CellStore {
public:
    SCENA_DECLARED CellStore(const Cells& source, const Context& context) {
        std::string name = (std::filesystem::temp_directory_path() / "scena-XXXXXX").string();
        file_.descriptor = mkstemp(name.data());
        require(file_.descriptor >= 0);
        unlink(name.c_str());
        std::vector<std::byte> bytes;
        for_each_chunk_in_order(
            source, context, "sorting cells", [&](const SparseCells& chunk, Range cells) {
                bytes.clear();
                for (Index c = 0; c < cells.size; ++c) {
                    const CellEntries cell = chunk.cell(c);
                    for (const auto part : {std::as_bytes(cell.genes), std::as_bytes(cell.values)})
                        bytes.insert(bytes.end(), part.begin(), part.end());
                    offsets_.push_back(offsets_.back() + cell.size());
                }
                for (std::size_t done = 0; done < bytes.size();) {
                    const ssize_t written =
                        write(file_.descriptor, bytes.data() + done, bytes.size() - done);
                    require(written > 0);
                    done += static_cast<std::size_t>(written);
                }
            });
    }

    void append(Index cell, SparseCells& chunk) const {
        const Index first = chunk.nonzeros();
        const Index size = offsets_[cell + 1] - offsets_[cell];
        chunk.genes.resize(first + size);
        chunk.values.resize(first + size);
        const Index bytes = size * Index{sizeof(float)};
        const Index location = 2 * offsets_[cell] * Index{sizeof(float)};
        require(pread(file_.descriptor, chunk.genes.data() + first, bytes, location) == bytes &&
                pread(file_.descriptor, chunk.values.data() + first, bytes, location + bytes) ==
                    bytes);
        chunk.finish_cell();
    }

private:
    struct File {
        int descriptor = -1;
        File() = default;
        File(const File&) = delete;
        File& operator=(const File&) = delete;
        ~File() {
            if (descriptor >= 0) close(descriptor);
        }
    };

    static void require(bool done) {
        if (done) return;
        const std::string cause = std::generic_category().message(errno);
        throw Error("cannot keep a copy of the counts in ",
                    std::filesystem::temp_directory_path().string(), ": ", cause,
                    "; point TMPDIR at a directory with free space, or raise ", setting("memory"));
    }

    File file_;
    Indices offsets_ = {0};
};

/// Some cells of a store. A `CellSource`.
struct StoredGroup {
    std::shared_ptr<const CellStore> store;
    Cells named;
    Indices members;

    [[nodiscard]] const GeneIndex& genes() const { return named.genes(); }
    [[nodiscard]] const std::vector<std::string>& cells() const { return named.cells(); }

    void read(Range cells, SparseCells& chunk) const {
        chunk.reset(named.gene_count());
        for (Index c = cells.first; c < cells.end(); ++c) store->append(members[c], chunk);
    }
};

}  // namespace detail

/// Reads a source once, and then serves any groups of its cells any number of times. The copy is in
/// memory if it takes under a quarter of the budget, and otherwise in a temporary file.
class RegroupedCells {
public:
    /// `nonzeros` is the number of non-zeros in `source`, which must outlive the groups.
    SCENA_DECLARED RegroupedCells(const Cells& source, Index nonzeros, const Context& context)
        : cells_(source) {
        if (sparse_bytes(nonzeros) <= memory_budget(context) / 4) {
            cells_ = collect(source, context, nonzeros);
        } else {
            store_ = std::make_shared<const detail::CellStore>(source, context);
        }
    }

    /// Returns the cells `members`, which must be increasing.
    SCENA_DECLARED [[nodiscard]] Cells group(const Indices& members) const {
        const Cells selected = select_cells(cells_, members);
        return store_ ? Cells(detail::StoredGroup{store_, selected, members}) : selected;
    }

private:
    Cells cells_;
    std::shared_ptr<const detail::CellStore> store_;
};

}  // namespace scena::inline SCENA_ABI
