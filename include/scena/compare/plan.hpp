#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "scena/compare/design.hpp"
#include "scena/core/random.hpp"
#include "scena/core/statistics.hpp"
#include "scena/linalg/vectors.hpp"

/// Sorts the cells into samples and the samples into contrasts, and refuses what cannot be tested.

namespace scena::inline SCENA_ABI {

struct ComparisonPlan {
    std::vector<Contrast> contrasts;
    std::vector<DonorSample> too_small;
    /// Cells without a condition or a donor.
    Indices unlabelled;
    /// The covariates that vary within samples, and are removed there.
    std::vector<Covariate> within_samples;
};

namespace detail {

/// One Gram-Schmidt step. Returns false if `column` lies in the span of `basis`.
SCENA_DECLARED inline bool extend_basis(std::vector<VectorD>& basis, VectorD column) {
    const double before = column.norm();
    for (const VectorD& known : basis) column -= known.dot(column) * known;
    const double after = column.norm();
    if (after <= 1e-5 * before || after < 1e-9) return false;
    basis.emplace_back(column / after);
    return true;
}

/// One column for each level that these cells have.
SCENA_DECLARED [[nodiscard]] inline std::vector<VectorD> covariate_columns(
    const Covariate& covariate, const Indices& cells) {
    std::vector<VectorD> columns(covariate.levels);
    for (Index c = 0; c < std::ssize(cells); ++c) {
        VectorD& column = columns[covariate.level[cells[c]]];
        if (column.size() == 0) column.setZero(std::ssize(cells));
        column[c] = covariate.value[cells[c]];
    }
    std::erase_if(columns, [](const VectorD& column) { return column.size() == 0; });
    return columns;
}

[[noreturn]] inline void reject_confounded(const Contrast& contrast, const Covariate& covariate) {
    throw UntestableDesign(in_quotes(contrast.condition), " against ",
                           in_quotes(contrast.reference), " is confounded with the covariate ",
                           in_quotes(covariate.name),
                           ": the covariates tell the condition, so no test can tell their effects "
                           "apart. Without it in ",
                           setting("covariates"), ", a change may be due to either");
}

/// Throws if each level of a covariate of cells occurs in only one condition.
inline void require_shared_level(const Contrast& contrast, const Covariate& covariate) {
    std::vector<double> seen(covariate.levels, NAN);
    for (const DonorSample& sample : contrast.samples) {
        for (const Index c : sample.cells) {
            double& value = seen[covariate.level[c]];
            if (!std::isnan(value) && value != sample.value) return;
            value = sample.value;
        }
    }
    reject_confounded(contrast, covariate);
}

/// The covariates of cells must leave each sample half of its cells.
SCENA_DECLARED inline void require_spare_cells(const DonorSample& sample,
                                               const std::vector<Covariate>& covariates) {
    std::size_t effects = 0;
    for (const Covariate& covariate : covariates) {
        const Indices levels = gather(covariate.level, sample.cells);
        effects += std::set(levels.begin(), levels.end()).size();
    }
    if (2 * effects <= sample.cells.size()) return;
    throw UntestableDesign("the covariates have ", effects, " effects in the ", sample.cells.size(),
                           " cells of ", in_quotes(sample.donor), "; give fewer ",
                           setting("covariates"), " or raise ", setting("min_cells"));
}

SCENA_DECLARED inline void add_sample_covariates(Contrast& contrast,
                                                 const std::vector<Covariate>& covariates) {
    // A paired design cancels every effect that is constant within a donor.
    const auto blocks =
        contrast.paired() ? contrast.donors() : std::vector<Range>{{0, contrast.size()}};
    const auto centred = [&](VectorD column) {
        for (const Range block : blocks) {
            const double mean = column.segment(block.first, block.size).mean();
            for (Index s = block.first; s < block.end(); ++s) column[s] -= mean;
        }
        return column;
    };
    Indices firsts;
    for (const DonorSample& sample : contrast.samples) firsts.push_back(sample.cells.front());
    const VectorD values = centred(
        tabulate<double>(contrast.size(), [&](Index s) { return contrast.samples[s].value; }));
    for (const Covariate& covariate : covariates) {
        for (const VectorD& column : covariate_columns(covariate, firsts))
            extend_basis(contrast.covariates, centred(column));
        if (auto basis = contrast.covariates; !extend_basis(basis, values))
            reject_confounded(contrast, covariate);
    }
    const Index effects = std::ssize(blocks) + 1 + std::ssize(contrast.covariates);
    if (contrast.size() > effects) return;
    throw UntestableDesign("the ", contrast.size(), " samples of ", in_quotes(contrast.condition),
                           " against ", in_quotes(contrast.reference), " are all needed to fit ",
                           effects,
                           " effects, and none is left to show how replicates vary; give more ",
                           setting("replicates"), " or fewer ", setting("covariates"));
}

/// Cuts cells that are their own replicates into blocks, which stand in for donors.
inline void add_blocks(std::vector<DonorSample>& samples, const DonorSample& all, Index blocks) {
    const Index size = std::ssize(all.cells);
    for (Index b = 0; b < blocks; ++b) {
        DonorSample& block =
            samples.emplace_back(DonorSample{concat(all.condition, " part ", b + 1), all.condition,
                                             Indices(all.cells.begin() + b * size / blocks,
                                                     all.cells.begin() + (b + 1) * size / blocks),
                                             all.value, all.pool});
        sort_indices(block.cells);
    }
}

/// Both sides get blocks of like size, so that what bias a small sample has is the same in each.
inline void split_into_blocks(Contrast& contrast, Index smallest, const Context& context) {
    const auto sides = std::exchange(contrast.samples, {});
    const Index size =
        std::max(smallest, std::min(std::ssize(sides[0].cells), std::ssize(sides[1].cells)) / 8);
    for (DonorSample side : sides) {
        const Index cells = std::ssize(side.cells);
        side.cells = gather(side.cells, shuffled_indices(cells, Random(context.seed, "blocks")));
        add_blocks(contrast.samples, side, std::clamp<Index>(cells / size, 2, 40));
    }
}

[[nodiscard]] inline std::string describe_small(const std::vector<DonorSample>& samples,
                                                Index smallest) {
    std::vector<std::string> names;
    names.reserve(samples.size());
    for (const auto& [donor, condition, cells, value, pool] : samples)
        names.push_back(
            concat(donor, donor.empty() ? "" : " in ", condition, " (", cells.size(), ')'));
    return concat("left out ", samples.size(), " samples of under ", smallest,
                  " cells: ", format_name_list(names, 12));
}

SCENA_DECLARED [[nodiscard]] inline std::vector<Contrast> condition_contrasts(
    const ComparisonDesign& design, const std::vector<DonorSample>& samples,
    const Context& context) {
    std::map<std::string, Index> replicates{{design.reference, 0}};
    for (const DonorSample& sample : samples) ++replicates[sample.condition];
    std::vector<Contrast> contrasts;
    for (const auto& [name, count] : replicates) {
        if (count == 0)
            throw UntestableDesign("the reference ", in_quotes(name), " has too few cells");
        if (count == 1 && !design.cells_as_replicates) {
            throw UntestableDesign(
                "the condition ", in_quotes(name), " has one replicate in ",
                in_quotes(design.replicates.name),
                ", so its effect cannot be told from that replicate's own. Each "
                "condition needs two of ",
                design.smallest_sample,
                " cells or more; if each cell was treated on its own, as in a pooled "
                "screen, give ",
                setting("cells_as_replicates"), " instead");
        }
        if (name == design.reference) continue;
        Contrast& contrast = contrasts.emplace_back(Contrast{name, design.reference});
        for (const DonorSample& sample : samples) {
            if (sample.condition != name && sample.condition != design.reference) continue;
            DonorSample& added = contrast.samples.emplace_back(sample);
            added.pool = sample.condition == name ? 1 : 0;
            added.value = static_cast<double>(added.pool);
        }
        if (design.cells_as_replicates)
            split_into_blocks(contrast, design.smallest_sample, context);
    }
    if (contrasts.empty())
        throw UntestableDesign("only the reference ", in_quotes(design.reference),
                               " has enough cells");
    return contrasts;
}

/// For cells that are their own replicates: blocks of like trait, each at its mean.
[[nodiscard]] inline std::vector<DonorSample> trait_blocks(const ComparisonDesign& design,
                                                           const Indices& cells,
                                                           const Context& context) {
    const Index size = std::ssize(cells);
    const auto trait = [&](Index c) { return *parse_measurement(design.condition.values[c]); };
    const Indices mixed = gather(cells, shuffled_indices(size, Random(context.seed, "blocks")));
    const Indices order =
        order_decreasing(tabulate<double>(size, [&](Index c) { return -trait(mixed[c]); }));
    std::vector<DonorSample> blocks;
    add_blocks(blocks, {{}, design.condition.name, gather(mixed, order)},
               std::min<Index>(size / design.smallest_sample, 20));
    for (DonorSample& block : blocks) {
        const Index members = std::ssize(block.cells);
        block.condition = concat(sum_of(members, [&](Index c) { return trait(block.cells[c]); }) /
                                 static_cast<double>(members));
    }
    return blocks;
}

[[nodiscard]] inline Contrast trait_contrast(const ComparisonDesign& design,
                                             std::vector<DonorSample> samples) {
    const Index size = std::ssize(samples);
    const VectorD trait =
        tabulate<double>(size, [&](Index s) { return *parse_measurement(samples[s].condition); });
    if (size < 3 || trait.maxCoeff() == trait.minCoeff()) {
        throw UntestableDesign("the trait ", in_quotes(design.condition.name),
                               " must differ among three or more samples, each of ",
                               design.smallest_sample,
                               " or more cells of one replicate and one value");
    }
    const Indices order = order_decreasing(trait);
    const Index pools = std::clamp<Index>(size / 4, 2, 5);
    const double span = trait[order.front()] - trait[order.back()];
    for (Index rank = 0; rank < size; ++rank) {
        samples[order[rank]].value = (trait[order[rank]] - trait[order.back()]) / span;
        samples[order[rank]].pool = pools - 1 - rank * pools / size;
    }
    return {samples[order.front()].condition, samples[order.back()].condition, samples, {}, span};
}

}  // namespace detail

/// `covariates` have a value for each cell. Those that are the same throughout each sample go into
/// the regression across samples.
SCENA_DECLARED [[nodiscard]] inline ComparisonPlan plan_comparison(
    const ComparisonDesign& requested, const std::vector<Covariate>& covariates = {},
    const Context& context = {}) {
    const ComparisonDesign design = settle_design(requested, context);
    const bool is_trait = design.kind == CovariateKind::number;
    const bool by_cells = design.cells_as_replicates;
    ComparisonPlan plan;
    std::map<std::pair<std::string, std::string>, Indices> members;
    for (Index c = 0; c < std::ssize(design.condition.values); ++c) {
        const std::string& condition = design.condition.values[c];
        const std::string donor = by_cells ? "" : design.replicates.values[c];
        if (detail::is_missing_label(condition) || (!by_cells && detail::is_missing_label(donor))) {
            plan.unlabelled.push_back(c);
        } else {
            members[{donor, by_cells && is_trait ? "" : condition}].push_back(c);
        }
    }
    const Index smallest = design.smallest_sample * (by_cells ? 2 : 1);
    std::vector<DonorSample> samples;
    for (auto& [names, cells] : members) {
        auto& list = std::ssize(cells) < smallest ? plan.too_small : samples;
        list.push_back({names.first, names.second, std::move(cells)});
    }
    if (!plan.unlabelled.empty())
        context.note("left out ", plan.unlabelled.size(),
                     " cells without a condition or replicate");
    if (!plan.too_small.empty()) context.note(detail::describe_small(plan.too_small, smallest));
    if (by_cells && is_trait && !samples.empty())
        samples = detail::trait_blocks(design, samples.front().cells, context);
    plan.contrasts = is_trait ? std::vector{detail::trait_contrast(design, samples)}
                              : detail::condition_contrasts(design, samples, context);

    std::vector<Covariate> of_samples;
    for (const Covariate& covariate : covariates) {
        const bool varies = std::ranges::any_of(samples, [&](const DonorSample& sample) {
            return std::ranges::any_of(sample.cells, [&, first = sample.cells.front()](Index c) {
                return covariate.level[c] != covariate.level[first] ||
                       covariate.value[c] != covariate.value[first];
            });
        });
        (varies ? plan.within_samples : of_samples).push_back(covariate);
    }
    if (by_cells && is_trait) {
        // Otherwise genes that depend on the trait would be correlated within a block.
        CellColumn trait = design.condition;
        for (const Index c : plan.unlabelled) trait.values[c] = "0";
        plan.within_samples.push_back(make_covariate(trait, {}, CovariateKind::number));
    }
    for (Contrast& contrast : plan.contrasts) {
        for (const Covariate& covariate : plan.within_samples)
            detail::require_shared_level(contrast, covariate);
        for (const DonorSample& sample : contrast.samples)
            detail::require_spare_cells(sample, plan.within_samples);
        detail::add_sample_covariates(contrast, of_samples);
    }
    return plan;
}

}  // namespace scena::inline SCENA_ABI
