#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "scena/core/types.hpp"

namespace scena::inline SCENA_ABI {

// The templates here only copy their input to doubles, so that each algorithm is compiled once.
namespace detail {

template <class Values>
[[nodiscard]] std::vector<double> copy_to_doubles(const Values& values, double sign = 1) {
    std::vector<double> copy(values.size());
    for (std::size_t i = 0; i < copy.size(); ++i) copy[i] = sign * static_cast<double>(values[i]);
    return copy;
}

[[nodiscard]] inline double compute_quantile(std::vector<double> values, double probability) {
    const double position = probability * static_cast<double>(values.size() - 1);
    const auto below = values.begin() + static_cast<Index>(position);
    std::nth_element(values.begin(), below, values.end());
    if (below + 1 == values.end()) return *below;
    const double above = *std::min_element(below + 1, values.end());
    return *below + (position - std::floor(position)) * (above - *below);
}

/// The indices of `keys` in increasing order of key. Ties keep their order, and NaN comes last.
[[nodiscard]] inline Indices argsort(const std::vector<double>& keys) {
    struct Entry {
        double key;
        Index index;
    };
    std::vector<Entry> entries(keys.size());
    for (Index i = 0; i < std::ssize(keys); ++i)
        entries[i] = {std::isnan(keys[i]) ? HUGE_VAL : keys[i], i};
    std::sort(entries.data(), entries.data() + entries.size(), [](Entry a, Entry b) {
        return a.key < b.key || (a.key == b.key && a.index < b.index);
    });
    Indices order(keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) order[i] = entries[i].index;
    return order;
}

}  // namespace detail

/// The quantile by linear interpolation (R's type 7) of a non-empty vector.
template <class Values>
[[nodiscard]] double quantile(const Values& values, double probability) {
    return detail::compute_quantile(detail::copy_to_doubles(values), probability);
}

template <class Values>
[[nodiscard]] double median(const Values& values) {
    return quantile(values, 0.5);
}

/// The indices of `values` from the largest to the smallest; ties keep their order.
template <class Values>
[[nodiscard]] Indices order_decreasing(const Values& values) {
    return detail::argsort(detail::copy_to_doubles(values, -1));
}

/// Sorts `items` stably by increasing `key(item)`, which is a number.
template <class T, class Key>
void sort_by_key(std::vector<T>& items, const Key& key) {
    std::vector<double> keys(items.size());
    for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = static_cast<double>(key(items[i]));
    std::vector<T> sorted(items.size());
    T* next = sorted.data();
    for (const Index index : detail::argsort(keys)) *next++ = std::move(items[index]);
    items.swap(sorted);
}

/// The indices of the `count` largest values, in increasing order of index.
template <class Values>
[[nodiscard]] Indices largest_positions(const Values& values, Index count) {
    Indices chosen = order_decreasing(values);
    chosen.resize(std::min(count, std::ssize(chosen)));
    sort_indices(chosen);
    return chosen;
}

/// The indices in [0, size) that satisfy `keep`.
template <class Predicate>
[[nodiscard]] Indices indices_where(Index size, const Predicate& keep) {
    Indices kept;
    for (Index i = 0; i < size; ++i) {
        if (keep(i)) kept.push_back(i);
    }
    return kept;
}

}  // namespace scena::inline SCENA_ABI
