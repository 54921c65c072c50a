"""The library's tests under other compilers, instruments and platforms than tests/run.sh has."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from workspace import BUILD, CLANG, ROOT, WITHOUT_OPTIONAL, Failure, cmake_build, files, run

# One unit for all is the cheapest build of a single program, and tries the header-only mode.
ONE_UNIT = ["-DCMAKE_UNITY_BUILD=ON", "-DSCENA_TEST_UNITS=1", "-DSCENA_TEST_HEADER_ONLY=ON"]
# The real data has been through tests/run.sh, and is too slow for these builds.
SETTINGS = ["env", "-u", "SCENA_TEST_DATA", "OPENBLAS_THREAD_TIMEOUT=4"]
SETTINGS += ["UBSAN_OPTIONS=print_stacktrace=1", "TSAN_OPTIONS=ignore_noninstrumented_modules=1"]
ADDRESSES = "-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"


def library_tests(
    compiler: str, flags: str, options: list[str], scratch: Path, launcher: str = "env"
) -> None:
    # A build type without flags of its own keeps the assertions on.
    options = [*options, "-DCMAKE_BUILD_TYPE=Checked", f"-DCMAKE_CXX_FLAGS={flags}", *ONE_UNIT]
    options += [f"-DCMAKE_CXX_COMPILER={compiler}", "-DSCENA_BUILD_COMMAND=OFF"]
    cmake_build(ROOT, scratch, *options, "-DSCENA_WERROR=ON", target="scena_tests")
    run(*SETTINGS, launcher, scratch / "tests" / "scena_tests")


def arm64(scratch: Path) -> None:
    """Needs g++-aarch64-linux-gnu and qemu-user. Boost's headers serve any processor."""
    boost = next(Path("/usr/lib").glob("*/cmake/Boost-*"))
    options = ["-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=aarch64", *WITHOUT_OPTIONAL]
    options += [f"-DCMAKE_PREFIX_PATH={boost.parent}", "-DCMAKE_EXE_LINKER_FLAGS=-static"]
    library_tests("aarch64-linux-gnu-g++", "-Wno-psabi", options, scratch, "qemu-aarch64")


def environment(name: str, *packages: str | Path) -> list[str | Path]:
    """What runs a program in a conda environment, which is made below build/ the first time."""
    prefix = Path(os.environ.get("SCENA_ENVIRONMENTS", BUILD)) / name
    if not prefix.exists():
        run("micromamba", "create", "--yes", "--prefix", prefix, *packages)
    return ["micromamba", "run", "--prefix", prefix]


def conda(scratch: Path) -> None:
    """The command and every test, with the compiler and libraries of .cmake/environment.yml."""
    inside = environment("conda", "--file", ROOT / ".cmake" / "environment.yml")
    options = "-DCMAKE_UNITY_BUILD=ON -DSCENA_UNITS=1 -DSCENA_TEST_UNITS=1 -DSCENA_USE_MPI=OFF"
    options += " -DCMAKE_BUILD_TYPE=Checked -DCMAKE_CXX_FLAGS=-O1 -DSCENA_BUILD_EXAMPLES=OFF"
    prefix = f"-DCMAKE_PREFIX_PATH={inside[-1]}"
    found = run(*inside, "cmake", "-S", ROOT, "-B", scratch, prefix, *options.split())
    if "LAPACK;OPENBLAS;ZLIB;HDF5;ZSTD" not in found:
        raise Failure(f"an optional library was not found:\n{found}")
    run(*inside, "cmake", "--build", scratch)
    run(*inside, *SETTINGS, "ctest", "--test-dir", scratch, "--output-on-failure")


def macos(scratch: Path) -> None:
    """Compiles the library and the command for Apple's processors, with zig's copy of the system's
    headers. Nothing is linked or run, and zlib and HDF5 are off."""
    for name in "boost", "nlohmann", "CLI", "eigen3/Eigen":
        (scratch / Path(name).name).symlink_to(Path("/usr/include") / name)
    sources = files("include/*.ipp", ":(glob)examples/cli/*.cpp")
    (scratch / "all.cpp").write_text("".join(f'#include "{path}"\n' for path in sources))
    flags = "-target aarch64-macos.13.3 -std=c++20 -O0 -DSCENA_COMPILED=1 -DSCENA_HAVE_LAPACK=1"
    zig = [*environment("zig", "--channel", "conda-forge", "zig"), "zig", "c++", *flags.split()]
    run(*zig, f"-I{ROOT}/include", "-isystem", scratch, "-c", "all.cpp", cwd=scratch)


TEST_BUILDS: dict[str, Callable[[Path], None]] = {
    "sanitizers": partial(library_tests, CLANG, ADDRESSES, WITHOUT_OPTIONAL),
    "threads": partial(library_tests, CLANG, "-fsanitize=thread", []),
    "sanitizers-io": partial(library_tests, CLANG, ADDRESSES, ["-DSCENA_TEST_FOLDER=io"]),
    "extra-gcc-bare": partial(library_tests, "g++", "", WITHOUT_OPTIONAL),
    "extra-libc++": partial(library_tests, CLANG, "-stdlib=libc++", []),
    "extra-arm64": arm64,
    "extra-conda": conda,
    "extra-macos": macos,
}
