#include <algorithm>
#include <cmath>

#include "scena/analysis/regulons.hpp"
#include "scena/linalg/products.hpp"
#include "scena/linalg/symmetric.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// For each of `targets`, its covariance with the weighted sum of the others.
[[nodiscard]] inline VectorD compute_target_covariances(const Matrix& correlation,
                                                        const std::vector<WeightedGene>& targets) {
    return tabulate<double>(std::ssize(targets), [&](Index i) {
        double sum = 0;
        for (const auto [gene, weight] : targets)
            sum += gene == targets[i].gene ? 0 : weight * correlation(gene, targets[i].gene);
        return sum;
    });
}

/// The standard deviation of the weighted sum of `targets`, at least that of independent genes.
[[nodiscard]] inline double compute_sum_deviation(const std::vector<WeightedGene>& targets,
                                                  const VectorD& covariances) {
    const Index count = std::ssize(targets);
    const double shared =
        sum_of(count, [&](Index i) { return targets[i].weight * covariances[i]; });
    return std::sqrt(std::max(shared, 0.0) +
                     sum_of(count, [&](Index i) { return squared(targets[i].weight); }));
}

/// Fills in `regulon`, which has its `name` and `gene`.
inline void weigh_targets(Regulon& regulon, const Matrix& correlation,
                          const std::vector<WeightedGene>& candidates, double min_support) {
    regulon.candidate_count = std::ssize(candidates);
    const VectorD covariances = compute_target_covariances(correlation, candidates);
    const double deviation = compute_sum_deviation(candidates, covariances);
    const VectorD support = tabulate<double>(regulon.candidate_count, [&](Index i) {
        const auto [gene, weight] = candidates[i];
        const double coherence = covariances[i] / deviation;
        return std::copysign(1.0, weight) *
               (regulon.gene == absent ? coherence
                                       : (coherence + correlation(gene, regulon.gene)) / 2);
    });
    // A strong factor correlates unrelated genes slightly, through the cells' totals.
    constexpr double min_relative_support = 0.2;
    const Indices order = order_decreasing(support);
    const double cutoff = order.size() < 3
                              ? min_support
                              : std::max(min_support, min_relative_support * support[order[2]]);
    const VectorD sizes = tabulate<double>(support.size(), [&](Index i) {
        return support[i] > cutoff ? support[i] * std::abs(candidates[i].weight) : 0;
    });
    const double length = sizes.norm();
    for (const Index i : order_decreasing(sizes)) {
        if (sizes[i] <= 0) break;
        regulon.targets.push_back(
            {candidates[i].gene, std::copysign(sizes[i] / length, candidates[i].weight)});
        regulon.support += support[i];
    }
    const auto& targets = regulon.targets;
    if (targets.empty()) return;
    regulon.support /= static_cast<double>(targets.size());
    if (regulon.gene == absent) return;
    regulon.regulator_correlation =
        sum_of(std::ssize(targets),
               [&](Index i) {
                   return targets[i].weight * correlation(targets[i].gene, regulon.gene);
               }) /
        compute_sum_deviation(targets, compute_target_covariances(correlation, targets));
}

inline void mark_indistinguishable(std::vector<Regulon>& regulons, Index gene_count,
                                   double min_cosine, const Context& context) {
    const Index count = std::ssize(regulons);
    std::vector<std::vector<std::pair<Index, double>>> regulons_of_gene(gene_count);
    for (Index k = 0; k < count; ++k) {
        for (const auto [gene, weight] : regulons[k].targets)
            regulons_of_gene[gene].emplace_back(k, weight);
    }
    parallel_for(context, count, [&](Index k, int) {
        VectorD cosines = VectorD::Zero(count);
        for (const auto [gene, weight] : regulons[k].targets) {
            for (const auto& [other, other_weight] : regulons_of_gene[gene])
                cosines[other] += weight * other_weight;
        }
        regulons[k].indistinguishable = indices_where(count, [&](Index other) {
            return other != k && std::abs(cosines[other]) >= min_cosine;
        });
    });
}

}  // namespace detail

