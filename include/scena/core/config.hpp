#pragma once

/// The optional libraries in use. `scena::scena` defines the flags of those that CMake found; a
/// bare include path leaves them all off.

#define SCENA_VERSION "0.3.0"

#ifndef SCENA_HAVE_LAPACK
#define SCENA_HAVE_LAPACK 0
#endif
#ifndef SCENA_HAVE_OPENBLAS
#define SCENA_HAVE_OPENBLAS 0
#endif
#ifndef SCENA_HAVE_ZLIB
#define SCENA_HAVE_ZLIB 0
#endif
#ifndef SCENA_HAVE_HDF5
#define SCENA_HAVE_HDF5 0
#endif

#ifndef SCENA_HAVE_ZSTD
#define SCENA_HAVE_ZSTD 0
#endif
#ifndef SCENA_COMPILED
#define SCENA_COMPILED 0
#endif

/// A function that is slow to compile is declared in NAME.hpp and defined in NAME.ipp. With
/// `scena::compiled` it is an ordinary function of that library. Without, NAME.hpp includes
/// NAME.ipp and it is a template, so that only a file which calls it compiles it.
#if SCENA_COMPILED
#define SCENA_DECLARED
#define SCENA_DEFINED
#else
#define SCENA_DECLARED template <class = void>
#define SCENA_DEFINED template <class>
#endif

/// Eigen allocates and pads by the width of the vector registers.
#if defined(__AVX512F__)
#define SCENA_VECTOR_BITS 512
#elif defined(__AVX__)
#define SCENA_VECTOR_BITS 256
#else
#define SCENA_VECTOR_BITS 128
#endif

#define SCENA_ABI_PASTE(lapack, openblas, zlib, hdf5, zstd, compiled, bits) \
    abi_##lapack##openblas##zlib##hdf5##zstd##compiled##_simd##bits
#define SCENA_ABI_EXPAND(...) SCENA_ABI_PASTE(__VA_ARGS__)

/// An inline namespace for each configuration, so that two in one program cannot clash, and a
/// program that differs from `scena::compiled` fails to link rather than to run.
#define SCENA_ABI                                                                              \
    SCENA_ABI_EXPAND(SCENA_HAVE_LAPACK, SCENA_HAVE_OPENBLAS, SCENA_HAVE_ZLIB, SCENA_HAVE_HDF5, \
                     SCENA_HAVE_ZSTD, SCENA_COMPILED, SCENA_VECTOR_BITS)
