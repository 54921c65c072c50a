#pragma once

#include <array>
#include <cstring>

#include "scena/core/types.hpp"

/// Hot loops use the widest vectors of the processor that they run on, also in a program that was
/// built for any x86-64.

#if defined(__x86_64__) && !defined(__AVX2__)
#define SCENA_DISPATCH 1
#else
#define SCENA_DISPATCH 0
#endif

namespace scena::inline SCENA_ABI {
namespace detail {

/// A vector register of `Floats` floats.
template <int Floats>
struct Registers {
    static constexpr Index floats = Floats;
    // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from an alias
    typedef float Register __attribute__((vector_size(Floats * sizeof(float))));
};

/// The registers of the build's own instruction set, for code that is not dispatched.
using BaselineRegisters = Registers<SCENA_VECTOR_BITS / 32>;

/// `flatten` inlines everything that `kernel` calls, so all of it is compiled for this function's
/// instruction set.
template <class Kernel>
[[gnu::flatten]] void with_baseline_vectors(const Kernel& kernel) {
    kernel(BaselineRegisters{});
}

#if SCENA_DISPATCH
template <class Kernel>
[[gnu::flatten, gnu::target("avx2,fma")]] void with_avx2(const Kernel& kernel) {
    kernel(Registers<8>{});
}

template <class Kernel>
[[gnu::flatten, gnu::target("avx2,fma,avx512f,avx512vl,avx512dq,avx512bw")]] void with_avx512(
    const Kernel& kernel) {
    kernel(Registers<16>{});
}
#endif

/// Calls `kernel(Registers<N>{})`, compiled for the widest registers that this processor has.
template <class Kernel>
void dispatch(const Kernel& kernel) {
#if SCENA_DISPATCH
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq"))
        return with_avx512(kernel);
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return with_avx2(kernel);
#endif
    with_baseline_vectors(kernel);
}

inline constexpr Index vector_block = 32;

[[nodiscard]] constexpr Index full_blocks(Index size) {
    return (size + vector_block - 1) / vector_block * vector_block;
}

/// Sets `out[i] = entry(i)`. `entry` must be branch-free, and may read `out[i]`. Each full block is
/// computed in a local array, which cannot alias anything, so that the loop vectorises at -O2 too.
template <class T, class Entry>
void fill_vectorized(T* out, Index size, const Entry& entry) {
    dispatch([out, size, entry](auto) {
        Index first = 0;
        for (; first + vector_block <= size; first += vector_block) {
            std::array<T, vector_block> values;
            for (Index i = 0; i < vector_block; ++i) values[i] = entry(first + i);
            std::memcpy(out + first, values.data(), sizeof values);
        }
        for (; first < size; ++first) out[first] = entry(first);
    });
}

}  // namespace detail
}  // namespace scena::inline SCENA_ABI
