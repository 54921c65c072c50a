#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "float_matrix.hpp"
#include "scena/workflow/table.hpp"
#include "values.hpp"

/// Converts a result's tables to and from lists of R columns.

namespace scena::r {

[[nodiscard]] inline cpp11::sexp column_to_r(const Labels& labels) {
    const cpp11::sexp levels = to_r(labels.levels);
    cpp11::sexp column = new_vector(STRSXP, labels.codes.size());
    for (R_xlen_t row = 0; row < std::ssize(labels.codes); ++row) {
        const Index code = labels.codes[row];
        SET_STRING_ELT(column, row, code < 0 ? NA_STRING : STRING_ELT(levels, code));
    }
    return column;
}

[[nodiscard]] inline cpp11::sexp column_to_r(const Indices& numbers) {
    const bool fit = std::ranges::all_of(
        numbers, [](Index number) { return std::abs(number) <= std::numeric_limits<int>::max(); });
    cpp11::sexp column = new_vector(fit ? INTSXP : REALSXP, numbers.size());
    if (fit) {
        std::ranges::copy(numbers, INTEGER(column));
    } else {
        std::ranges::copy(numbers, REAL(column));
    }
    return column;
}

[[nodiscard]] inline cpp11::sexp column_to_r(const std::vector<double>& numbers) {
    cpp11::sexp column = new_vector(REALSXP, numbers.size());
    std::ranges::transform(numbers, REAL(column), to_double);
    return column;
}

[[nodiscard]] inline cpp11::sexp column_to_r(const std::vector<float>& numbers) {
    return FloatVector::make(Eigen::Map<const Vector>(numbers.data(), std::ssize(numbers)));
}

/// Frees each column as soon as it is converted.
[[nodiscard]] inline cpp11::sexp table_to_r(workflow::Table table) {
    ListBuilder columns;
    for (workflow::TableColumn& column : table.columns) {
        columns.add(column.name, std::visit([](const auto& values) { return column_to_r(values); },
                                            column.values));
        column.values = Indices();
    }
    return columns.named();
}

/// R interns strings, so equal strings can be identified by address.
[[nodiscard]] inline Labels labels_of(SEXP strings) {
    const std::span all(cpp11::safe[STRING_PTR_RO](strings), XLENGTH(strings));
    std::unordered_map<SEXP, Index> codes;
    Labels labels;
    labels.codes.reserve(all.size());
    for (SEXP string : all) {
        const auto [index, is_new] = codes.try_emplace(string, std::ssize(codes));
        if (is_new) labels.levels.push_back(text_of(string));
        labels.codes.push_back(index->second);
    }
    return labels;
}

/// `values` are strings or doubles. Doubles that are exactly representable as floats are stored as
/// floats, so that a saved table has the same digits as the command's.
[[nodiscard]] inline workflow::TableColumn column_of(const std::string& name, SEXP values) {
    if (TYPEOF(values) == STRSXP) return {name, labels_of(values)};
    if (TYPEOF(values) == INTSXP) {
        const int* const first = cpp11::safe[INTEGER_RO](values);
        return {name, Indices(first, first + XLENGTH(values))};
    }
    std::vector<double> numbers(Rf_xlength(values));
    cpp11::safe[REAL_GET_REGION](values, 0, std::ssize(numbers), numbers.data());
    const auto is_float = [](double x) { return std::isnan(x) || static_cast<float>(x) == x; };
    if (!std::ranges::all_of(numbers, is_float)) return {name, std::move(numbers)};
    return {name, std::vector<float>(numbers.begin(), numbers.end())};
}

[[nodiscard]] inline workflow::Table table_of(SEXP columns) {
    workflow::Table table;
    for_each_named(columns, [&](const std::string& name, SEXP values) {
        table.columns.push_back(column_of(name, values));
        if (table.columns.back().size() != table.rows())
            throw InputError("the column ", in_quotes(name), " is not as long as its table");
    });
    return table;
}

}  // namespace scena::r
