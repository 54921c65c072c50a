#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "scena/compare/moderation.hpp"
#include "scena/compare/pair_differences.hpp"
#include "scena/core/statistics.hpp"

/// The test of each pair's difference. A sample's correlation varies by the sampling of its cells,
/// and between donors by a + b r², which is learnt from all pairs. The pair's own scatter, over
/// what those two predict, is then moderated among like pairs.

namespace scena::inline SCENA_ABI {

class PairTests {
public:
    struct Test {
        float variance = 0;
        /// A true difference δ adds `growth` δ² to it.
        float growth = 0;
        float degrees_of_freedom = 0;
        /// The class of the pair's mean correlation, from the strongest, and of its counts.
        std::uint8_t strength = 0;
        std::uint8_t sparsity = 0;
        double p = 1;
    };

    SCENA_DECLARED PairTests(std::vector<PairDifference> differences, const SampleResiduals& genes,
                             const SampleRegression& regression, const Context& context)
        : order{genes.dispersion.size()},
          pairs(std::move(differences)),
          tests(pairs.size()),
          tested(indices_where(order.genes, [&](Index g) { return genes.reliability[g] > 0; })) {
        if (tested.size() < 2) {
            throw UntestableDesign(
                "fewer than two genes are counted in 10 cells of each condition; "
                "choose other ",
                setting("genes"));
        }
        classify(genes);
        fit_donor_variance(regression.expected.sum());
        moderate(genes, regression);
        remove_depth_error(genes);
        compute_p_values(context);
    }

    /// Raises each variance to at least the pair's own scatter. Moderation assumes that donors are
    /// exchangeable; with an outlier it shrinks the scatter that shows a difference to be one
    /// donor's.
    void bound_variances_by_scatter(const Context& context) {
        for_each([&](Index pair, Index, Index) {
            tests[pair].variance = std::max(tests[pair].variance, pairs[pair].scatter);
        });
        compute_p_values(context);
    }

    PairOrder order;
    std::vector<PairDifference> pairs;
    std::vector<Test> tests;
    /// The genes that each condition counts.
    Indices tested;
    /// The coefficients of the variance between donors, a + b r².
    std::array<double, 2> donor_variance = {};

    [[nodiscard]] Index size() const { return PairOrder{std::ssize(tested)}.size(); }
    [[nodiscard]] double t(Index pair) const {
        return pairs[pair].difference / std::sqrt(tests[pair].variance);
    }

    /// `body(pair, a, b)` for each tested pair.
    template <class Body>
    void for_each(const Body& body) const {
        for (Index i = 0; i < std::ssize(tested); ++i) for_partners(i, body);
    }

    /// The differences that the test would not reject at 5%.
    [[nodiscard]] std::pair<double, double> interval(Index pair) const {
        const Test& test = tests[pair];
        const double difference = pairs[pair].difference;
        const double t_quantile = detail::compute_t_quantile(test.degrees_of_freedom);
        const double room = 1 - t_quantile * t_quantile * test.growth;
        if (room <= 0) return {-HUGE_VAL, HUGE_VAL};
        const double half =
            t_quantile * std::sqrt(test.variance * room + test.growth * squared(difference));
        return {(difference - half) / room, (difference + half) / room};
    }

