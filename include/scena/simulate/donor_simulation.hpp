#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include "scena/data/cell_table.hpp"
#include "scena/simulate/simulation.hpp"

namespace scena::inline SCENA_ABI {

struct DonorOptions {
    /// The number of donors in each condition.
    Index donors = 4;
    /// The first condition is the control. The changes grow in equal steps to the last.
    Index conditions = 2;
    /// If true, every condition has the same donors.
    bool paired = false;
    /// The share of the modules' genes that are independent of all in the last condition.
    double rewired = 0.1;
    /// The share of the genes whose mean is ten times as high, or as low, in the last condition.
    double shifted = 0;
    /// A module's correlations in one sample are within this share of its condition's. Above 0.38,
    /// some would exceed 1.
    double spread = 0.2;
    /// The standard deviation of a gene's mean log expression between donors.
    double level_spread = 0.3;
    /// The samples' numbers of cells are log-uniform over this ratio.
    double size_ratio = 3;
};

/// A `Simulation` whose cells belong to donors in conditions, with known changes. A `CellSource`.
class DonorSimulation {
public:
    SCENA_DECLARED DonorSimulation(const SimulationOptions& cells, const DonorOptions& options,
                                   const Context& context = {})
        : base_(cells, context),
          options_(options),
          random_(context.seed, "simulated donors"),
          lost_(Vector::Zero(cells.genes)),
          shift_(Vector::Zero(cells.genes)) {
        const Index samples = options.donors * options.conditions;
        if (options.donors < 1 || options.conditions < 2 || cells.cells < samples ||
            !(options.spread >= 0 && options.spread <= 0.38 && options.size_ratio >= 1)) {
            throw InputError(
                "a simulation of donors needs two conditions, a cell for each donor in each, a "
                "spread of at most 0.38 and a ratio of sizes of at least 1");
        }
        Random random(context.seed, "simulated changes");
        for (Index g = 0; g < cells.genes; ++g) {
            if (random.uniform() < options.rewired) lost_[g] = base_.loadings()[g];
            const float step =
                std::numbers::ln10_v<float> * (random.uniform() < 0.5 ? 1.0F : -1.0F);
            if (random.uniform() < options.shifted) shift_[g] = step;
        }
        const VectorD sizes = tabulate<double>(
            samples, [&](Index) { return std::pow(options.size_ratio, random.uniform()); });
        const double each = static_cast<double>(cells.cells - samples) / sizes.sum();
        double sum = 0;
        for (Index s = 0; s < samples; ++s)
            ends_.push_back(s + 1 + std::llround(each * (sum += sizes[s])));
    }

    [[nodiscard]] const GeneIndex& genes() const { return base_.genes(); }
    [[nodiscard]] const std::vector<std::string>& cells() const { return base_.cells(); }

    void read(Range cells, SparseCells& chunk) const {
        const Index count = genes().size();
        chunk.reset(count);
        for (Index first = cells.first; first < cells.end();) {
            const Index sample = sample_of(first);
            const Index end = std::min(ends_[sample], cells.end());
            const double dose = static_cast<double>(condition_of(sample)) /
                                static_cast<double>(options_.conditions - 1);
            Random donor = random_.fork(2 * donor_of(sample));
            const Random modules = donor.fork(0);
            const Random own = random_.fork(2 * sample + 1);
            const Vector level = tabulate(count, [&](Index g) {
                return base_.levels()[g] + dose * shift_[g] +
                       options_.level_spread * donor.normal();
            });
            // Two thirds of a sample's deviation is shared by all samples of its donor.
            const Vector loading = tabulate(count, [&](Index g) {
                const Index m = base_.membership()[g];
                const double departure =
                    (4 * modules.fork(m).uniform() + 2 * own.fork(m).uniform()) / 3 - 1;
                return (base_.loadings()[g] - dose * lost_[g]) *
                       std::sqrt(1 + options_.spread * departure);
            });
            base_.draw({first, end - first}, level, loading, chunk);
            first = end;
        }
    }

    /// The correlations of log expression within a donor: the last condition's less the first's.
    SCENA_DECLARED [[nodiscard]] Matrix true_difference(const Context& context = {}) const {
        Matrix difference = base_.true_correlation(context);
        for (Index b = 0; b < difference.cols(); ++b) {
            for (Index a = 0; a < difference.rows(); ++a)
                difference(a, b) =
                    a != b && (lost_[a] != 0 || lost_[b] != 0) ? -difference(a, b) : 0;
        }
        return difference;
    }

    /// "label", "donor" and "condition": control, and case or case1, case2, ...
    SCENA_DECLARED [[nodiscard]] std::vector<CellColumn> columns() const {
        std::vector<CellColumn> all{
            {"label", base_.cell_types()}, {"donor", {}}, {"condition", {}}};
        for (Index c = 0; c < std::ssize(cells()); ++c) {
            const Index sample = sample_of(c);
            const Index condition = condition_of(sample);
            all[1].values.push_back("donor" + std::to_string(donor_of(sample) + 1));
            all[2].values.push_back(condition == 0 ? "control"
                                    : options_.conditions == 2
                                        ? "case"
                                        : "case" + std::to_string(condition));
        }
        return all;
    }

private:
    [[nodiscard]] Index sample_of(Index cell) const {
        return std::ranges::upper_bound(ends_, cell) - ends_.begin();
    }
    [[nodiscard]] Index condition_of(Index sample) const { return sample / options_.donors; }
    [[nodiscard]] Index donor_of(Index sample) const {
        return options_.paired ? sample % options_.donors : sample;
    }

    Simulation base_;
    DonorOptions options_;
    Random random_;
    /// The decrease of each gene's loading, and the increase of its level, in the last condition.
    Vector lost_;
    Vector shift_;
    /// The end index of each sample's cells.
    Indices ends_;
};

}  // namespace scena::inline SCENA_ABI
