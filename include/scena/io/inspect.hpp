#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "scena/data/totals.hpp"
#include "scena/io/npy.hpp"
#include "scena/io/read_cell_table.hpp"
#include "scena/io/read_counts.hpp"
#include "scena/io/read_gene_sets.hpp"
#include "scena/io/read_network.hpp"

namespace scena::inline SCENA_ABI {

/// A summary of a file as stored, before duplicates are merged or rows are dropped.
struct Inspection {
    /// "matrix", "gene_sets", "network", "names" or "table".
    std::string kind;
    std::string format;
    /// Such as genes, cells, nonzeros and total.
    std::vector<std::pair<std::string, double>> figures = {};
    /// Such as the first gene names, or the columns that annotate the cells.
    std::vector<std::pair<std::string, std::vector<std::string>>> lists = {};
    std::string layer = {};

    template <class Number>
    Inspection& figure(std::string name, Number value) {
        figures.emplace_back(std::move(name), static_cast<double>(value));
        return *this;
    }

    Inspection& first_of(std::string name, const std::vector<std::string>& names) {
        const auto count = std::min<Index>(5, std::ssize(names));
        lists.emplace_back(std::move(name), std::vector(names.begin(), names.begin() + count));
        return *this;
    }

    Inspection& genes(const std::vector<std::string>& names) {
        return figure("genes", names.size()).first_of("first_genes", names);
    }

    Inspection& columns(const std::vector<std::string>& names) {
        if (!names.empty()) lists.emplace_back("cell_columns", names);
        return *this;
    }
};

/// Reads all of any supported file and summarises it. Throws `InputError` if it is invalid.
SCENA_DECLARED [[nodiscard]] Inspection inspect(const Path& path, const CountsOptions& options = {},
                                                const Context& context = {});

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/io/inspect.ipp"
#endif
