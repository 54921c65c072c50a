"""Runs one program at a time, and records its time and peak memory.

This module imports nothing large: a child's peak memory counts from its parent's.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

HERE = Path(__file__).resolve().parent
SIZES = ("small", "usual", "large")

Argument = str | int | float | Path
T = TypeVar("T")


class Skipped(Exception):
    """A job that cannot run here. The message says what it lacks."""


@dataclass
class Row:
    """One line of the table. `seconds` is None if the program was skipped or failed."""

    case: str
    runner: str
    seconds: float | None = None
    peak_bytes: int = 0
    figures: dict[str, str] = field(default_factory=dict)
    remark: str = ""
    is_peer: bool = False
    failed: bool = False


def measure(case: str, runner: str, command: Sequence[Argument]) -> Row:
    """A program may print `seconds=X` for the part that counts, and other `name=value` lines."""
    print(f"{case}: {runner}", file=sys.stderr, flush=True)
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        with subprocess.Popen([str(word) for word in command], stdout=out, stderr=errors) as child:
            _, status, usage = os.wait4(child.pid, 0)
        elapsed = time.perf_counter() - start
        out.seek(0)
        errors.seek(0)
        if status != 0:
            last = errors.read().strip().rpartition("\n")[2]
            return Row(case, runner, remark=f"failed: {last}", failed=True)
        pairs = [line.strip().split("=", 1) for line in out if re.match(r"\w+=", line)]
    seconds = min((float(value) for name, value in pairs if name == "seconds"), default=elapsed)
    figures = {name: value for name, value in pairs if name != "seconds"}
    return Row(case, runner, seconds, usage.ru_maxrss * 1024, figures)


@dataclass
class Bench:
    """What a job is given. It names a `case`, then times it in as many ways as it likes."""

    build: Path
    scratch: Path
    size: str
    rscripts: list[str]
    gemm: float
    peers: bool = True
    repeats: int = 1
    rows: list[Row] = field(default_factory=list)
    current_case: str = ""

    def by_size(self, small: T, usual: T, large: T) -> T:
        return (small, usual, large)[SIZES.index(self.size)]

    def case(self, name: str) -> None:
        self.current_case = name

    def library(self, job: str, *arguments: Argument, label: str = "library") -> Row:
        """Times a job of benchmarks/library/. It takes --threads N and --memory BYTES too."""
        return self.program(label, self.build / "scena_benchmark", job, *arguments)

    def command(self, *arguments: Argument, label: str = "command") -> Row:
        """Times the whole `scena` command."""
        return self.program(label, self.build / "scena", *arguments, "--quiet")

    def program(self, label: str, *command: Argument) -> Row:
        """Keeps the quickest of the repeats, as the gemm does."""
        runs = []
        for _ in range(self.repeats):
            if "--out" in command:
                shutil.rmtree(str(command[command.index("--out") + 1]), ignore_errors=True)
            runs.append(measure(self.current_case, label, command))
        self.rows.append(min(runs, key=lambda row: row.seconds or 0))
        return self.rows[-1]

    def r(self, label: str, script: str, *arguments: Argument, needs: Sequence[str] = ()) -> Row:
        """Times a script of peers/, after common.R, in the first R that has what it `needs`."""
        probe = "".join(f"library({package});" for package in needs) or "0"
        for rscript in filter(shutil.which, self.rscripts if self.peers else []):
            if not subprocess.run([rscript, "-e", probe], capture_output=True).returncode:
                sources = [
                    f"source({str(HERE / 'peers' / name)!r})" for name in ("common.R", script)
                ]
                self.program(label, rscript, "-e", ";".join(sources), *arguments)
                break
        else:
            reason = "no R with " + ", ".join(needs or ["Rscript"]) if self.peers else "--no-peers"
            self.rows.append(Row(self.current_case, label, remark=f"skipped: {reason}"))
        self.rows[-1].is_peer = True
        return self.rows[-1]

    def scanpy(self, label: str, *arguments: Argument) -> Row:
        """Times a job of peers/with_scanpy.py, in the Python that SCENA_SCANPY_PYTHON names."""
        python = os.environ.get("SCENA_SCANPY_PYTHON")
        if self.peers and python:
            self.program(label, python, HERE / "peers" / "with_scanpy.py", *arguments)
        else:
            reason = "SCENA_SCANPY_PYTHON is not set" if self.peers else "--no-peers"
            self.rows.append(Row(self.current_case, label, remark=f"skipped: {reason}"))
        self.rows[-1].is_peer = True
        return self.rows[-1]

    def limit(self, timed: Row, path: Path, multiply_adds: float) -> None:
        """The time of this much arithmetic at BLAS's speed and one read of the file."""
        start = time.perf_counter()
        self.prepare("cat", path)
        seconds = time.perf_counter() - start + multiply_adds / 4000**3 * self.gemm
        ratio = (timed.seconds or 0) / seconds
        remark = f"the {timed.runner} takes {ratio:.1f} times as long" if ratio else ""
        self.rows.append(Row(self.current_case, "limit", seconds, remark=remark))

    def figure(self, job: str, name: str, *arguments: Argument) -> float:
        """One figure that a job of benchmarks/library/ reports."""
        row = measure(self.current_case, job, [self.build / "scena_benchmark", job, *arguments])
        return float(row.figures[name])

    def prepare(self, *command: Argument) -> None:
        """Runs a program whose time does not count."""
        subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL)

    def out(self, name: str = "out") -> Path:
        """A place for --out, cleared of the previous result."""
        shutil.rmtree(self.scratch / name, ignore_errors=True)
        return self.scratch / name

    def simulated(self, genes: int, cells: int, ending: str, density: float = 0.1) -> Path:
        """Counts from `scena simulate`, made once."""
        path = self.scratch / f"counts_{genes}x{cells}_{density}{ending}"
        if not path.exists():
            sizes: list[Argument] = ["--genes", genes, "--cells", cells, "--density", density]
            self.prepare(self.build / "scena", "simulate", *sizes, "--out", path, "--quiet")
        return path

    def generated(self, script: str, name: str, *arguments: Argument) -> Path:
        """The file that a script of benchmarks/inputs/ writes to its first argument, made once."""
        path = self.scratch / name
        if not path.exists():
            self.prepare(sys.executable, HERE / "inputs" / script, path, *arguments)
        return path

    def data(self, relative: str) -> Path:
        """A file of real data, below the folder that SCENA_TEST_DATA names."""
        if not os.environ.get("SCENA_TEST_DATA"):
            raise Skipped("SCENA_TEST_DATA is not set")
        return Path(os.environ["SCENA_TEST_DATA"]).resolve() / relative


Job = Callable[[Bench], None]
JOBS: dict[str, Job] = {}


def job(function: Job) -> Job:
    """Registers a job under its function's name, with dashes for underscores."""
    JOBS[function.__name__.replace("_", "-")] = function
    return function
