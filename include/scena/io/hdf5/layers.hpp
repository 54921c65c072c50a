#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "scena/io/counts/layer_choice.hpp"
#include "scena/io/hdf5/numbers.hpp"

/// Finding the counts among the matrices of an .h5ad or loom file.

#if SCENA_HAVE_HDF5

namespace scena::inline SCENA_ABI::hdf5 {

struct Layer {
    /// The value of `CountsOptions::layer` that selects it.
    std::string name;
    Node node;
};

namespace detail {

/// Returns values from the start, the middle and the end of `matrix`.
[[nodiscard]] inline Matrix sample_values(const Node& matrix, const Context& context) {
    constexpr Index requested = sampled_values;
    const Numbers numbers(matrix.is_group() ? matrix["data"] : matrix, context);
    const Index columns =
        std::min(numbers.columns(), numbers.rows() > 1 ? requested / 16 : requested);
    const Index rows = std::min(numbers.rows(), requested / std::max<Index>(columns, 1));
    Matrix values(rows * columns, 3);
    for (Index part = 0; part < 3; ++part) {
        numbers.read({(numbers.rows() - rows) * part / 2, rows},
                     {(numbers.columns() - columns) * part / 2, columns},
                     values.data() + part * values.rows());
    }
    return values;
}

}  // namespace detail

/// Returns the layer `requested`. If that is empty, selects the layer that most resembles counts.
[[nodiscard]] inline Layer choose_layer(const Node& root, const std::vector<Layer>& layers,
                                        std::string_view requested, const Context& context) {
    std::vector<std::string> names;
    names.reserve(layers.size());
    for (const auto& layer : layers) names.push_back(layer.name);
    const auto sample = [&](Index layer) {
        return detail::sample_values(layers[layer].node, context);
    };
    return layers[scena::choose_layer(names, sample, requested, root.file().string(),
                                      root.location(), context)];
}

}  // namespace scena::inline SCENA_ABI::hdf5

#endif
