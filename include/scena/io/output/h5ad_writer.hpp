#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "scena/data/cell_source.hpp"
#include "scena/data/cell_table.hpp"
#include "scena/data/totals.hpp"
#include "scena/io/hdf5/output.hpp"
#include "scena/io/read_counts.hpp"

#if SCENA_HAVE_HDF5

namespace scena::inline SCENA_ABI {

/// Writes an AnnData file, which has cells in rows. `close` renames it to its target.
class H5adWriter {
public:
    H5adWriter(const Path& path, const std::vector<std::string>& genes,
               const std::vector<std::string>& cells)
        : file_(path), genes_(genes) {
        encode("/", "anndata", "0.1.0");
        for (const char* name : {"layers", "obsm", "varm", "obsp", "varp", "uns"})
            add_group(name, "dict", "0.1.0");
        for (const char* name : {"obs", "var"}) {
            add_group(name, "dataframe", "0.2.0");
            file_.set_attribute(name, "_index", "_index");
        }
        add_texts("obs/_index", cells);
        add_texts("var/_index", genes);
    }

    /// Streams counts to `location`, such as "X" or "layers/counts", as CSR.
    SCENA_DECLARED void add_counts(const std::string& location, const Cells& counts,
                                   const Context& context = {}) {
        add_group(location, "csr_matrix", "0.1.0");
        const std::vector<std::int64_t> shape{counts.cell_count(), counts.gene_count()};
        file_.set_attribute(location, "shape", {2}, shape.data());
        file_.add_list<float>(location + "/data");
        // SciPy needs one integer type for the offsets and the indices. The non-zeros are counted
        // in advance only if 32 bits might overflow.
        const bool narrow = std::in_range<std::int32_t>(shape[0] * shape[1]) ||
                            std::in_range<std::int32_t>(count_totals(counts, context).nonzeros());
        for (const char* list : {"/indices", "/indptr"}) {
            narrow ? file_.add_list<std::int32_t>(location + list)
                   : file_.add_list<std::int64_t>(location + list);
        }
        std::vector<std::int64_t> offsets{0};
        for_each_chunk_in_order(counts, context, "writing",
                                [&](const SparseCells& chunk, Range cells) {
                                    file_.append(location + "/data", chunk.values);
                                    file_.append(location + "/indices", chunk.genes);
                                    const std::int64_t before = offsets.back();
                                    for (Index c = 1; c <= cells.size; ++c)
                                        offsets.push_back(before + chunk.offsets[c]);
                                });
        file_.append(location + "/indptr", offsets);
    }

    /// Stores the transpose, which takes no copy: genes x cells for "X", rank x cells for
    /// "obsm/...", or a symmetric matrix for "varp/...".
    void add_transposed(const std::string& location, const Matrix& matrix) {
        file_.add_array(location, {matrix.cols(), matrix.rows()}, matrix.data());
        encode(location, "array", "0.2.0");
    }

    /// Stores the matrix as it is: cells x rank for "obsm/...", genes x rank for "varm/...".
    void add_matrix(const std::string& location, const MatrixView& matrix) {
        add_transposed(location, matrix.transpose());
    }

    /// Adds `column` to `table`, which is "obs" or "var". A column of unknown type becomes
    /// categorical, and an empty value is missing. A duplicate name gets an underscore.
    SCENA_DECLARED void add_column(const std::string& table, const CellColumn& column) {
        std::string name = valid_text(column.name);
        std::replace(name.begin(), name.end(), '/', '_');
        auto& names = columns_[table];
        while (is_one_of(name, {"", ".", "_index"}) ||
               std::find(names.begin(), names.end(), name) != names.end())
            name += '_';
        names.push_back(name);
        const std::string location = concat(table, '/', name);
        if (column.type != ColumnType::unknown && column.levels.empty())
            return add_values(location, column.values, column.type);
        GeneIndex categories;
        for (const auto& level : column.levels) categories.add(valid_text(level));
        std::vector<std::int32_t> codes;
        codes.reserve(column.values.size());
        for (const auto& value : column.values) {
            codes.push_back(
                value.empty() ? -1 : static_cast<std::int32_t>(categories.add(valid_text(value))));
        }
        add_group(location, "categorical", "0.2.0");
        file_.set_attribute(location, "ordered", {}, &column.ordered);
        add_values(location + "/categories", categories.names(), column.type);
        file_.add_array(location + "/codes", {std::ssize(codes)}, codes.data());
        encode(location + "/codes", "array", "0.2.0");
    }

    /// Copies the annotations of `input`. `cells` gives each output cell's index in `input`.
    SCENA_DECLARED void add_annotations(const CountsFile& input, const Indices& cells) {
        for (Index c = 0; c < std::ssize(input.cell_columns()); ++c)
            add_column("obs", input.read_cell_column(c).subset(cells));
        Indices genes;
        for (const auto& name : genes_) {
            genes.push_back(input.genes().find(name));
            if (genes.back() == absent) throw InputError("the input has no gene ", in_quotes(name));
        }
        for (Index c = 0; c < std::ssize(input.gene_columns()); ++c)
            add_column("var", input.read_gene_column(c).subset(genes));
    }

    SCENA_DECLARED void close() {
        for (const char* table : {"obs", "var"})
            file_.set_attribute(table, "column-order", columns_[table]);
        file_.close();
    }

private:
    void encode(const std::string& location, const char* type, const char* version) {
        file_.set_attribute(location, "encoding-type", type);
        file_.set_attribute(location, "encoding-version", version);
    }

    void add_group(const std::string& location, const char* type, const char* version) {
        file_.add_group(location);
        encode(location, type, version);
    }

    void add_texts(const std::string& location, const std::vector<std::string>& texts) {
        file_.add_texts(location, texts);
        encode(location, "string-array", "0.2.0");
    }

    template <class T, class Convert>
    void add_converted(const std::string& location, const std::vector<std::string>& texts,
                       const Convert& convert) {
        Column<T> values(std::ssize(texts));
        std::transform(texts.begin(), texts.end(), values.begin(),
                       [&](const auto& text) { return static_cast<T>(convert(text)); });
        file_.add_array(location, {values.size()}, values.data());
        encode(location, "array", "0.2.0");
    }

    void add_values(std::string location, const std::vector<std::string>& texts, ColumnType type) {
        const auto real = [](const std::string& text) { return parse_number(text).value_or(NAN); };
        const auto missing = [](const std::string& text) { return text.empty(); };
        if (type == ColumnType::float32) return add_converted<float>(location, texts, real);
        if (type == ColumnType::float64) return add_converted<double>(location, texts, real);
        const bool boolean = type == ColumnType::boolean;
        if (!boolean && type != ColumnType::integer) return add_texts(location, texts);
        if (std::any_of(texts.begin(), texts.end(), missing)) {
            add_group(location, boolean ? "nullable-boolean" : "nullable-integer", "0.1.0");
            add_converted<bool>(location + "/mask", texts, missing);
            location += "/values";
        }
        if (boolean)
            return add_converted<bool>(location, texts,
                                       [](const auto& text) { return text == "True"; });
        add_converted<std::int64_t>(location, texts, [](const auto& text) {
            return parse_number<std::int64_t>(text).value_or(0);
        });
    }

    hdf5::Output file_;
    std::vector<std::string> genes_;
    std::map<std::string, std::vector<std::string>> columns_;
};

}  // namespace scena::inline SCENA_ABI

#endif
