"""Comparing conditions, from a few donors to a thousand."""

from harness import Argument, Bench, job


def time_comparison(bench: Bench, cells: int, donors: int, gigabytes: int) -> None:
    path = bench.scratch / f"donors_{donors}x{cells}.h5ad"
    sizes: list[Argument] = ["--genes", 2_000, "--cells", cells, "--donors", donors // 2]
    bench.prepare(bench.build / "scena", "simulate", *sizes, "--out", path, "--quiet")
    bench.case(f"compare, 2,000 x {cells:,}, {donors:,} donors, within {gigabytes} GB")
    design = ["--condition", "condition", "--replicates", "donor"]
    flags = [*design, "--memory", f"{gigabytes}G"]
    command = bench.command("compare", path, *flags, "--out", bench.out())
    # The second and the fourth moments are each half of a dense product.
    bench.limit(command, path, 2_000 * 2_000 * cells)


@job
def compare(bench: Bench) -> None:
    time_comparison(bench, bench.by_size(2_000, 20_000, 200_000), 16, 1)


@job
def compare_many_donors(bench: Bench) -> None:
    donors = bench.by_size(10, 100, 1_000)
    time_comparison(bench, 1_000 * donors, donors, 2)
