#!/usr/bin/python3
"""The checks beside tests/run.sh. Each uses one core, and they run side by side."""

import argparse
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from graphlib import TopologicalSorter
from pathlib import Path
from typing import NamedTuple

from doc_samples import wrap_samples
from packaging_checks import fetch_content, package, submodule, submodule_compiled
from python_checks import python_from_git, python_package, python_tidy
from r_checks import r_headers, r_package, r_seurat5
from test_builds import TEST_BUILDS
from workspace import CLANG, CLANG_TIDY, NEW_CLANG, ROOT, WARNINGS, Failure, files, full_flags, run

# The number of headers that include one, directly or not.
WORTH_PRECOMPILING = 3
COMPILED = "-DSCENA_COMPILED=1"


def tidy(scratch: Path) -> None:
    """clang-tidy, with Clang's warnings. Most of its time goes to headers, so files are joined."""
    unit = scratch / "unit.cpp"
    # R's binding comes last, where R's macros disturb nothing.
    sources = files("*.cpp", "*.ipp", ":!examples/python", ":!examples/r")
    sources += files("examples/r/*.cpp")
    unit.write_text(
        "".join(
            f'#define main main{number}\n#include "{path}"\n#undef main\n'
            for number, path in enumerate(sources)
            if path != ROOT / "tests/support/main.cpp"
        )
    )
    flags = [*full_flags(), COMPILED, *WARNINGS, "-Wno-return-type", f"-I{ROOT}/tests"]
    # The warning does the work of the slowest check, bugprone-reserved-identifier.
    flags.append("-Wreserved-identifier")
    # doctest's macros use __COUNTER__.
    flags += ["-Wno-c2y-extensions", *r_headers()]
    run(CLANG_TIDY, "--quiet", f"--config-file={ROOT}/.clang-tidy", unit, "--", *flags)


class Precompiled(NamedTuple):
    """The file holds only what a header adds to the precompiled one that it starts from."""

    file: Path
    total_bytes: int


def headers(scratch: Path) -> None:
    """Each header alone. To save time it starts from a precompiled header that it includes."""
    header = re.compile('#include "(.+hpp)"')
    included = {
        path: {ROOT / "include" / name for name in header.findall(path.read_text())}
        for path in files("include/*.hpp", "include/*.ipp")
    }
    reached: dict[Path, set[Path]] = {}
    for path in TopologicalSorter(included).static_order():
        reached[path] = {path}.union(*(reached[other] for other in included[path]))
    precompiled: dict[Path, Precompiled] = {}
    failures = []
    for number, path in enumerate(reached):
        stub = scratch / f"{number}.hpp"
        stub.write_text(f'#include "{path}"\n')
        command: list[str | Path] = [NEW_CLANG, *full_flags(), COMPILED, *WARNINGS]
        command += ["-x", "c++-header", stub]
        if usable := [other for other in precompiled if other in reached[path]]:
            base = max(usable, key=lambda other: precompiled[other].total_bytes)
            command += ["-include-pch", precompiled[base].file]
        try:
            if sum(path in others for others in reached.values()) < WORTH_PRECOMPILING:
                run(*command, "-fsyntax-only")
                continue
            file = stub.with_suffix(".pch")
            run(*command, "-fpch-instantiate-templates", "-o", file)
            below = precompiled[base].total_bytes if usable else 0
            precompiled[path] = Precompiled(file, below + file.stat().st_size)
        except Failure as failure:
            failures.append(str(failure))
    if failures:
        raise Failure("\n".join(failures))


def doc_samples(scratch: Path) -> None:
    (scratch / "samples.cpp").write_text(wrap_samples(files("README.md", "docs/*.md")))
    run(CLANG, *full_flags(), "-w", "-fsyntax-only", scratch / "samples.cpp")


def formatting(_: Path) -> None:
    run("clang-format-19", "--dry-run", "--Werror", *files("*.hpp", "*.ipp", "*.cpp"))


def python(scratch: Path) -> None:
    """flake8 on all Python, and mypy on all but the command's tests."""
    run("/usr/bin/flake8", "--max-line-length=100", "--extend-ignore=E203,W503", *files("*.py"))
    mypy = ["/usr/bin/mypy", "--strict", "--ignore-missing-imports", f"--cache-dir={scratch}"]
    for directory in ".ci", "benchmarks", "tests/fuzz":
        run(*mypy, *files(f"{directory}/*.py"), cwd=ROOT / directory)


# The longest come first, so that the cores finish together.
CHECKS: dict[str, Callable[[Path], None]] = {
    "r": r_package,
    "python-package": python_package,
    "tidy": tidy,
    "headers": headers,
    **TEST_BUILDS,
    "submodule": submodule,
    "fetch-content": fetch_content,
    "package": package,
    "python-tidy": python_tidy,
    "doc-samples": doc_samples,
    "python": python,
    "format": formatting,
    "extra-submodule-compiled": submodule_compiled,
    "extra-python-git": python_from_git,
    "extra-r-seurat5": r_seurat5,
}


def passes(name: str) -> bool:
    start, complaint = time.monotonic(), ""
    with tempfile.TemporaryDirectory() as scratch:
        try:
            CHECKS[name](Path(scratch).resolve())
        except Failure as failure:
            complaint = f"\n{failure}"
    verdict = "FAILED" if complaint else "passed"
    print(f"{name}: {verdict} in {time.monotonic() - start:.0f} s{complaint}", flush=True)
    return not complaint


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", help=f"of {', '.join(CHECKS)}")
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_args()
    names = arguments.checks or [name for name in CHECKS if not name.startswith("extra")]
    if unknown := set(names) - set(CHECKS):
        parser.error(f"no such check: {', '.join(unknown)}")
    with ThreadPoolExecutor(arguments.jobs) as pool:
        return 0 if all(list(pool.map(passes, names))) else 1


if __name__ == "__main__":
    sys.exit(main())
