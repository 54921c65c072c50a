#pragma once

#include "scena/stackers/stack.hpp"

namespace scena::inline SCENA_ABI {

/// Equal weights. One estimate is passed on as it is.
struct Average {
    template <Estimator E>
    [[nodiscard]] static Stack stack(const E& estimator, Sample& sample) {
        Stack stack{estimator.fit(sample), {}};
        stack.fitted.weights.assign(stack.members.size(),
                                    1 / static_cast<double>(stack.members.size()));
        return stack;
    }
};

}  // namespace scena::inline SCENA_ABI
