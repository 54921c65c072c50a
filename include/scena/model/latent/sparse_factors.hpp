#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "scena/core/statistics.hpp"
#include "scena/model/latent/factor_member.hpp"
#include "scena/model/latent/sparse_loadings.hpp"
#include "scena/model/pair_tests/pair_null.hpp"

/// Factors of few genes, which lie far below the detection threshold of eigenvectors. In the
/// residual R of the dense factors, a factor gives two genes of attenuation a the correlation
///
///     R_gh = b_g b_h + noise,    b = a ℓ √(1 + curvature ℓ²),    ℓ ~ (1 - π) δ₀ + π p(ℓ).
///
/// π is the factor's own share of all genes. p is uniform in |ℓ|, up to the variance that other
/// factors leave, and positive nine times in ten. A factor starts from a gene and its strongest
/// residual partners, is fitted by variational Bayes, and takes in any other gene that correlates
/// with its members. It is kept in proportion to the probability that its evidence gives it.

namespace scena::inline SCENA_ABI {

namespace detail {

struct SparseFactors {
    /// The posterior means of the targets' loadings ℓ, and their standard deviations.
    SparseLoadings loadings;
    SparseLoadings errors;
};

class SparseFactorSearch {
public:
    /// `dense` holds the dense factors' loadings on the scale of u, and `communality` the share of
    /// each target's variance that they explain.
    SparseFactorSearch(const PosteriorGenes& genes, const PairTable& observed, const PairNull& null,
                       const Matrix& dense, const Vector& communality)
        : genes_(genes),
          observed_(observed),
          dense_(
              tabulate(dense.cols(), dense.rows(), [&](Index k, Index g) { return dense(g, k); })),
          noise_(null.summarize_genes()),
          communality_(communality),
          memberships_(genes.size()) {}

    /// Fits dense factor `k` again as a sparse one. `projections` holds its projections B, which
    /// are mostly positive, and `loadings` its targets' loadings.
    [[nodiscard]] std::vector<FactorMember> refit_dense_factor(Index k, const float* projections,
                                                               const float* loadings) const {
        const Vector deviates = tabulate(genes_.size(), [&](Index g) {
            return genes_[g].informative()
                       ? std::abs(projections[g]) /
                             std::sqrt(noise_.variance[g] / std::sqrt(genes_.free_cells))
                       : 0;
        });
        std::vector<FactorMember> members;
        for (const Index g : order_decreasing(deviates)) {
            if (std::ssize(members) >= std::min(max_refit_size, genes_.size() / 3) ||
                deviates[g] < 2.5)
                break;
            const double mean = std::clamp(projections[g] / genes_[g].attenuation, -0.7, 0.7);
            members.push_back(start_member(g, mean));
        }
        if (members.size() >= 2) iterate(members, {k, loadings});
        if (members.size() >= 2 && add_candidates(members, {k, loadings}))
            iterate(members, {k, loadings});
        return members;
    }

    /// `links` holds the deviates of the strongest residual pairs, as a symmetric matrix.
    [[nodiscard]] SparseFactors run(const SparseCells& links, const Context& context) {
        const Vector strengths = tabulate(genes_.size(), [&](Index g) {
            const CellEntries own = links.cell(g);
            return sum_of(own.size(), [&](Index k) { return get_excess(own.values[k]); });
        });
        Index attempts = std::min<Index>(genes_.size(), 600 + genes_.size() / 20);
        for (const Index seed : order_decreasing(strengths)) {
            if (strengths[seed] < min_seed_strength || attempts <= 0) break;
            context.throw_if_cancelled();
            // A gene may be in several modules.
            for (int repeat = 0; repeat < 3; ++repeat) {
                std::vector<FactorMember> members = start_factor(seed, links.cell(seed));
                if (members.empty()) break;
                --attempts;
                if (!fit_factor(std::move(members))) break;
            }
        }
        return {collect(&Membership::mean), collect(&Membership::error)};
    }

private:
    static constexpr double min_seed_strength = 3;
    static constexpr Index max_refit_size = 150;
    static constexpr Index max_seed_size = 12;
    static constexpr Index max_factor_size = 60;

    /// The dense factor that is being fitted again, and so is left in the residual.
    struct Replaced {
        Index factor = absent;
        const float* loadings = nullptr;
    };

    struct Membership {
        std::int32_t factor;
        float mean;
        float error;
        float feature_mean;
    };

    [[nodiscard]] static double get_excess(double deviate) {
        return squared(std::max(std::abs(deviate) - 2.5, 0.0));
    }

    [[nodiscard]] FactorMember start_member(Index g, double loading) const {
        const double feature = attenuate(genes_[g], loading);
        return {.gene = g,
                .mean = loading,
                .inclusion = 1,
                .feature_mean = feature,
                .feature_moment = squared(feature)};
    }

    /// What the sparse factors so far explain of the correlation of two genes' u.
    [[nodiscard]] double compute_explained(Index a, Index b) const {
        double sum = 0;
        for (const Membership& x : memberships_[a]) {
            for (const Membership& y : memberships_[b])
                sum += x.factor == y.factor ? x.feature_mean * y.feature_mean : 0;
        }
        return sum;
    }

