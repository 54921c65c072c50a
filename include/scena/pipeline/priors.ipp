#include "scena/pipeline/priors.hpp"
#include "scena/pipeline/reference_model.hpp"

namespace scena::inline SCENA_ABI {

SCENA_DEFINED GenePriors Priors::evaluate(const Sample& sample) const {
    GenePriors priors;
    for_each([&]<class P>(const P& prior) {
        if constexpr (std::same_as<P, SingleCell>) {
            priors.push_back(fit_reference(prior, sample));
        } else {
            priors.push_back({prior.kernel(sample)});
        }
    });
    for (const CustomPrior& prior : custom) priors.push_back({prior.kernel(sample)});
    return priors;
}

SCENA_DEFINED double Priors::peak_bytes(Index genes, const Context& context) const {
    double bytes = 0;
    for_each([&](const auto& prior) { bytes += prior.kernel_bytes(genes); });
    for (const CustomPrior& prior : custom) bytes += prior.kernel_bytes(genes);
    // The reference's own table of pairs is freed before the sample's is made.
    return single_cell ? bytes + reference_bytes(*single_cell, genes, context) -
                             PairTable::bytes(genes, {0, genes})
                       : bytes;
}

}  // namespace scena::inline SCENA_ABI
