#pragma once

#include <algorithm>
#include <concepts>
#include <functional>
#include <utility>

#include "scena/data/gene_matrix.hpp"
#include "scena/pipeline/fit.hpp"
#include "scena/pipeline/prepare.hpp"
#include "scena/projections/projection.hpp"
#include "scena/stackers/stack.hpp"

namespace scena::inline SCENA_ABI {

/// What a pipeline gives that ends in a network policy.
template <class Graph>
struct NetworkFit : Fit {
    Graph network;
};

/// Makes a network, in any form, of the correlations: `Glasso` or `NetworkOf`.
template <class N>
concept NetworkPolicy = requires(const N& policy, const GeneMatrix& correlation,
                                 const Context& context) { policy.fit(correlation, context); };

/// The pipeline ends with the correlations.
struct NoNetwork {};

/// Single estimates, a way to add them, a way to make the sum a valid correlation matrix, and
/// perhaps a way to make a network of it.
template <class Members, class Stacking, class Projecting = NoProjection,
          class Networking = NoNetwork>
class Pipeline {
    static_assert(Estimator<Members>,
                  "a Pipeline's first policy needs `scena::Estimates fit(scena::Sample&) const`");
    static_assert(!Estimator<Members> || Stacker<Stacking, Members>,
                  "a Pipeline's second policy needs `scena::Stack stack(const auto& estimator, "
                  "scena::Sample&) const`");
    static_assert(Projection<Projecting>,
                  "a Pipeline's third policy needs `project(scena::Matrix&, const "
                  "scena::Context&)`, `name()` and `peak_bytes(genes)`");
    static_assert(std::same_as<Networking, NoNetwork> || NetworkPolicy<Networking>,
                  "a Pipeline's fourth policy needs `fit(const scena::GeneMatrix&, const "
                  "scena::Context&) const`");

public:
    Pipeline(Members estimator, Stacking stacker, Projecting projection = {},
             Networking network = {})
        : estimator_(std::move(estimator)),
          stacker_(std::move(stacker)),
          projection_(std::move(projection)),
          network_(std::move(network)) {}

    /// A `Fit`, or with a network policy a `NetworkFit`.
    [[nodiscard]] auto run(Sample& sample) const {
        const Context& context = sample.context();
        const Index cells = sample.cell_count();
        fit_into_memory(sample, [&](Index genes, const Context& with) {
            return peak_bytes(genes, cells, with);
        });
        Fit fit{{sample.genes(), {}}, {}, {}};
        {
            const Stack stack = stacker_.stack(estimator_, sample);
            fit.stack = stack.fitted;
            fit.stack.names.clear();
            for (const auto& member : stack.members) fit.stack.names.push_back(member.name);
            fit.converged = std::ranges::all_of(stack.members, &SingleEstimate::converged);
            fit.correlation.values =
                to_full_matrix(stacked_estimate(stack, sample.gene_count()), sample,
                               cell_bytes(cells) + estimator_bytes(estimator_, sample.gene_count(),
                                                                   cells, context));
        }
        fit.projection = projection_.project(fit.correlation.values, context);
        if constexpr (std::same_as<Networking, NoNetwork>) {
            return fit;
        } else {
            auto network = network_.fit(fit.correlation, context);
            return NetworkFit<decltype(network)>{std::move(fit), std::move(network)};
        }
    }

    /// On the 5,000 genes with the highest means; `prepare_sample` offers other choices.
    [[nodiscard]] auto run(const Cells& counts, const Context& context = {}) const {
        Sample sample = prepare_sample(counts, {}, context);
        return run(sample);
    }

    /// The most memory that `run` holds at once, beside the counts and before any network.
    [[nodiscard]] double peak_bytes(Index genes, Index cells, const Context& context = {}) const {
        const double beside_matrix = std::max<double>(
            estimator_bytes(estimator_, genes, cells, context), projection_.peak_bytes(genes));
        return cell_bytes(cells) +
               std::max(bytes_of(genes, genes) + beside_matrix,
                        stacker_bytes(stacker_, estimator_, genes, cells, context));
    }

private:
    Members estimator_;
    Stacking stacker_;
    Projecting projection_;
    Networking network_;
};

}  // namespace scena::inline SCENA_ABI
