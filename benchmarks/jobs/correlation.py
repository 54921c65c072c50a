"""Estimating correlations, from a few thousand cells to a million."""

import json

from harness import HERE, Argument, Bench, job

GIGABYTE = 2**30
# Three cumulants in 32 strata for the test, and two products of some 50 factors for the estimate.
WORK_FOR_EACH_PAIR = 200


def prior_flags(bench: Bench) -> list[Argument]:
    files = json.loads((HERE / "priors.json").read_text())
    return [word for flag, name in files.items() for word in (flag, str(bench.data(name)))]


def time_default(bench: Bench, genes: int, cells: int, gigabytes: float) -> None:
    path = bench.simulated(genes, cells, ".h5ad")
    bench.case(f"default, {genes:,} x {cells:,}, within {gigabytes} GB")
    flags = ["--genes", "all", "--memory", f"{gigabytes}G"]
    command = bench.command("correlate", path, *flags, "--out", bench.out())
    bench.library("correlate", path, "scena", genes, "--memory", int(gigabytes * GIGABYTE))
    bench.scanpy("Pearson by scanpy and numpy", "pearson", path, genes, bench.scratch / "r.npy")
    pair_sums = bench.figure("pair-work", "multiply_adds", path)
    bench.limit(command, path, pair_sums + WORK_FOR_EACH_PAIR * genes * genes / 2)


@job
def default(bench: Bench) -> None:
    time_default(bench, 5_000, bench.by_size(450, 4_500, 45_000), 1.5)


@job
def default_many_genes(bench: Bench) -> None:
    time_default(bench, bench.by_size(2_000, 6_300, 20_000), 3_000, 4)


@job
def default_many_cells(bench: Bench) -> None:
    time_default(bench, 2_000, bench.by_size(10_000, 100_000, 1_000_000), 2)


@job
def pbmc(bench: Bench) -> None:
    """Real 10x counts, with edges."""
    path = bench.data("counts/zheng_pbmc_facs/counts.csv.gz")
    genes = bench.by_size(500, 5_000, 15_000)
    for method in "scena", "cscore":
        bench.case(f"{method}, PBMC, {genes:,} x 3,774, from gzipped CSV")
        bench.command("correlate", path, "--method", method, "--genes", genes, "--out", bench.out())
        bench.library("correlate", path, method, genes)
    path = bench.generated("table_to_h5ad.py", "zheng_pbmc_facs.h5ad", path)
    bench.case(f"scena, PBMC, {genes:,} x 3,774, from .h5ad")
    bench.command("correlate", path, "--genes", genes, "--out", bench.out())
    bench.scanpy("Pearson by scanpy and numpy", "pearson", path, genes, bench.scratch / "r.npy")


@job
def pairwise(bench: Bench) -> None:
    genes, cells = 2_000, bench.by_size(33, 330, 3_300)
    path = bench.simulated(genes, cells, ".csv", 0.25)
    bench.case(f"pairwise-complete Pearson, {genes:,} x {cells:,}")
    bench.library("pairwise", path)
    flags = ["--method", "pairwise", "--normalize", "none"]
    bench.command("correlate", path, *flags, "--out", bench.out(), label="command, with edges")
    bench.r("R cor", "pairwise.R", path)


@job
def pair_moments(bench: Bench) -> None:
    """The stage that costs genes x genes x cells."""
    genes, cells = 4_000, bench.by_size(800, 8_000, 80_000)
    for density in 0.1, 0.5:
        path = bench.simulated(genes, cells, ".h5ad", density)
        bench.case(f"pair moments, {genes:,} x {cells:,}, {density:.0%} dense")
        bench.library("pair-moments", path)
        bench.library("pair-moments", path, "--threads", 1, label="library, 1 thread")


@job
def threads(bench: Bench) -> None:
    cells = bench.by_size(450, 4_500, 45_000)
    path = bench.simulated(5_000, cells, ".h5ad")
    bench.case(f"default, 5,000 x {cells:,}, by threads")
    for count in 2, 1:
        bench.command(
            "correlate", path, "--threads", count, "--out", bench.out(), label=f"command, {count}"
        )


@job
def paper_ridge(bench: Bench) -> None:
    """All 22 estimates, with the imputers run again to calibrate."""
    if bench.size != "usual":
        return
    path = bench.generated("darmanis_case.py", "darmanis_case.csv", bench.data(""), "counts")
    bench.case("paper-ridge, the paper's Darmanis simulation")
    flags = ["--method", "paper-ridge", "--genes", "all", "--normalize", "none"]
    bench.command("correlate", path, *flags, *prior_flags(bench), "--out", bench.out())


@job
def paper_ridge_common(bench: Bench) -> None:
    """All 22 estimates, on the genes that every source has."""
    if bench.size != "large":
        return
    path = bench.data("counts/darmanis_366/counts.csv.gz")
    bench.case("paper-ridge, Darmanis, --genes common")
    flags = ["--method", "paper-ridge", "--genes", "common", "--memory", "4G"]
    bench.command("correlate", path, *flags, *prior_flags(bench), "--out", bench.out())