    /// R, less what the sparse factors so far explain.
    [[nodiscard]] double compute_residual(Index a, Index b, Index replaced = absent) const {
        double residual = observed_(a, b);
        if (dense_.rows() > 0)
            residual -= inner_product(&dense_(0, a), &dense_(0, b), dense_.rows());
        if (replaced != absent) residual += dense_(replaced, a) * dense_(replaced, b);
        return residual - compute_explained(a, b);
    }

    /// The seed and its strongest neighbours; nothing if earlier factors explain its links.
    [[nodiscard]] std::vector<FactorMember> start_factor(Index seed, CellEntries links) const {
        const Vector deviates = tabulate(links.size(), [&](Index k) -> double {
            const double explained = compute_explained(seed, links.genes[k]);
            if (explained == 0) return std::abs(links.values[k]);
            const double residual = compute_residual(seed, links.genes[k]);
            return std::abs(links.values[k]) *
                   std::clamp(residual / (residual + explained), 0.0, 1.0);
        });
        if (sum_of(links.size(), [&](Index k) { return get_excess(deviates[k]); }) <
            min_seed_strength)
            return {};
        constexpr double initial_loading = 0.6;
        std::vector<FactorMember> members{start_member(seed, initial_loading)};
        for (const Index k : order_decreasing(deviates)) {
            if (std::ssize(members) < max_seed_size && deviates[k] > 2)
                members.push_back({links.genes[k]});
        }
        return members;
    }

    /// Sums over the other members that give a gene's loading.
    struct Sums {
        /// Σ E[b²], Σ E[b]², Σ E[b]² v, Σ E[b]⁴ and Σ E[b]² γ, for the null variance v and the
        /// skewness γ.
        double second_moments = 0;
        double squares = 0;
        double noise = 0;
        double fourth_powers = 0;
        double skewness = 0;
    };

    void add_member(Sums& sums, const FactorMember& member, double sign) const {
        const double square = squared(member.feature_mean);
        sums.second_moments += sign * member.feature_moment;
        sums.squares += sign * square;
        sums.noise += sign * square * noise_.variance[member.gene];
        sums.fourth_powers += sign * squared(square);
        sums.skewness += sign * square * noise_.skewness[member.gene];
    }

    /// The gene's b from `cross` = Σ R E[b]. The error is widened to give the estimate the tail
    /// probability that it has under the genes' skewness.
    [[nodiscard]] LoadingEstimate estimate_loading(Index g, double cross,
                                                   const Sums& others) const {
        const double score_variance =
            1 + std::max(others.squares - others.fourth_powers / others.squares, 0.0);
        const double variance = noise_.variance[g] * others.noise * score_variance;
        const double z = std::abs(cross) / std::sqrt(variance);
        // A sum over several members is less skewed than they are.
        const double skewness = 0.7 * noise_.skewness[g] * others.skewness / others.squares;
        const double widening =
            z > 1 ? z / std::max(gamma_deviate(static_cast<float>(z), static_cast<float>(skewness)),
                                 1.0F)
                  : 1;
        return {cross / others.second_moments,
                widening * std::sqrt(variance) / others.second_moments, score_variance};
    }

    /// Coordinate ascent on the members' posteriors, which drops those that are not included.
    void iterate(std::vector<FactorMember>& members, Replaced replaced) const {
        const Index size = std::ssize(members);
        MatrixD residuals = MatrixD::Zero(size, size);
        Sums sums;
        for (Index j = 0; j < size; ++j) {
            add_member(sums, members[j], 1);
            for (Index i = 0; i < j; ++i)
                residuals(i, j) = residuals(j, i) =
                    compute_residual(members[i].gene, members[j].gene, replaced.factor);
        }
        constexpr int warm_up_rounds = 2;
        const bool is_new = members.back().inclusion == 0 && members[1].inclusion == 0;
        // At convergence the members' order, which rounding can change, does not matter.
        constexpr int max_rounds = 30;
        double largest_change = 1;
        for (int round = is_new ? 0 : warm_up_rounds;
             round < max_rounds && (round <= warm_up_rounds || largest_change > 1e-4); ++round) {
            largest_change = 0;
            const double expected_size =
                sum_of(size, [&](Index i) { return members[i].inclusion; });
            // The first rounds use a generous prior, so that weak members can support each other.
            const double prior_inclusion =
                std::min(round < warm_up_rounds
                             ? 0.1
                             : std::max(expected_size, 2.0) / static_cast<double>(genes_.size()),
                         0.5);
            for (Index step = 1; step <= size; ++step) {
                const Index j = step % size;
                const double previous_mean = members[j].mean;
                add_member(sums, members[j], -1);
                if (sums.squares > 1e-8 && sums.noise > 0) {
                    const double cross = sum_of(
                        size, [&](Index i) { return residuals(i, j) * members[i].feature_mean; });
                    const Index g = members[j].gene;
                    const double unexplained =
                        1.0 - communality_[g] +
                        (replaced.loadings == nullptr ? 0 : squared(replaced.loadings[g]));
                    update_member(members[j], estimate_loading(g, cross, sums), prior_inclusion,
                                  std::sqrt(std::max(unexplained, 0.1)), genes_[g]);
                } else {
                    members[j] = {members[j].gene};
                }
                add_member(sums, members[j], 1);
                largest_change =
                    std::max(largest_change, std::abs(members[j].mean - previous_mean));
            }
        }
        // A member of little evidence was selected for its size among all genes, so its loading is
        // limited: to 0.45 up to a deviate of 5.5, and to 1 from 9. The rest counts as error.
        for (FactorMember& member : members) {
            const double limit = std::clamp(0.45 + (member.deviate - 5.5) / 6, 0.45, 1.0);
            member.mean = std::clamp(member.mean, -limit, limit);
        }
        std::erase_if(members, [](const FactorMember& member) { return member.inclusion < 0.01; });
        sort_by_key(members,
                    [](const FactorMember& member) { return -std::abs(member.feature_mean); });
    }

