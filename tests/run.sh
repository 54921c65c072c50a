#!/usr/bin/env bash
# Installs what is missing, builds everything into build/, and runs the tests. Arguments go to CMake.
set -euo pipefail
source "$(dirname "$0")/../.cmake/setup.sh"

install_packages "${build_packages[@]}" "${test_packages[@]}"
build all -DSCENA_BUILD_TESTS=ON "$@"
if [ -n "${SCENA_TEST_DATA:-}" ]; then
    SCENA_TEST_DATA=$(realpath "$SCENA_TEST_DATA")
else
    echo "SCENA_TEST_DATA is not set, so the tests on real data will skip."
fi
# Tests run side by side, and OpenBLAS's idle threads would spin against them.
OPENBLAS_THREAD_TIMEOUT=4 ctest --test-dir "$root/build" -j "$cores" --output-on-failure
