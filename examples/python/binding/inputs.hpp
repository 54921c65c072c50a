#pragma once

#include <array>
#include <memory>
#include <optional>
#include <utility>
#include <variant>

#include "scena/io/counts/held_counts.hpp"
#include "values.hpp"

/// Bindings for the parts of an annotated matrix, which refer to the caller's arrays without
/// copying.

namespace scena::python {

using AnyVector = nb::ndarray<nb::ro, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// Sets the variant `held` to the alternative that matches the array's dtype.
template <class... T>
void refer_to(std::variant<std::span<const T>...>& held, const AnyVector& array) {
    const auto take = [&]<class Number>(const Number* values) {
        if (array.dtype() != nb::dtype<Number>()) return false;
        held = std::span(values, array.size());
        return true;
    };
    if (!(take(static_cast<const T*>(array.data())) || ...))
        throw nb::type_error("the matrix has an array of a type that cannot be read");
}

[[nodiscard]] inline HeldArrays held_arrays(const AnyVector& values, const AnyVector& offsets,
                                            const AnyVector& positions) {
    HeldArrays held{.owner = std::make_shared<std::array<AnyVector, 3>>(
                        std::array{values, offsets, positions})};
    refer_to(held.values, values);
    refer_to(held.offsets, offsets);
    refer_to(held.positions, positions);
    return held;
}

/// Builds a column from categorical codes into `texts`. A negative code is a missing value.
[[nodiscard]] inline CellColumn cell_column(const std::string& name, ColumnType type,
                                            const Texts& texts, const VectorIn<Index>& codes,
                                            bool categorical) {
    return CellColumn{name, texts, type, categorical ? texts : Texts{}}.subset(to_vector(codes));
}

template <class Number>
[[nodiscard]] Texts number_texts(const VectorIn<Number>& numbers) {
    Texts texts;
    texts.reserve(numbers.size());
    for (const Number number : to_vector(numbers)) texts.push_back(number_text(number));
    return texts;
}

inline void bind_inputs(nb::module_& module) {
    nb::enum_<ColumnType>(module, "ColumnType")
        .value("text", ColumnType::text)
        .value("boolean", ColumnType::boolean)
        .value("integer", ColumnType::integer)
        .value("float32", ColumnType::float32)
        .value("float64", ColumnType::float64);
    nb::class_<CellColumn>(module, "Column").def(nb::new_(&cell_column));
    nb::class_<CellTable>(module, "Columns").def(nb::init<Texts, std::vector<CellColumn>>());
    module.def("number_texts", &number_texts<float>, nb::arg().noconvert());
    module.def("number_texts", &number_texts<double>);

    nb::class_<HeldArrays>(module, "Arrays").def(nb::new_(&held_arrays));
    using Fetch = std::function<HeldArrays(Index first, Index end)>;
    nb::class_<HeldMatrix>(module, "Matrix")
        .def(nb::new_([](Index genes, Index cells, bool by_cell, const nb::object& values) {
            HeldMatrix held{genes, cells, by_cell ? CompressedBy::cell : CompressedBy::gene};
            if (nb::try_cast(values, held.arrays)) return held;
            held.fetch = [fetch = nb::cast<Fetch>(values)](Range runs) {
                return fetch(runs.first, runs.end());
            };
            return held;
        }));
    nb::class_<HeldAxis>(module, "Axis")
        .def(nb::new_([](Texts names, Texts columns, std::function<CellColumn(Index)> read) {
            return HeldAxis{std::move(names), {std::move(columns), std::move(read)}};
        }));
    nb::class_<HeldLayer>(module, "Layer")
        .def(nb::new_([](const std::string& name, const HeldMatrix& matrix,
                         const VectorIn<Index>& genes, const VectorIn<Index>& cells) {
            return HeldLayer{name, {{matrix, to_vector(genes), to_vector(cells)}}};
        }))
        .def("set_genes", [](HeldLayer& layer, const HeldAxis& genes) { layer.genes = genes; });
    nb::class_<HeldCounts>(module, "Counts")
        .def(nb::new_([](const std::string& name, const HeldAxis& genes, const HeldAxis& cells,
                         const std::vector<HeldLayer>& layers, bool bare) {
            return HeldCounts{name, genes, cells, layers,
                              bare ? Orientation::cells_in_rows : Orientation::detect};
        }))
        .def("locate_genes",
             [](const HeldCounts& held, const Texts& genes, const std::string& map) {
                 return to_array(locate_genes(held, genes, map));
             });
}

}  // namespace scena::python
