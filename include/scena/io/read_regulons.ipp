#include <cmath>
#include <map>
#include <optional>

#include "scena/io/read_gene_sets.hpp"
#include "scena/io/read_regulons.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// Column indices, or `absent`.
struct RegulonColumns {
    bool has_header = false;
    Index regulator = 0;
    Index target = 1;
    Index weight = absent;
    /// OmniPath's flags, which give the sign if there is no `weight`.
    Index stimulation = absent;
    Index inhibition = absent;
};

/// A number or a mode of regulation. NaN if the sign is unknown; no value for other text.
[[nodiscard]] inline std::optional<double> parse_regulation(std::string_view field) {
    const std::string text = field_text(field);
    const std::string token = normalize_token(text);
    if (text == "+" || starts_with_any(token, {"activat", "stimulat"})) return 1;
    if (text == "-" || starts_with_any(token, {"repress", "inhibit"})) return -1;
    if (is_one_of(token, {"", "unknown", "na", "nan"})) return NAN;
    const auto number = field_number(field, ';');
    if (!number || !std::isfinite(*number)) return std::nullopt;
    return number;
}

[[nodiscard]] inline RegulonColumns find_regulon_columns(const TableReader& table) {
    std::vector<std::string> headings = table.first_row();
    // R's write.table has no heading for the row names.
    if (std::ssize(headings) + 1 == table.width()) headings.insert(headings.begin(), "");
    RegulonColumns columns{
        true,
        find_heading(headings, {"sourcegenesymbol", "source", "tf", "regulator", "tfname",
                                "transcriptionfactor", "factor", "from"}),
        find_heading(headings,
                     {"targetgenesymbol", "target", "targetgene", "gene", "genesymbol", "to"}),
        find_heading(headings, {"weight", "mor", "mode", "sign", "regulation", "effect",
                                "importance", "score"}),
        find_heading(headings, {"consensusstimulation", "isstimulation"}),
        find_heading(headings, {"consensusinhibition", "isinhibition"})};
    if (columns.regulator != absent && columns.target != absent) return columns;
    const auto weight_count = std::ranges::count_if(table.sample(), [](const Fields& row) {
        return row.size() > 2 && parse_regulation(row[2]);
    });
    return {.weight = 2 * weight_count > std::ssize(table.sample()) ? 2 : absent};
}

[[nodiscard]] inline bool has_gmt_extension(const Path& path) {
    const std::string name = lower_case(path.filename().string());
    return name.ends_with(".gmt") || name.ends_with(".gmt.gz");
}

[[nodiscard]] inline GeneSets read_regulator_list(TableReader& table) {
    GeneSets regulons;
    GeneIndex names;
    for (Fields row; table.next(row);) {
        const std::string name = field_text(row.front());
        if (!name.empty() && names.add(name) == std::ssize(regulons.sets))
            regulons.sets.push_back({name, "", {}});
    }
    return regulons;
}

/// NaN if the row has no sign.
[[nodiscard]] inline double read_regulon_weight(const TableReader& table, const Fields& row,
                                                const RegulonColumns& columns) {
    const auto has_column = [&](Index column) {
        return column != absent && column < std::ssize(row);
    };
    const auto is_set = [&](Index column) {
        return has_column(column) && is_one_of(normalize_token(row[column]), {"1", "true"});
    };
    if (!has_column(columns.weight)) {
        if (is_set(columns.stimulation)) return 1;
        return is_set(columns.inhibition) ? -1 : NAN;
    }
    const auto weight = parse_regulation(row[columns.weight]);
    if (!weight) {
        table.lines().fail("the weight ", in_quotes(row[columns.weight]),
                           " must be a finite number, Activation, Repression or Unknown");
    }
    return *weight;
}

[[nodiscard]] inline GeneSets read_regulon_rows(TableReader& table) {
    const RegulonColumns columns = find_regulon_columns(table);
    if (!columns.has_header && columns.weight == absent && table.width() > 2) {
        throw_input_error(table.lines().path(), "starts with ", format_name_list(table.first_row()),
                          "; name its columns source, target and, optionally, weight");
    }
    GeneSets regulons;
    GeneIndex names;
    // For each regulator and target, the sum and the number of the signed weights.
    std::map<std::pair<Index, Index>, std::pair<double, double>> totals;
    Fields row;
    if (columns.has_header) table.next(row);
    while (table.next(row)) {
        const auto get_name = [&](Index column) {
            std::string name = column < std::ssize(row) ? field_text(row[column]) : "";
            if (name.empty())
                table.lines().fail("column ", column + 1,
                                   " is empty; each row needs a regulator and a target");
            return name;
        };
        auto& [sum, count] = totals[{names.add(get_name(columns.regulator)),
                                     regulons.genes.add(get_name(columns.target))}];
        const double weight = read_regulon_weight(table, row, columns);
        if (std::isnan(weight)) continue;
        sum += weight;
        ++count;
    }
    for (const std::string& name : names.names()) regulons.sets.push_back({name, "", {}});
    for (const auto& [pair, total] : totals) {
        GeneSet& set = regulons.sets[pair.first];
        set.members.push_back(pair.second);
        set.weights.push_back(total.second > 0 ? total.first / total.second : 1);
    }
    return regulons;
}

}  // namespace detail

SCENA_DEFINED GeneSets read_regulons(const Path& path) {
    if (detail::has_gmt_extension(path)) return read_gene_sets(path);
    LineReader lines(path);
    TableReader table(lines);
    GeneSets regulons =
        table.width() == 1 ? detail::read_regulator_list(table) : detail::read_regulon_rows(table);
    if (regulons.sets.empty())
        throw_input_error(path, "has no rows; expected a regulator and a target in each");
    return regulons;
}

SCENA_DEFINED bool is_regulon_table(const Path& path) {
    if (detail::has_gmt_extension(path)) return false;
    LineReader lines(path);
    const TableReader table(lines);
    const detail::RegulonColumns columns = detail::find_regulon_columns(table);
    return columns.has_header || (columns.weight != absent && table.width() <= 4);
}

}  // namespace scena::inline SCENA_ABI