    /// Adds the genes that correlate most with the leading members. False if there is none.
    bool add_candidates(std::vector<FactorMember>& members, Replaced replaced) const {
        const Index leader_count = std::min(std::ssize(members), max_seed_size);
        Sums sums;
        Vector dense_part = Vector::Zero(dense_.rows());
        Vector cross = Vector::Zero(genes_.size());
        for (Index i = 0; i < leader_count; ++i) {
            const Index h = members[i].gene;
            const auto loading = static_cast<float>(members[i].feature_mean);
            add_member(sums, members[i], 1);
            for (Index k = 0; k < dense_.rows(); ++k) dense_part[k] += loading * dense_(k, h);
            for (Index g = 0; g < genes_.size(); ++g) cross[g] += loading * observed_(g, h);
        }
        if (replaced.factor != absent) dense_part[replaced.factor] = 0;
        Vector deviates = tabulate(genes_.size(), [&](Index g) -> double {
            if (!genes_[g].informative()) return 0;
            const double residual =
                cross[g] - (dense_.rows() == 0
                                ? 0
                                : inner_product(&dense_(0, g), dense_part.data(), dense_.rows()));
            if (squared(residual) < 4 * noise_.variance[g] * sums.noise) return 0;
            const LoadingEstimate estimate = estimate_loading(g, residual, sums);
            return std::abs(estimate.loading) / estimate.error;
        });
        for (const FactorMember& member : members) deviates[member.gene] = 0;
        Indices candidates =
            indices_where(genes_.size(), [&](Index g) { return deviates[g] > 2.5; });
        candidates =
            gather(candidates, order_decreasing(tabulate(std::ssize(candidates), [&](Index i) {
                       return deviates[candidates[i]];
                   })));
        candidates.resize(std::clamp<Index>(
            std::min((replaced.factor == absent ? max_factor_size : max_refit_size) -
                         std::ssize(members),
                     8 + 2 * std::ssize(members)),
            0, std::ssize(candidates)));
        for (const Index g : candidates) members.push_back({g});
        return !candidates.empty();
    }

    /// Fits a factor, and keeps it in proportion to its posterior probability. True if that is
    /// high.
    bool fit_factor(std::vector<FactorMember> members) {
        const auto count_included = [&] {
            return sum_of(std::ssize(members), [&](Index i) { return members[i].inclusion; });
        };
        if (members.size() < 2) return false;
        iterate(members, {});
        double previous_size = 1.5;
        for (int round = 0;
             round < 3 && members.size() >= 2 && count_included() > previous_size + 0.9; ++round) {
            previous_size = count_included();
            if (add_candidates(members, {})) iterate(members, {});
        }
        if (members.size() < 2) return false;
        const double log_odds =
            sum_of(std::ssize(members), [&](Index i) { return members[i].evidence; }) -
            count_included();
        const double probability =
            weigh_leaders(members) / (1 + std::exp(-std::max(log_odds, -50.0)));
        if (probability < 0.01) return false;
        for (const FactorMember& member : members) {
            const auto mean = static_cast<float>(std::sqrt(probability) * member.mean);
            memberships_[member.gene].push_back(
                {factor_count_, mean,
                 static_cast<float>(std::sqrt(std::max(
                     std::sqrt(probability) * member.second_moment - squared(mean), 1e-8))),
                 static_cast<float>(std::sqrt(probability) * member.feature_mean)});
            communality_[member.gene] += squared(mean);
        }
        ++factor_count_;
        return probability > 0.5;
    }

    [[nodiscard]] SparseLoadings collect(float Membership::* field) const {
        SparseCells by_gene{.gene_count = factor_count_};
        for (const auto& gene : memberships_) {
            for (const Membership& membership : gene)
                by_gene.push(membership.factor, membership.*field);
            by_gene.finish_cell();
        }
        return SparseLoadings(std::move(by_gene));
    }

    const PosteriorGenes& genes_;
    const PairTable& observed_;
    /// Factors x genes.
    Matrix dense_;
    GeneNoise noise_;
    Vector communality_;
    std::vector<std::vector<Membership>> memberships_;
    std::int32_t factor_count_ = 0;
};

}  // namespace detail

}  // namespace scena::inline SCENA_ABI
