"""The imputers. Of their originals, only SAVER and DrImpute are packaged."""

import json
from pathlib import Path

from harness import Bench, job

PEERS = {"saver": "SAVER", "drimpute": "DrImpute"}


def time_imputer(bench: Bench, method: str) -> None:
    """The usual size is the SCENA paper's simulation on the Darmanis cells."""
    path: Path
    if bench.size == "usual":
        path = bench.generated("darmanis_case.py", "darmanis_case.csv", bench.data(""), "counts")
        bench.case(f"{method}, the Darmanis case")
    else:
        genes, cells = (200, 100) if bench.size == "small" else (2_200, 3_300)
        path = bench.simulated(genes, cells, ".csv", 0.25)
        bench.case(f"{method}, {genes:,} x {cells:,}")
    bench.library("impute", method, path)
    bench.command("impute", path, "--method", method, "--out", bench.out())
    if method in PEERS and bench.size != "large":
        bench.r(PEERS[method], f"{method}.R", path, needs=[PEERS[method]])


@job
def impute(bench: Bench) -> None:
    for method in "wedge", "saver", "drimpute", "scrmd", "prime", "alra":
        time_imputer(bench, method)


@job
def wedge_paper(bench: Bench) -> None:
    if bench.size != "usual":
        return
    path = bench.data("wedge_figure1/Observed.csv.gz")
    bench.case("wedge, its paper's simulated set, 500 x 2,000")
    bench.library("impute", "wedge", path)
    bench.command("impute", path, "--method", "wedge", "--out", bench.out())


@job
def wedge_factors(bench: Bench) -> None:
    cells = bench.by_size(10_000, 100_000, 1_000_000)
    path = bench.simulated(2_000, cells, ".h5ad")
    bench.case(f"wedge factors at rank 30, 2,000 x {cells:,}")
    bench.library("wedge-factors", path, 30, "--memory", 4 * 2**30)
    flags = ["--method", "wedge", "--rank", "30", "--factors-only", "--memory", "4G"]
    out = bench.out()
    command = bench.command("impute", path, *flags, "--out", out)
    rounds = json.loads((out / "summary.json").read_text())["iterations"]
    # In each round on all the cells, a non-zero adds half an outer product to a cell and to a gene.
    bench.limit(command, path, rounds * bench.figure("pair-work", "nonzeros", path) * 30 * 31)