    /// All tested pairs by their false discovery rate. Changes cluster in genes and in pairs that
    /// are correlated at all, so the Benjamini-Hochberg procedure is run twice: the second time, a
    /// pair is weighted by how often the first called others like it.
    SCENA_DECLARED [[nodiscard]] detail::RankedTests ranked() const {
        constexpr double first_rate = 0.05;
        constexpr double even_share = 0.15;
        detail::RankedTests list;
        for_each([&](Index pair, Index, Index) {
            if (tests[pair].p <= first_rate) list.emplace_back(tests[pair].p, pair);
        });
        detail::rank_by_fdr(list, size());
        std::vector<std::uint8_t> called(pairs.size());
        Indices calls(order.genes);
        for (const auto& [fdr, pair] : list) {
            if (fdr > first_rate) break;
            const auto [a, b] = order.genes_of(pair);
            called[pair] = 1;
            ++calls[a];
            ++calls[b];
        }
        const auto kind = [&](Index pair, Index a, Index b) {
            const auto others =
                static_cast<std::size_t>(std::max(calls[a], calls[b]) - called[pair]);
            return static_cast<Index>(std::bit_width(others + 1)) * strengths +
                   tests[pair].strength;
        };
        VectorD members = VectorD::Zero(64 * strengths);
        VectorD weight = members;
        for_each([&](Index pair, Index a, Index b) {
            members[kind(pair, a, b)] += 1;
            weight[kind(pair, a, b)] += called[pair];
        });
        // The pseudocount shrinks the weight of a small class.
        for (Index k = 0; k < weight.size(); ++k) weight[k] /= members[k] + 100;
        const double mean = weight.dot(members) / members.sum();
        list.clear();
        list.reserve(size());
        double unchanged = 0;
        for_each([&](Index pair, Index a, Index b) {
            const double own =
                mean > 0 ? even_share + (1 - even_share) * weight[kind(pair, a, b)] / mean : 1;
            list.emplace_back(tests[pair].p / own, pair);
            if (tests[pair].p > 0.5) unchanged += 2 * own;
        });
        detail::rank_by_fdr(list, size());
        // Storey's share of the weight that lies on unchanged pairs. The weights were fitted to
        // these very p-values, so only its root is trusted.
        const double null_share =
            mean > 0 ? std::sqrt(std::clamp(unchanged / members.sum(), 0.1, 1.0)) : 1;
        for (auto& [fdr, pair] : list) fdr = std::max(null_share * fdr, tests[pair].p);
        sort_by_key(list, [](const auto& test) { return test.first; });
        return list;
    }

private:
    static constexpr Index strengths = 5;
    static constexpr Index sparsities = 3;

    template <class Body>
    void for_partners(Index i, const Body& body) const {
        for (Index j = i + 1; j < std::ssize(tested); ++j)
            body(order.at(tested[i], tested[j]), tested[i], tested[j]);
    }

    void compute_p_values(const Context& context) {
        parallel_for(context, std::ssize(tested), [&](Index i, int) {
            for_partners(i, [&](Index pair, Index, Index) {
                tests[pair].p = detail::two_sided_p(t(pair), tests[pair].degrees_of_freedom);
            });
        });
    }

    /// r², corrected for its sampling variance.
    [[nodiscard]] double square(Index pair) const {
        return std::clamp(squared(pairs[pair].mean) - pairs[pair].mean_variance, 0.0F, 1.0F);
    }
    [[nodiscard]] double between_donors(Index pair) const {
        return donor_variance[0] + donor_variance[1] * square(pair);
    }

    SCENA_DECLARED void classify(const SampleResiduals& genes) {
        const auto evidence = [&](Index pair) {
            return squared(pairs[pair].mean) / pairs[pair].mean_variance;
        };
        std::vector<float> all;
        all.reserve(size());
        for_each([&](Index pair, Index, Index) { all.push_back(evidence(pair)); });
        std::array<double, strengths - 1> cuts{0.99, 0.97, 0.9, 0.7};
        for (double& cut : cuts) cut = quantile(all, cut);
        for_each([&](Index pair, Index a, Index b) {
            const float cells = std::min(genes.detected[a], genes.detected[b]);
            tests[pair].sparsity = cells < 10 ? 2 : cells < 40 ? 1 : 0;
            for (const double cut : cuts) {
                if (evidence(pair) < cut) ++tests[pair].strength;
            }
        });
    }

    /// Least squares of the scatter that cells do not explain, with a and b not negative.
    void fit_donor_variance(double expected) {
        for (int round = 0; round < 4; ++round) {
            std::array<double, 3> moment{};
            std::array<double, 2> target{};
            for_each([&](Index pair, Index, Index) {
                const double cells = pairs[pair].expected_scatter;
                const double weight = 1 / squared(cells + expected * between_donors(pair));
                const double excess = (pairs[pair].scatter - cells) / expected;
                const double x = square(pair);
                moment = {moment[0] + weight, moment[1] + weight * x, moment[2] + weight * x * x};
                target = {target[0] + weight * excess, target[1] + weight * excess * x};
            });
            const double determinant = moment[0] * moment[2] - squared(moment[1]);
            auto& [a, b] = donor_variance;
            b = determinant > 1e-9 * moment[0] * moment[2]
                    ? std::max((moment[0] * target[1] - moment[1] * target[0]) / determinant, 0.0)
                    : 0;
            a = std::max((target[0] - b * moment[1]) / moment[0], 0.0);
            if (a == 0 && b > 0) b = std::max(target[1] / moment[2], 0.0);
        }
    }