SCENA_DEFINED std::vector<Regulon> find_regulons(const GeneMatrix& correlation,
                                                 const GeneSets& candidates,
                                                 const RegulonOptions& options,
                                                 const Context& context) {
    const GeneIndex& genes = correlation.genes;
    const Indices listed_indices = match_genes(genes, candidates.genes, "the network", context);
    Indices gene_indices(candidates.genes.size(), absent);
    for (Index g = 0; g < genes.size(); ++g) {
        if (listed_indices[g] != absent) gene_indices[listed_indices[g]] = g;
    }
    GeneIndex names;
    for (const GeneSet& set : candidates.sets) {
        if (const Index next = names.size(); names.add(set.id) != next)
            throw InputError("the network has two regulators named ", in_quotes(set.id),
                             "; merge or rename them");
        set.require_valid_weights(candidates.genes);
    }
    const Indices regulator_indices = names.positions_in(genes);
    std::vector<Regulon> regulons(candidates.sets.size());
    parallel_for(context, names.size(), [&](Index k, int) {
        const GeneSet& set = candidates.sets[k];
        regulons[k] = {set.id, regulator_indices[k]};
        std::vector<WeightedGene> targets;
        for (std::size_t i = 0; i < set.members.size(); ++i) {
            const WeightedGene target{gene_indices[set.members[i]],
                                      set.weights.empty() ? 1 : set.weights[i]};
            if (target.gene != absent && target.gene != regulons[k].gene && target.weight != 0)
                targets.push_back(target);
        }
        detail::weigh_targets(regulons[k], correlation.values, targets, options.min_support);
    });
    std::erase_if(regulons, [&](const Regulon& regulon) {
        return std::ssize(regulon.targets) < std::max<Index>(options.min_targets, 1);
    });
    detail::mark_indistinguishable(regulons, genes.size(), options.min_shared_weight, context);
    return regulons;
}

SCENA_DEFINED GeneSets infer_targets(const GeneMatrix& correlation, const Indices& regulators,
                                     const std::vector<Edge>& links, const RegulonOptions& options,
                                     const Context& context) {
    constexpr float ridge = 0.5F;
    // A regulator must explain this share of what the target's best regulator explains.
    constexpr float min_relative_importance = 0.2F;
    const Matrix& values = correlation.values;
    const Index count = std::ssize(regulators);
    GeneSets inferred{correlation.genes, {}};
    if (count == 0) return inferred;
    require_memory(
        context, bytes_of(values.rows(), values.rows() + 2 * count) + 5 * bytes_of(count, count),
        concat("inferring the targets of ", count, " regulators"), "list fewer regulators");
    const Matrix covariances = values(regulators, Eigen::indexing::all);
    const auto spectrum =
        symmetric_eigen(Matrix(covariances(Eigen::indexing::all, regulators)), context);
    const Matrix scaled =
        spectrum.vectors * (spectrum.values.array().max(0) + ridge).inverse().matrix().asDiagonal();
    const Matrix precision = product(scaled, spectrum.vectors.transpose(), context);
    Matrix importance = product(precision, covariances, context);
    Indices regulator_of_gene(values.rows(), absent);
    for (Index k = 0; k < count; ++k) {
        regulator_of_gene[regulators[k]] = k;
        // A regulator is regressed on the others only.
        importance.col(regulators[k]) = -precision.col(k) / precision(k, k);
    }
    importance.array() *= covariances.array();
    std::vector<Indices> linked(count);
    const Vector best = importance.colwise().maxCoeff();
    const auto add_link = [&](Index regulator, Index target) {
        const Index k = regulator_of_gene[regulator];
        if (k != absent && importance(k, target) > min_relative_importance * best[target])
            linked[k].push_back(target);
    };
    for (const Edge& link : links) {
        add_link(link.a, link.b);
        add_link(link.b, link.a);
    }
    for (Index k = 0; k < count; ++k) {
        const Vector merit =
            tabulate(std::ssize(linked[k]), [&](Index i) { return importance(k, linked[k][i]); });
        inferred.sets.push_back(
            {correlation.genes[regulators[k]], "",
             gather(linked[k], largest_positions(merit, options.max_inferred_targets))});
    }
    return inferred;
}

}  // namespace scena::inline SCENA_ABI
