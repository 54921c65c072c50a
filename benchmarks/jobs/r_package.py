"""Each workflow through the R package, on counts in memory, beside the command."""

import subprocess

from harness import HERE, Argument, Bench, Skipped, job


def time_workflows(bench: Bench, *workflows: str) -> None:
    """The package must be installed. R's peak is given beyond what it held before the call."""
    if subprocess.run(["sh", "-c", "Rscript -e 'library(scena)'"], capture_output=True).returncode:
        raise Skipped("the R package is not installed")
    genes, cells = 5_000, bench.by_size(1_600, 4_500, 45_000)
    folder = bench.scratch / f"r_{genes}x{cells}"
    folder.mkdir(exist_ok=True)
    counts, fit, found = folder / "counts.h5ad", folder / "correlate", folder / "modules"
    broken = folder / "broken.csv"
    script: list[Argument] = ["Rscript", HERE / "r_package.R", folder]
    if not counts.exists():
        sizes: list[Argument] = ["--genes", genes, "--cells", cells, "--donors", 8]
        bench.prepare(bench.build / "scena", "simulate", *sizes, "--out", counts, "--quiet")
        bench.prepare(*script, "prepare", genes, cells)
        bench.prepare(bench.build / "scena", "correlate", counts, "--out", fit, "--quiet")
    commands: dict[str, list[Argument]] = {
        "correlate": [counts, "--out", fit],
        "modules": [fit, "--out", found],
        "score": [found, counts],
        "network": [fit],
        "compare": [counts, "--condition", "condition", "--replicates", "donor"],
        "impute": [counts],
        "cluster": [counts],
        "nearest": [broken, "--out", folder / "nearest.npy"],
    }
    for workflow in workflows:
        arguments = commands[workflow]
        size = "1,000 x 1,000" if workflow == "nearest" else f"{genes:,} x {cells:,}"
        bench.case(f"{workflow}, {size}")
        if "--out" not in arguments:
            arguments += ["--out", bench.out()]
        bench.command(workflow, *arguments)
        row = bench.program("R, in memory", *script, workflow)
        row.peak_bytes = int(row.figures.pop("peak_bytes", 0))


@job
def r_correlate(bench: Bench) -> None:
    time_workflows(bench, "correlate")


@job
def r_later_steps(bench: Bench) -> None:
    time_workflows(bench, "modules", "score", "network", "compare", "impute", "cluster", "nearest")
