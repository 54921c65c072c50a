"""Reading counts and priors."""

from harness import Bench, job

REPEATS = 3


@job
def read_csv(bench: Bench) -> None:
    genes, cells = 20_000, bench.by_size(300, 3_000, 30_000)
    path = bench.simulated(genes, cells, ".csv")
    bench.case(f"read CSV, {genes:,} x {cells:,}")
    bench.library("read-counts", path, REPEATS)
    bench.command("inspect", path)
    bench.r("data.table fread", "fread.R", path, REPEATS, needs=["data.table"])


@job
def read_mtx(bench: Bench) -> None:
    genes, cells = 20_000, bench.by_size(300, 3_000, 30_000)
    path = bench.simulated(genes, cells, ".mtx")
    bench.case(f"read Matrix Market, {genes:,} x {cells:,}")
    bench.library("read-counts", path, REPEATS)
    bench.command("inspect", path)
    bench.r("Matrix readMM", "read_mm.R", path, REPEATS, needs=["Matrix"])


@job
def read_h5ad(bench: Bench) -> None:
    genes, cells = 2_000, bench.by_size(10_000, 100_000, 1_000_000)
    path = bench.simulated(genes, cells, ".h5ad")
    bench.case(f"one pass over .h5ad, {genes:,} x {cells:,}")
    bench.library("stream-counts", path)
    bench.command("inspect", path)


@job
def read_string(bench: Bench) -> None:
    """The usual size is that of STRING 12 for human."""
    if bench.size == "large":
        return
    pairs = 685_770 if bench.size == "small" else 6_857_702
    path = bench.generated("string_links.py", f"{pairs}.protein.links.v12.0.txt.gz", pairs)
    bench.case(f"read STRING, gzip, {2 * pairs:,} rows")
    bench.library("read-network", path)
    bench.command("inspect", path)
