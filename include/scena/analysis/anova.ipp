#include "scena/analysis/anova.hpp"
#include "scena/core/special_functions.hpp"

namespace scena::inline SCENA_ABI {

SCENA_DEFINED double Anova::p_value(Index gene) const {
    return std::max(detail::compute_f_tail(statistic[gene], between_df, within_df),
                    std::numeric_limits<double>::min());
}

SCENA_DEFINED Anova anova(const LogExpression& expression, const Indices& labels) {
    if (std::ssize(labels) != expression.cell_count()) {
        throw InputError("there are ", labels.size(), " labels for ", expression.cell_count(),
                         " cells; give one for each");
    }
    const Indices codes = number_by_size(labels);
    const auto groups = members_by_label(codes);
    const Index count = std::ssize(groups);
    const Index cells =
        std::count_if(codes.begin(), codes.end(), [](Index code) { return code >= 0; });
    if (count < 2 || cells == count) {
        throw InputError(
            "the labels put ", cells, " cells in ", count,
            " groups; ranking genes needs at least 2 groups, and fewer groups than cells");
    }
    const Dense<double> sums = expression.group_sums(codes, count);
    Anova result{{}, static_cast<double>(count - 1), static_cast<double>(cells - count)};
    const double ratio = result.within_df / result.between_df;
    result.statistic = tabulate<double>(sums.rows(), [&](Index g) {
        const double explained = sum_of(count, [&](Index k) {
            return squared(sums(g, k)) / static_cast<double>(groups[k].size());
        });
        const double total = sum_of(count, [&](Index k) { return sums(g, k); });
        const double between = explained - squared(total) / static_cast<double>(cells);
        const double within = std::max(sums(g, count) - explained, 1e-12 * explained + 1e-300);
        return expression.variance()[g] > 0 ? ratio * std::max(between, 0.0) / within : 0;
    });
    return result;
}

SCENA_DEFINED Indices select_variable_genes(const LogExpression& expression, Index count,
                                            const Indices& labels) {
    return largest_positions(
        labels.empty() ? expression.variance() : anova(expression, labels).statistic, count);
}

}  // namespace scena::inline SCENA_ABI
