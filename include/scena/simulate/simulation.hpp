#pragma once

#include <algorithm>
#include <cmath>

#include <string>
#include <vector>

#include "scena/data/counts.hpp"
#include "scena/data/gene_sets.hpp"
#include "scena/linalg/correlation.hpp"
#include "scena/linalg/vectors.hpp"
#include "scena/simulate/poisson.hpp"

namespace scena::inline SCENA_ABI {

struct SimulationOptions {
    Index genes = 1000;
    Index cells = 1000;
    /// The expected share of non-zeros.
    double density = 0.1;
    /// Groups of co-expressed genes. 0 gives one for each 40 genes, and at most 30.
    Index modules = 0;
    /// The share of genes that are in a module. The others are independent of all.
    double module_share = 0.6;
    Index cell_types = 5;
    /// The share of a module's variance that lies between cell types.
    double between_types = 0.6;
    /// The standard deviation of log depth.
    double depth_spread = 0.4;
};

/// Counts with a known truth, drawn as they are read: a `CellSource` of any size. Log expression is
/// normal around its module's activity, and the activities differ between cell types.
class Simulation {
public:
    explicit Simulation(const SimulationOptions& options = {}, const Context& context = {})
        : options_(checked(options)),
          genes_(numbered_names("gene", options.genes)),
          cells_(numbered_names("cell", options.cells)),
          random_(context.seed, "simulated cells"),
          module_(options.genes, 0),
          level_(options.genes),
          spread_(options.genes),
          loading_(Vector::Zero(options.genes)) {
        Random random(context.seed, "simulated genes");
        const Index modules =
            options.modules > 0 ? options.modules : std::clamp<Index>(options.genes / 40, 1, 30);
        // One cell type gives constant rows, and so no differences.
        const Matrix unit =
            standardize_rows(normal_matrix(modules, options.cell_types, random.fork(0)));
        profiles_ = scaled_rows(
            unit, tabulate(modules, [&](Index) {
                return std::sqrt(options.between_types * static_cast<double>(options.cell_types));
            }));
        for (Index g = 0; g < options.genes; ++g) {
            level_[g] = static_cast<float>(1.2 * random.normal());
            spread_[g] = static_cast<float>(0.5 + 0.4 * random.uniform());
            if (random.uniform() >= options.module_share) continue;
            module_[g] = random.below(modules);
            loading_[g] = static_cast<float>((0.5 + 0.35 * random.uniform()) *
                                             (random.uniform() < 0.85 ? 1 : -1));
        }
        const float offset = offset_for_density();
        for (Index g = 0; g < options.genes; ++g) level_[g] += offset;
    }

    [[nodiscard]] const GeneIndex& genes() const { return genes_; }
    [[nodiscard]] const std::vector<std::string>& cells() const { return cells_; }

    /// Each gene's mean log expression, its correlation with its module's activity, and its module.
    [[nodiscard]] const Vector& levels() const { return level_; }
    [[nodiscard]] const Vector& loadings() const { return loading_; }
    [[nodiscard]] const Indices& membership() const { return module_; }

    void read(Range cells, SparseCells& chunk) const {
        chunk.reset(options_.genes);
        draw(cells, level_, loading_, chunk);
    }

    /// Appends `cells` to `chunk`, drawn with the given `level` and `loading` of each gene.
    void draw(Range cells, const Vector& level, const Vector& loading, SparseCells& chunk) const {
        const Vector own =
            tabulate(options_.genes, [&](Index g) { return std::sqrt(1 - squared(loading[g])); });
        for (Index c = cells.first; c < cells.end(); ++c) {
            Random random = random_.fork(c);
            const Index type = random.below(options_.cell_types);
            const auto depth = static_cast<float>(options_.depth_spread * random.normal());
            const Vector activity = tabulate(profiles_.rows(), [&](Index m) {
                return profiles_(m, type) + within_types() * random.normal();
            });
            Vector expression = tabulate(options_.genes, [&](Index g) {
                return level[g] + depth +
                       spread_[g] * (loading[g] * activity[module_[g]] + own[g] * random.normal());
            });
            take_exp(expression.data(), expression.size());
            for (Index g = 0; g < options_.genes; ++g)
                chunk.push(g, draw_poisson(expression[g], random));
            chunk.finish_cell();
        }
    }

    /// F, such that F Fᵀ is, off the diagonal, the true correlation of log expression.
    [[nodiscard]] Matrix true_factor() const {
        const Index types = options_.cell_types;
        return tabulate(options_.genes, types + profiles_.rows(), [&](Index g, Index k) -> double {
            if (k < types)
                return loading_[g] * profiles_(module_[g], k) /
                       std::sqrt(static_cast<float>(types));
            return k == types + module_[g] ? loading_[g] * within_types() : 0;
        });
    }

    SCENA_DECLARED [[nodiscard]] Matrix true_correlation(const Context& context = {}) const;

    [[nodiscard]] std::vector<std::string> cell_types() const {
        std::vector<std::string> types;
        types.reserve(cells_.size());
        for (Index c = 0; c < options_.cells; ++c) {
            types.push_back("type" +
                            std::to_string(random_.fork(c).below(options_.cell_types) + 1));
        }
        return types;
    }

    [[nodiscard]] GeneSets modules() const {
        GeneSets sets{genes_, {}};
        for (const auto& name : numbered_names("module", profiles_.rows())) {
            sets.sets.push_back({name, "simulated " + name, {}});
        }
        for (Index g = 0; g < options_.genes; ++g) {
            if (loading_[g] != 0) sets.sets[module_[g]].members.push_back(g);
        }
        return sets;
    }

private:
    [[nodiscard]] double within_types() const {
        return options_.cell_types > 1 ? std::sqrt(1 - options_.between_types) : 1;
    }

    static SimulationOptions checked(const SimulationOptions& options) {
        if (options.genes < 1 || options.cells < 1 || options.cell_types < 1 ||
            !(options.density > 0 && options.density < 1)) {
            throw InputError(
                "a simulation needs genes, cells, cell types, and a density between 0 and 1");
        }
        return options;
    }

    [[nodiscard]] float offset_for_density() const {
        const double total_mass = sum_of(
            17, [](Index i) { return std::exp(-squared(static_cast<double>(i) / 2 - 4) / 2); });
        float low = -25;
        float high = 15;
        while (high - low > 1e-3F) {
            const float middle = (low + high) / 2;
            double density = 0;
            // The trapezoid rule over a normal deviate, in steps of a half.
            for (int step = -8; step <= 8; ++step) {
                const double deviate = step / 2.0;
                density +=
                    std::exp(-deviate * deviate / 2) / total_mass *
                    sum_of(options_.genes,
                           [&](Index g) {
                               const double spread =
                                   std::sqrt(squared(spread_[g]) + squared(options_.depth_spread));
                               return -std::expm1(-std::exp(level_[g] + middle + deviate * spread));
                           }) /
                    static_cast<double>(options_.genes);
            }
            (density < options_.density ? low : high) = middle;
        }
        return low;
    }

    SimulationOptions options_;
    GeneIndex genes_;
    std::vector<std::string> cells_;
    Random random_;
    Indices module_;
    Vector level_;
    Vector spread_;
    Vector loading_;
    /// The mean activities: modules x cell types.
    Matrix profiles_;
};

}  // namespace scena::inline SCENA_ABI

#if !SCENA_COMPILED
#include "scena/simulate/simulation.ipp"
#endif
