"""Each workflow through the Python package, in memory, beside the command on a file.

SCENA_PYTHON names a Python that has the package.
"""

import json
import os
from pathlib import Path

from harness import HERE, Argument, Bench, Skipped, job


def time_both(
    bench: Bench, workflow: str, file: Path, words: list[Argument], **settings: str | int
) -> None:
    """`words` are the command's inputs and output."""
    if not (python := os.environ.get("SCENA_PYTHON")):
        raise Skipped("SCENA_PYTHON is not set")
    bench.command(workflow, *words, *(f"--{name}={value}" for name, value in settings.items()))
    script = HERE / "peers" / "in_memory.py"
    bench.program("Python", python, script, workflow, file, json.dumps(settings))


@job
def python_correlate(bench: Bench) -> None:
    cells = bench.by_size(450, 4_500, 45_000)
    path = bench.simulated(5_000, cells, ".h5ad")
    for genes in 5_000, 2_000:
        bench.case(f"correlate, {genes:,} of 5,000 x {cells:,}")
        time_both(bench, "correlate", path, [path, "--out", bench.out()], genes=genes)


@job
def python_later_steps(bench: Bench) -> None:
    cells = bench.by_size(450, 4_500, 45_000)
    path, scena = bench.simulated(5_000, cells, ".h5ad"), bench.build / "scena"
    fit, modules = bench.scratch / "python_fit", bench.scratch / "python_modules"
    bench.prepare(scena, "correlate", path, "--out", fit, "--quiet")
    bench.prepare(scena, "modules", fit, "--out", modules, "--quiet")
    inputs = {"modules": [fit], "score": [modules, path], "network": [fit], "cluster": [path]}
    for workflow, words in (inputs | {"impute": [path]}).items():
        bench.case(f"{workflow}, 5,000 x {cells:,}")
        time_both(bench, workflow, path, [*words, "--out", bench.out()])


@job
def python_compare(bench: Bench) -> None:
    cells = bench.by_size(2_000, 4_500, 45_000)
    path = bench.scratch / f"python_donors_{cells}.h5ad"
    sizes: list[Argument] = ["--genes", 5_000, "--cells", cells, "--donors", 8]
    bench.prepare(bench.build / "scena", "simulate", *sizes, "--out", path, "--quiet")
    bench.case(f"compare, 2,000 of 5,000 x {cells:,}, 16 donors")
    words: list[Argument] = [path, "--out", bench.out()]
    time_both(bench, "compare", path, words, condition="condition", replicates="donor")


@job
def python_nearest(bench: Bench) -> None:
    genes = bench.by_size(200, 600, 2_000)
    path, fit = bench.simulated(genes, 330, ".csv", 0.25), bench.scratch / "python_pairwise"
    flags = ["--method", "pairwise", "--projection", "none", "--quiet"]
    bench.prepare(bench.build / "scena", "correlate", path, *flags, "--out", fit)
    bench.case(f"nearest, {genes:,} genes")
    matrix = fit / "correlation.npy"
    time_both(bench, "nearest", matrix, [matrix, "--out", bench.scratch / "python_nearest.npy"])
