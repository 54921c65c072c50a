#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "scena/estimators/blind.hpp"
#include "scena/simulate/downsample.hpp"
#include "scena/simulate/reference.hpp"
#include "scena/stackers/normal_equations.hpp"
#include "scena/stackers/ridge_regression.hpp"

namespace scena::inline SCENA_ABI {

/// Settings for `Ridge`. The defaults are those of the paper's code.
struct RidgeOptions {
    Index folds = 10;
    /// How many times to downsample; the weights are averaged.
    Index repeats = 1;
    Link link = Link::identity;
    /// Cross-validated unless given.
    std::optional<double> penalty = {};
    ReferenceOptions reference = {};
    DownsampleOptions downsampling = {};
    /// A larger reference is sampled: three million pairs settle two dozen weights.
    Index max_genes = 2500;
};

/// The SCENA paper's Algorithm 3: downsample the best-measured part of the counts, fit every
/// estimate to the result, and regress that part's own correlations on them.
class Ridge {
public:
    explicit Ridge(const RidgeOptions& options = {}) : options_(options) {
        if (options.folds < 2 || options.repeats < 1) {
            throw InputError("the ridge needs at least 2 folds and 1 repeat");
        }
    }

    template <Estimator E>
    [[nodiscard]] Stack stack(const E& estimator, Sample& sample) const {
        StackWeights fitted =
            calibrate([&](Sample& other) { return estimator.fit(other); }, sample);
        return {estimator.fit(sample), std::move(fitted)};
    }

    template <Estimator E>
    [[nodiscard]] double peak_bytes(const E& estimator, Index genes, Index cells,
                                    const Context& context) const {
        genes = std::min(genes, options_.max_genes);
        return bytes_of(genes, genes) + estimator_bytes(estimator, genes, cells, context);
    }

private:
    SCENA_DECLARED [[nodiscard]] StackWeights calibrate(
        const std::function<Estimates(Sample&)>& fit, const Sample& sample) const {
        sample.require_counts("the ridge's downsampling");
        const Context& context = sample.context();
        Selection chosen = select_reference(sample.cells(), options_.reference, context);
        chosen.genes =
            gather(chosen.genes, sample_indices(std::ssize(chosen.genes), options_.max_genes,
                                                Random(context.seed, "reference genes")));
        if (chosen.genes.size() < 3 || chosen.cells.size() < 3) {
            throw InputError("the ridge's reference has only ", chosen.genes.size(), " genes and ",
                             chosen.cells.size(),
                             " cells; give more of both, or use the method scena or paper-average");
        }
        const Cells reference = Subset(sample.cells(), chosen);
        const Totals own = count_totals(reference, context);
        // The genes left out lose the same share of their counts.
        const auto derive = [&](const Cells& counts, Totals totals) {
            for (Index c = 0; c < own.depth.size(); ++c) {
                const double outside =
                    std::max(sample.totals().depth[chosen.cells[c]] - own.depth[c], 0.0);
                totals.depth[c] += outside * (totals.depth[c] + 1) / (own.depth[c] + 1);
            }
            return sample.derive(counts, std::move(totals), chosen.cells);
        };
        const SingleEstimate truth = [&] {
            Sample clean = derive(reference, own);
            return matrix_estimate("reference", to_full_matrix(Blind::fit(clean).front(), clean));
        }();

        StackWeights mean{.link = options_.link, .penalty = 0};
        const auto repeats = static_cast<double>(options_.repeats);
        DownsampleOptions downsampling = options_.downsampling;
        for (Index repeat = 0; repeat < options_.repeats; ++repeat, ++downsampling.repeat) {
            const Cells thinned = downsample(reference, downsampling, context);
            Sample noisy = derive(thinned, count_totals(thinned, context));
            Estimates columns = fit_to_reference(fit, noisy);
            columns.push_back(truth);
            const RidgeFit ridge = ridge_regression(
                normal_equations(columns, noisy, {.folds = options_.folds, .link = options_.link},
                                 memory_budget(context) / 2),
                options_.penalty);
            mean.weights.resize(columns.size() - 1);
            for (Index m = 0; m < std::ssize(mean.weights); ++m)
                mean.weights[m] += ridge.coefficients[m + 1] / repeats;
            mean.intercept += ridge.coefficients[0] / repeats;
            *mean.penalty += ridge.penalty / repeats;
        }
        return mean;
    }

    /// An estimator that refuses speaks of genes and cells that the caller never gave.
    [[nodiscard]] static Estimates fit_to_reference(const std::function<Estimates(Sample&)>& fit,
                                                    Sample& reference) {
        try {
            return fit(reference);
        } catch (const InputError& error) {
            throw InputError("the ridge cannot calibrate on its downsampled reference of ",
                             reference.gene_count(), " genes and ", reference.cell_count(),
                             " cells: ", error.what());
        }
    }

    RidgeOptions options_;
};

}  // namespace scena::inline SCENA_ABI
