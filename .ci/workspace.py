"""What the checks share: the tree, compiler flags, and running programs."""

import functools
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
CLANG = "clang++-19"
# This version of clang-tidy passes over system headers, which saves most of its time, and this
# version of Clang can chain precompiled headers without crashing.
CLANG_TIDY, NEW_CLANG = "clang-tidy-22", "clang++-22"
# Clang's, as in .cmake/programs.cmake.
WARNINGS = "-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wold-style-cast -Werror".split()
WARNINGS += ["-Wno-sign-conversion", "-Wno-deprecated-declarations"]
BARE_FLAGS = ["-std=c++20", f"-I{ROOT}/include", "-isystem", "/usr/include/eigen3"]
WITHOUT_OPTIONAL = [f"-DSCENA_USE_{name}=OFF" for name in ("LAPACK", "ZLIB", "HDF5")]


class Failure(Exception):
    """A check that did not pass. The message is what to show."""


def run(*command: str | Path, cwd: Path = ROOT) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(
        words, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    )
    if done.returncode != 0:
        raise Failure(f"$ {' '.join(words)[:500]}\n{done.stdout}")
    return done.stdout


def files(*patterns: str) -> list[Path]:
    """The project's files that match, whether or not they are committed yet."""
    listed = run("git", "ls-files", "--cached", "--others", "--exclude-standard", "--", *patterns)
    return sorted({ROOT / name for name in listed.splitlines() if (ROOT / name).exists()})


@functools.cache
def full_flags() -> list[str]:
    """Turns every optional library on."""
    features = [f"-DSCENA_HAVE_{name}=1" for name in ("LAPACK", "OPENBLAS", "ZLIB", "HDF5", "ZSTD")]
    directories = ["/usr/include/hdf5/serial", *run("mpicxx", "--showme:incdirs").split()]
    return [*BARE_FLAGS, *features, *(f"-isystem{directory}" for directory in directories)]


def cmake_build(source: Path, directory: Path, *options: str, target: str = "all") -> None:
    run("cmake", "-S", source, "-B", directory, *options)
    run("cmake", "--build", directory, "--target", target)
