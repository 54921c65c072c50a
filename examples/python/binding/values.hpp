#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <string>
#include <string_view>
#include <vector>

#include "scena/core/text.hpp"
#include "scena/core/types.hpp"

/// Conversions of strings and arrays between C++ and Python.

namespace scena::python {

namespace nb = nanobind;

using Texts = std::vector<std::string>;
template <class T>
using VectorIn = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using MatrixIn = nb::ndarray<const float, nb::ndim<2>, nb::f_contig, nb::device::cpu>;

/// Returns the library's `message` with each setting written as a keyword argument.
[[nodiscard]] inline std::string format_settings_as_arguments(std::string_view message) {
    return reword(message, [](std::string_view name, std::string_view value) {
        const char* const quote = parse_number(value) ? "" : "\"";
        return concat('`', name, name == "lambda" ? "_" : "",
                      value.empty() ? "" : concat('=', quote, value, quote), '`');
    });
}

/// Names read from a file need not be valid UTF-8.
[[nodiscard]] inline nb::object to_text(std::string_view text) {
    const char* const bytes = text.data();
    return nb::steal(PyUnicode_DecodeUTF8(bytes, std::ssize(text), "replace"));
}

[[nodiscard]] inline nb::list to_texts(const Texts& texts) {
    nb::list list;
    for (const std::string& text : texts) list.append(to_text(text));
    return list;
}

template <class T>
[[nodiscard]] std::vector<T> to_vector(const VectorIn<T>& array) {
    return {array.data(), array.data() + array.size()};
}

[[nodiscard]] inline Matrix to_matrix(const MatrixIn& array) {
    return Eigen::Map<const Matrix>(array.data(), static_cast<Index>(array.shape(0)),
                                    static_cast<Index>(array.shape(1)));
}

/// Wraps the values in an array that keeps `owner` alive. Copies them if there is no owner.
template <class T>
[[nodiscard]] nb::object to_array(const std::vector<T>& values, nb::handle owner = {}) {
    nb::ndarray<nb::numpy, const T> array(values.data(), {values.size()}, owner);
    return array.cast(owner ? nb::rv_policy::reference : nb::rv_policy::copy);
}

}  // namespace scena::python
