"""Each step of an analysis, with its defaults, on real blood cells."""

from harness import Argument, Bench, job


@job
def real_cells(bench: Bench) -> None:
    name, shape = bench.by_size(
        ("kang_2donors_ifnb", "1,267 x 1,556"),
        ("zheng_pbmc_facs", "16,791 x 3,774"),
        ("kang_8donors", "1,287 x 12,261"),
    )
    table = bench.data(f"counts/{name}/counts.csv.gz")
    counts = bench.generated("table_to_h5ad.py", f"{name}.h5ad", table)
    fit, found = bench.scratch / "correlate", bench.scratch / "modules"
    steps: dict[str, list[Argument]] = {
        "correlate": [counts],
        "modules": [fit],
        "score": [found, counts],
        "network": [fit],
        "impute": [counts],
        "evaluate": [counts],
        "cluster": [counts],
    }
    for workflow, inputs in steps.items():
        bench.case(f"{workflow}, {name}, {shape}")
        bench.command(workflow, *inputs, "--out", bench.out(workflow))
    bench.scanpy("scanpy's PCA, neighbours and Leiden", "cluster", counts)
