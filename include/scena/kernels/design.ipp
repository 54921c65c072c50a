#include "scena/core/memory.hpp"
#include "scena/core/statistics.hpp"
#include "scena/kernels/design.hpp"

namespace scena::inline SCENA_ABI {

SCENA_DEFINED Design::Design(const VectorD& log_depth, Index depth_knots,
                             const std::vector<Covariate>& covariates, const Context& context)
    : knots_(Knots::spanning(log_depth, depth_knots)) {
    const Index cells = log_depth.size();
    std::vector<Crossed> crossed;
    terms_.gene_count = knots_.count;
    const Indices order = covariates.empty() ? Indices() : order_decreasing(log_depth);
    const VectorD sorted = tabulate<double>(
        std::ssize(order), [&](Index c) { return log_depth[order[cells - 1 - c]]; });
    for (const auto& covariate : covariates) {
        crossed.emplace_back(covariate, sorted, size());
        terms_.gene_count += covariate.levels * crossed.back().knots.count;
    }
    // The Gram matrix, two bases, and the operands and workspace of their eigendecomposition.
    require_memory(
        context, 8 * bytes_of<double>(size(), size()),
        concat("removing covariates with ", size(), " terms"),
        "use fewer " + setting("covariates") + " or levels, or raise " + setting("memory"));
    gram_.setZero(size(), size());
    for (Index c = 0; c < cells; ++c) {
        push(0, knots_.locate(log_depth[c]), 1);
        for (std::size_t i = 0; i < covariates.size(); ++i) {
            push(crossed[i].term(covariates[i].level[c], 0), crossed[i].knots.locate(log_depth[c]),
                 covariates[i].value[c] - crossed[i].centre);
        }
        terms_.finish_cell();
        const auto [terms, weights] = terms_.cell(c);
        for (std::size_t i = 0; i < terms.size(); ++i) {
            for (std::size_t j = 0; j < terms.size(); ++j) {
                gram_(terms[i], terms[j]) += static_cast<double>(weights[i]) * weights[j];
            }
        }
    }
    covariates_ = orthonormalized(contrasts(crossed), context);
}

}  // namespace scena::inline SCENA_ABI
