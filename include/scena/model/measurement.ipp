#include <iomanip>

#include "scena/model/measurement.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

struct NoiseDecision {
    bool is_amplified;
    std::string reason;
};

/// The kind of noise of a matrix whose cells are all of one kind.
SCENA_DECLARED [[nodiscard]] inline NoiseDecision detect_noise(const Totals& totals,
                                                               const Preprocessing& how) {
    if (how.noise != Noise::automatic) return {how.noise == Noise::amplified, "as asked"};
    const double gain = apparent_gain(totals);
    const std::string gain_text =
        concat("the zeros imply a value of about ", std::setprecision(gain < 100 ? 2 : 4), gain,
               " for each molecule");
    // Counts cannot be fewer than the molecules seen; means of several cells can.
    constexpr double max_fractional_gain = 0.7;
    if (gain > how.model.least_gain || (gain < max_fractional_gain && totals.fractional > 0))
        return {true, gain_text};
    if (4 * totals.cells_without_ones > static_cast<double>(totals.depth.size()))
        return {true, "many cells have zeros but no value of 1, so they were scaled"};
    constexpr double min_gain = 1.4;
    constexpr double max_ones_ratio = 0.55;
    if (gain > min_gain && compute_rare_gene_ones_ratio(totals).value_or(1) < max_ones_ratio)
        return {true, gain_text + ", in the rarest genes too"};
    return {false, gain_text};
}

/// Scales the `amplified` cells to molecules, and then takes the depth of all cells alike.
SCENA_DECLARED [[nodiscard]] inline Measurement fit_mixed_measurement(
    const Cells& counts, const Totals& totals, const Indices& amplified, const Preprocessing& how,
    const Context& context, const std::optional<VectorD>& depth) {
    const Cells part = select_cells(counts, amplified);
    const Totals part_totals = count_totals(part, context);
    Amplification amplification = fit_amplification(
        part, part_totals, robust_depth(part, part_totals, how.model, context), context);
    const VectorD part_scale =
        std::exchange(amplification.cell_scale, VectorD::Ones(counts.cell_count()));
    amplification.is_amplified.assign(counts.cell_count(), 0);
    for (Index i = 0; i < std::ssize(amplified); ++i) {
        amplification.cell_scale[amplified[i]] = part_scale[i];
        amplification.is_amplified[amplified[i]] = 1;
    }

    const Cells molecules = Deamplified(counts, amplification);
    Totals molecule_totals = count_totals(molecules, context);
    // The genes that the counts lack are scaled as those that they have.
    VectorD scale = VectorD::Ones(counts.cell_count());
    for (Index i = 0; i < std::ssize(amplified); ++i)
        scale[amplified[i]] = molecule_totals.depth[amplified[i]] / part_totals.depth[i];
    molecule_totals.depth = totals.depth.cwiseProduct(scale);
    const bool is_robust = how.depth == Depth::robust;
    Measurement fit{
        is_robust && !depth ? robust_depth(molecules, molecule_totals, how.model, context)
                            : VectorD(depth.value_or(how.plain_depth(totals)).cwiseProduct(scale)),
        is_robust ? depth_weights(molecule_totals, how.model) : VectorD::Ones(counts.gene_count())};
    fit.noise_reason =
        concat(amplified.size(), " of the ", counts.cell_count(), " cells have a value of about ",
               std::setprecision(3), amplification.gain,
               " for each molecule, and the others count molecules; differences "
               "between the two groups are removed as a batch effect");
    fit.amplification = std::move(amplification);
    return fit;
}

}  // namespace detail

SCENA_DEFINED Measurement fit_measurement(const Cells& counts, const Totals& totals,
                                          const Preprocessing& how, const Context& context,
                                          const std::optional<VectorD>& depth) {
    if (how.noise == Noise::automatic) {
        if (const Indices amplified = find_amplified_cells(counts, totals, context);
            !amplified.empty())
            return detail::fit_mixed_measurement(counts, totals, amplified, how, context, depth);
    }
    const bool is_robust = how.depth == Depth::robust;
    Measurement fit{
        depth       ? *depth
        : is_robust ? robust_depth(counts, totals, how.model, context)
                    : how.plain_depth(totals),
        is_robust ? depth_weights(totals, how.model) : VectorD::Ones(counts.gene_count())};
    const detail::NoiseDecision noise = detail::detect_noise(totals, how);
    fit.noise_reason = noise.reason;
    if (!noise.is_amplified) return fit;
    fit.amplification = fit_amplification(counts, totals, fit.depth, context);
    fit.depth.array() *= fit.amplification->cell_scale.array();
    fit.depth_weight.array() /= fit.amplification->gene_scale.array();
    return fit;
}

}  // namespace scena::inline SCENA_ABI
