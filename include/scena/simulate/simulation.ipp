#include "scena/simulate/simulation.hpp"

namespace scena::inline SCENA_ABI {

SCENA_DEFINED Matrix Simulation::true_correlation(const Context& context) const {
    Matrix correlation = gram(true_factor(), context);
    correlation.diagonal().setOnes();
    return correlation;
}

}  // namespace scena::inline SCENA_ABI
