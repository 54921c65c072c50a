#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#include "scena/io/counts/count_table.hpp"
#include "scena/io/counts/find_matrix_file.hpp"
#include "scena/io/counts/hdf5_counts.hpp"
#include "scena/io/counts/tenx_directory.hpp"

/// The registry of the formats of counts. To add a format, add an entry to `find_counts_format`.

namespace scena::inline SCENA_ABI {

/// A path to be recognised and read. It is opened as text at most once, since it may be a pipe.
struct CountsProbe {
    Path path;
    CountsOptions options = {};
    std::optional<LineReader> reader = {};

    [[nodiscard]] std::string get_name() const { return lower_case(path.filename().string()); }
    [[nodiscard]] LineReader& get_lines() { return reader ? *reader : reader.emplace(path); }
    void require_no_layer() const {
        if (options.layer.empty()) return;
        throw_input_error(path, "has no layers, nor a genome ", in_quotes(options.layer),
                          "; leave out ", setting("layer"));
    }
};

/// Opens counts of one format.
using CountsReader = StoredCounts (*)(CountsProbe&, const Context&);

struct CountsFormat {
    bool (*matches)(CountsProbe&);
    CountsReader read;
};

namespace detail {

[[nodiscard]] inline bool is_zarr_store(CountsProbe& input) {
    std::error_code ignored;
    return input.get_name().ends_with(".zarr.zip") || exists(input.path / ".zgroup", ignored) ||
           exists(input.path / "zarr.json", ignored);
}

[[noreturn]] inline StoredCounts reject_zarr_store(CountsProbe& input, const Context& /*context*/) {
    throw_input_error(input.path,
                      "is a Zarr store, which scena does not read; convert it with "
                      "anndata.read_zarr(...).write_h5ad(...)");
}

[[nodiscard]] inline StoredCounts open_hdf5(CountsProbe& input, const Context& context) {
    return open_hdf5_counts(input.path, input.options.layer, context);
}

[[nodiscard]] inline StoredCounts open_matrix_market(CountsProbe& input, const Context& context) {
    StoredCounts stored = read_matrix_market(input.get_lines(), input.options.orientation, context);
    join_splicing_states(stored, input.options.layer, input.path, context);
    input.require_no_layer();
    return stored;
}

[[nodiscard]] inline StoredCounts open_table(CountsProbe& input, const Context& context) {
    LineReader& lines = input.get_lines();
    input.require_no_layer();
    return read_count_table(lines, input.options.orientation, context);
}

[[nodiscard]] inline StoredCounts open_directory(CountsProbe& input, const Context& context) {
    const std::string requested_layer = input.options.layer;
    const Path file = find_matrix_file(input.path, input.options.layer);
    if (is_hdf5(file)) {
        context.note(input.path.string(), ": using ", file.lexically_relative(input.path).string());
        return open_hdf5_counts(file, input.options.layer, context);
    }
    input.reader.emplace(file);
    StoredCounts stored = open_matrix_market(input, context);
    stored.layer = requested_layer;
    return stored;
}

}  // namespace detail

/// The reader of the first format that matches `input`. Null for a delimited table, which has no
/// signature and may hold other things than counts.
[[nodiscard]] inline CountsReader find_counts_format(CountsProbe& input) {
    const std::array<CountsFormat, 5> formats{{
        {detail::is_zarr_store, detail::reject_zarr_store},
        {[](CountsProbe& probe) { return is_directory(probe.path); }, detail::open_directory},
        {[](CountsProbe& probe) { return is_hdf5(probe.path); }, detail::open_hdf5},
        {[](CountsProbe& probe) {
             return is_matrix_market(probe.get_lines()) || contains(probe.get_name(), ".mtx");
         },
         detail::open_matrix_market},
        {[](CountsProbe& probe) { return is_gct(probe.get_lines()); }, detail::open_table},
    }};
    for (const CountsFormat& format : formats) {
        if (format.matches(input)) return format.read;
    }
    return nullptr;
}

}  // namespace scena::inline SCENA_ABI
