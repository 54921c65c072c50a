#include "benchmark.hpp"

#include "scena/linalg/lapack_backend.hpp"

#if SCENA_HAVE_OPENBLAS
extern "C" char* openblas_get_config();
#endif

namespace scena::benchmark {

namespace {

/// The unit of time. It calls BLAS directly, so that no change to scena can move it.
const Registration gemm_job("gemm", [](const Arguments& /*arguments*/) {
#if SCENA_HAVE_OPENBLAS
    report("blas", openblas_get_config());
#else
    report("blas", "another BLAS than OpenBLAS");
#endif
#if SCENA_HAVE_LAPACK
    constexpr int size = 4000;
    constexpr float one = 1;
    constexpr float zero = 0;
    const Matrix a = Matrix::Random(size, size);
    const Matrix b = Matrix::Random(size, size);
    Matrix c = Matrix::Zero(size, size);
    for (int repeat = 0; repeat < 4; ++repeat) {
        timed([&] {
            detail::fortran::sgemm("N", "N", &size, &size, &size, &one, a.data(), &size, b.data(),
                                   &size, &zero, c.data(), &size, 1, 1);
        });
    }
#else
    throw Error("the benchmarks need BLAS and LAPACK");
#endif
});

}  // namespace

}  // namespace scena::benchmark