    SCENA_DECLARED void moderate(const SampleResiduals& genes, const SampleRegression& regression) {
        const double own = regression.degrees_of_freedom;
        const double expected = regression.expected.sum();
        const double spread = regression.linear.row(SampleRegression::difference_row).squaredNorm();
        const auto ratio = [&](Index pair) {
            return pairs[pair].scatter /
                   (pairs[pair].expected_scatter + expected * between_donors(pair));
        };
        const auto kind = [&](Index pair) {
            return tests[pair].sparsity * strengths + tests[pair].strength;
        };
        std::array<LogVariances, strengths * sparsities> kinds;
        for_each([&](Index pair, Index, Index) { kinds[kind(pair)].add(ratio(pair)); });
        std::array<VariancePrior, strengths * sparsities> priors;
        for (std::size_t k = 0; k < kinds.size(); ++k) {
            // Too few pairs cannot correct the model, which is then trusted a little.
            priors[k] = kinds[k].count() < 30
                            ? VariancePrior{1, 10}
                            : kinds[k].prior(own, std::min(kinds[k].count() / 2, 200.0));
        }
        for_each([&](Index pair, Index a, Index b) {
            const VariancePrior& prior = priors[kind(pair)];
            const double scale = prior.moderate(ratio(pair), own);
            const double donors = scale * spread * between_donors(pair);
            const double error_variance = genes.error_variance[a] + genes.error_variance[b];
            const double variance =
                scale * pairs[pair].variance + donors + error_variance * square(pair);
            // The pairs of a module vary together between donors, so the variance between donors
            // has the degrees of freedom of a few modules, not of all pairs.
            constexpr double module_count = 5;
            Test& test = tests[pair];
            test.variance = static_cast<float>(std::max(variance, 1e-12));
            test.growth =
                static_cast<float>((scale * spread * donor_variance[1] + error_variance) / 4);
            test.degrees_of_freedom = static_cast<float>(
                std::max(own, 1 / (1 / (prior.degrees_of_freedom + own) +
                                   squared(donors / test.variance) / (module_count * own))));
        });
    }

    /// Depth is read from the genes, so a module that changes changes the error of the depth.
    /// That adds u_a e_b + u_b e_a to every difference, with e = 1 / √φ. The u are fitted to the
    /// pairs that are hardly correlated, by Tukey's biweight, and held near zero.
    void remove_depth_error(const SampleResiduals& genes) {
        constexpr float usual_shift = 0.03F;
        const Vector e =
            tabulate(order.genes, [&](Index g) { return 1 / std::sqrt(genes.dispersion[g]); });
        Vector u = Vector::Zero(order.genes);
        const auto rest = [&](Index pair, Index a, Index b) {
            return pairs[pair].difference - u[a] * e[b] - u[b] * e[a];
        };
        for (int round = 0; round < 6; ++round) {
            VectorD curvature =
                tabulate<double>(order.genes, [&](Index g) { return squared(e[g] / usual_shift); });
            VectorD slope =
                tabulate<double>(order.genes, [&](Index g) { return -curvature[g] * u[g]; });
            for_each([&](Index pair, Index a, Index b) {
                if (std::abs(pairs[pair].mean) > 0.1F + 2 * std::sqrt(pairs[pair].mean_variance))
                    return;
                const float left = rest(pair, a, b);
                const float precision = 1 / tests[pair].variance;
                const float weight =
                    squared(std::max(1 - left * left * precision / 16, 0.0F)) * precision;
                slope[a] += weight * left * e[b];
                slope[b] += weight * left * e[a];
                curvature[a] += weight * e[b] * e[b];
                curvature[b] += weight * e[a] * e[a];
            });
            // Both genes of a pair move at once, so a full step would overshoot.
            for (const Index g : tested) u[g] += static_cast<float>(0.7 * slope[g] / curvature[g]);
        }
        for_each([&](Index pair, Index a, Index b) { pairs[pair].difference = rest(pair, a, b); });
    }
};

}  // namespace scena::inline SCENA_ABI
