#pragma once

#include <algorithm>

#include "scena/model/single_estimate.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// The log values after regressing out the mean and covariates, and their correlation estimate.
struct CentredLogs {
    Feature feature;
    Vector inverse_length;
    SingleEstimate pearson;
};

[[nodiscard]] inline std::shared_ptr<const CentredLogs> centred_logs(Sample& sample) {
    return sample.cache().get([&] {
        const Context& context = sample.context();
        const auto design = sample.design(1);
        auto measured = measure(sample.cells(), {sample.log_values()}, design, context);
        Feature& logs = measured.features[0];
        logs.regress_out(design->covariate_basis(), context);
        const Vector scale = measured.inverse_length(0, context);
        CentredLogs centred{logs, scale,
                            scaled_estimate(gram_estimate("blind", sample, logs), scale)};
        centred.pearson.diagonal.setOnes(scale.size());
        return centred;
    });
}

}  // namespace detail

/// Pearson's correlation of the log values, taking zeros as true. A constant gene gets zeros.
struct Blind {
    [[nodiscard]] static Estimates fit(Sample& sample) {
        return {detail::centred_logs(sample)->pearson};
    }

    [[nodiscard]] static double peak_bytes(Index genes, Index cells, const Context& context) {
        return pair_sums_bytes(1, genes, cells, context);
    }
};

}  // namespace scena::inline SCENA_ABI
