"""The nearest correlation matrix, networks and clusters."""

from pathlib import Path

from harness import Bench, job


def darmanis_matrix(bench: Bench, kind: str, genes: int) -> Path:
    return bench.generated("darmanis_case.py", f"{kind}_{genes}.npy", bench.data(""), kind, genes)


def correlated(bench: Bench, genes: int, method: str) -> Path:
    """A matrix larger than the Darmanis case has, from simulated counts."""
    out = bench.scratch / f"{method}_{genes}"
    if not out.exists():
        counts = bench.simulated(genes, 400, ".mtx", 0.4)
        flags = ["--method", method, "--genes", "all", "--max-edges", "0", "--quiet"]
        bench.prepare(bench.build / "scena", "correlate", counts, *flags, "--out", out)
    return out / "correlation.npy"


@job
def nearest(bench: Bench) -> None:
    """Ten times the entries is 6,300 genes."""
    genes = bench.by_size(300, 2_000, 6_300)
    large = bench.size == "large"
    path = (
        correlated(bench, genes, "pairwise") if large else darmanis_matrix(bench, "pairwise", genes)
    )
    bench.case(f"nearest correlation, {genes:,} genes")
    bench.library("nearest", path)
    bench.command("nearest", path, "--out", bench.scratch / "nearest.npy")
    if not large:
        bench.r("Matrix nearPD", "near_pd.R", path, needs=["Matrix"])


@job
def glasso(bench: Bench) -> None:
    """The command also finds the communities and writes the tables."""
    genes = bench.by_size(500, 1_500, 5_000)
    large = bench.size == "large"
    path = (
        correlated(bench, genes, "pearson") if large else darmanis_matrix(bench, "pearson", genes)
    )
    for penalty in 0.3, 0.15:
        bench.case(f"graphical lasso, {genes:,} genes, penalty {penalty}")
        bench.library("glasso", path, penalty, 3)
        bench.command("network", path, "--lambda", penalty, "--out", bench.out())
        bench.r(
            "glassoFast", "glasso_fast.R", path, penalty, 1 if large else 3, needs=["glassoFast"]
        )


@job
def network_ebic(bench: Bench) -> None:
    genes = bench.by_size(150, 500, 1_500)
    path = darmanis_matrix(bench, "pearson", genes)
    bench.case(f"network by EBIC, {genes:,} genes")
    bench.library("ebic", path, 329)
    bench.command("network", path, "--sample-size", 329, "--out", bench.out())


@job
def betweenness(bench: Bench) -> None:
    genes = bench.by_size(150, 500, 1_000)
    path = darmanis_matrix(bench, "pearson", genes)
    out = bench.out()
    bench.case(f"edge betweenness, {genes:,} genes, penalty 0.3")
    bench.library("betweenness", path, 0.3)
    bench.command("network", path, "--lambda", 0.3, "--communities", "betweenness", "--out", out)
    if bench.size != "large":
        bench.r("igraph", "betweenness.R", out / "network.graphml", needs=["igraph"])


@job
def cluster(bench: Bench) -> None:
    cells = bench.by_size(1_000, 10_000, 100_000)
    path = bench.simulated(2_000, cells, ".h5ad")
    out = bench.out()
    bench.case(f"cluster, from counts, 2,000 x {cells:,}")
    command = bench.command("cluster", path, "--out", out)
    bench.scanpy("scanpy's PCA, neighbours and Leiden", "cluster", path)
    bench.limit(command, path, bench.figure("pair-work", "multiply_adds", path))
    bench.case(f"Ward's tree, {cells:,} cells")
    bench.library("ward", out / "scores.npy")
    if bench.size != "large":
        bench.r("hclust", "hclust.R", out / "scores.npy")
