#!/usr/bin/python3
"""Times scena's features through the library and the command, beside their peers.

Prints a Markdown table. Times are also given in gemms: one gemm is the time of a 4000 x 4000 x 4000
float product through OpenBLAS on all cores, measured in the same run.
"""

import argparse
import importlib
import os
import pkgutil
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import HERE, JOBS, SIZES, Bench, Row, Skipped, measure


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("jobs", nargs="*", help=f"names or their beginnings (default: all): {', '.join(JOBS)}")
    add("--size", choices=[*SIZES, "all"], default="usual", help="large is ten times usual")
    add("--build", type=Path, default=HERE.parent / "build", help="CMake's build folder")
    add("--no-build", action="store_true", help="use the programs in the build folder as they are")
    add("--no-peers", action="store_true", help="time scena alone")
    add("--repeats", type=int, default=1, help="give the quickest of this many runs of each")
    add("--rscript", action="append", default=[], help="another Rscript, for packages of its own")
    add("--scratch", type=Path, help="keep the generated inputs here, for the next run")
    arguments = parser.parse_args()
    for word in arguments.jobs:
        if not any(name.startswith(word) for name in JOBS):
            parser.error(f"no job starts with '{word}'")
    return arguments


def build(folder: Path) -> None:
    configure = ["-S", str(HERE.parent), "-B", str(folder), "-DSCENA_BUILD_BENCHMARKS=ON"]
    targets = ["--target", "scena_command", "scena_benchmark"]
    for step in configure, ["--build", str(folder), "-j", str(os.cpu_count()), *targets]:
        subprocess.run(["cmake", *step], check=True, stdout=sys.stderr)


def machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return f"{len(os.sched_getaffinity(0))} cores, {models[0] if models else os.uname().machine}"


def table_line(row: Row, first: Row, gemm: float) -> str:
    """`first` is the first row of the same case, which a peer is compared with."""
    notes = [f"{name} {value}" for name, value in row.figures.items()]
    notes += [row.remark] if row.remark else []
    figures = ["", "", ""]
    if row.seconds is not None:
        peak = f"{row.peak_bytes / 2**20:,.0f} MB" if row.peak_bytes else ""
        figures = [digits(row.seconds), digits(row.seconds / gemm), peak]
        if row.is_peer and first.seconds and not first.is_peer:
            notes.insert(0, f"{digits(row.seconds / first.seconds)} times as long")
    cells = [row.case if row is first else "", row.runner, *figures, ", ".join(notes)]
    return "| " + " | ".join(cells) + " |"


def digits(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def run_job(name: str, bench: Bench) -> bool:
    """Prints the job's rows, and says whether all of its programs succeeded."""
    try:
        JOBS[name](bench)
    except Skipped as reason:
        bench.rows.append(Row(name, "", remark=f"skipped: {reason}"))
    except subprocess.CalledProcessError as error:
        bench.rows.append(Row(name, "", remark=f"failed: {error}", failed=True))
    for row in bench.rows:
        first = next(other for other in bench.rows if other.case == row.case)
        print(table_line(row, first, bench.gemm), flush=True)
    return not any(row.failed for row in bench.rows)


def main() -> int:
    for module in pkgutil.iter_modules([str(HERE / "jobs")]):
        importlib.import_module(f"jobs.{module.name}")
    arguments = parse_arguments()
    if not arguments.no_build:
        build(arguments.build)
    programs = arguments.build.resolve()
    unit = measure("gemm", "OpenBLAS", [programs / "scena_benchmark", "gemm"])
    if unit.seconds is None:
        sys.exit(unit.remark)
    print(f"{machine()}, {unit.figures['blas']}. One gemm is {digits(unit.seconds)} s.\n")
    print("| job | through | seconds | gemms | peak memory | notes |\n|---|---|--:|--:|--:|---|")
    succeeded = True
    with tempfile.TemporaryDirectory() as temporary:
        scratch = (arguments.scratch or Path(temporary)).resolve()
        scratch.mkdir(parents=True, exist_ok=True)
        rscripts = ["Rscript", *arguments.rscript]
        how = not arguments.no_peers, arguments.repeats
        for name in JOBS:
            if not name.startswith(tuple(arguments.jobs or [""])):
                continue
            for size in SIZES if arguments.size == "all" else [arguments.size]:
                bench = Bench(programs, scratch, size, rscripts, unit.seconds, *how)
                succeeded &= run_job(name, bench)
    return 0 if succeeded else 1


if __name__ == "__main__":
    sys.exit(main())
