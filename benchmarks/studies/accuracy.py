#!/usr/bin/python3
"""Measures the default estimator on downsampled, shuffled and simulated counts."""

import argparse
from pathlib import Path

import numpy as np

from common import Array, parse_arguments, print_table, prior_flags, read_rows, read_table, run
from common import write_counts

SETS = ["darmanis_366", "mixology_celseq2_5cl", "pollen2014", "zheng_pbmc_facs", "chu_100cells"]
OTHER_SETS = ["mixology_celseq2_3cl", "kang_ifnb_9015genes", "zeisel_1000genes_mouse"]
PEERS = ["cscore", "saver"]


def known_genes(arguments: argparse.Namespace, name: str) -> tuple[list[str], Array]:
    """As in the SCENA paper, a human set is cut to the genes that the priors have."""
    rows = read_rows(arguments.data / "counts" / name / "counts.csv.gz")
    if not name.endswith("mouse"):
        pathways = (arguments.data / "priors/kegg_human.gmt").read_text().splitlines()
        known = {gene for pathway in pathways for gene in pathway.split("\t")[2:]}
        rows = [row for row in rows if row[0] in known]
    return [row[0] for row in rows], np.array([row[1:] for row in rows], dtype=float)


def gains(arguments: argparse.Namespace, path: Path, methods: list[str], *flags: object) -> Array:
    """Pearson's MSE and CMD over each method's."""
    chosen = ",".join(["pearson", *methods])
    out = arguments.out / "study"
    summary = run(
        arguments.scena,
        "evaluate",
        path,
        "--methods",
        chosen,
        "--edges",
        25,
        "--quiet",
        *flags,
        out=out,
    )
    errors = np.array(
        [[summary["methods"][m][key] for key in ("mse", "cmd")] for m in ["pearson", *methods]]
    )
    return np.asarray(errors[0] / errors[1:])


def downsampled(arguments: argparse.Namespace) -> None:
    priors = prior_flags(arguments.data)[:8]
    table = {}
    paper = ["--depth", "total", "--noise", "counting"]
    for name in OTHER_SETS + SETS:
        path = write_counts(arguments.out / "counts.csv", *known_genes(arguments, name))
        plain = gains(arguments, path, ["scena"])
        alone = gains(arguments, path, ["scena", *PEERS], *paper)
        informed = gains(arguments, path, ["scena"], *paper, *priors)
        raw = gains(arguments, path, ["scena"], *paper, "--normalize", "none")
        table[name] = np.vstack([plain, alone[:1], informed, raw, alone[1:]])
    table["geometric mean of the last five"] = np.exp(np.mean([np.log(table[s]) for s in SETS], 0))
    print_table(
        "Gain over Pearson, MSE / CMD",
        ["set", "defaults", "total depth", "with priors", "--normalize none", *PEERS],
        ([name, *("{:.2f} / {:.2f}".format(*gain) for gain in row)] for name, row in table.items()),
    )


def pairs_of(folder: Path) -> Array:
    matrix = np.load(folder / "correlation.npy")
    return np.asarray(matrix[np.triu_indices(len(matrix), 1)])


def shuffled(arguments: argparse.Namespace) -> None:
    rng = np.random.default_rng(1)
    out = arguments.out / "estimate"
    rows = []
    for name in SETS:
        genes, counts = known_genes(arguments, name)
        counts = counts[:, counts.sum(0) > 0]
        depth = counts.sum(0)
        row: list[object] = [name]
        for values in counts, rng.poisson(rng.permuted(counts / depth, axis=1) * depth):
            path = write_counts(arguments.out / "counts.csv", genes, values)
            flags = ["--genes", 2000, "--max-edges", 0, "--quiet"]
            row.append(
                run(arguments.scena, "correlate", path, *flags, out=out)["edges"]["significant"]
            )
        ours = pairs_of(out)
        run(arguments.scena, "correlate", path, *flags, "--method", "pearson", out=out)
        rows.append([*row, f"{ours.mean():.4f}", f"{pairs_of(out).mean():.4f}"])
    print_table(
        "Edges, and the mean r once shuffled",
        ["set", "real", "shuffled", "mean r", "Pearson's"],
        rows,
    )


def simulated(arguments: argparse.Namespace) -> None:
    counts, truth_file, out = (arguments.out / name for name in ("x.h5ad", "truth.npy", "estimate"))
    rows = []
    for cells in 3_000, 30_000, 100_000, 1_000_000:
        sizes = ["--genes", 2000, "--cells", cells, "--truth", truth_file, "--quiet"]
        run(arguments.scena, "simulate", *sizes, out=counts)
        row: list[object] = [f"{cells:,}"]
        for method in "cscore", "pearson", "scena":
            if method != "scena" and cells > 100_000:
                row.insert(1, "")
                continue
            run(arguments.scena, "correlate", counts, "--method", method, "--quiet", out=out)
            kept = [int(gene[4:]) - 1 for gene in (out / "genes.txt").read_text().split()]
            whole = np.load(truth_file)
            truth = whole[np.ix_(kept, kept)][np.triu_indices(len(kept), 1)]
            found = pairs_of(out)
            row.insert(
                1, f"{np.mean((found - truth) ** 2):.5f} ({found @ truth / (truth @ truth):.2f})"
            )
        edges = read_table(out / "edges.tsv")
        true = np.array([whole[int(e["gene_a"][4:]) - 1, int(e["gene_b"][4:]) - 1] for e in edges])
        low, high = (np.array([float(e[end]) for e in edges]) for end in ("low", "high"))
        cover = np.mean(((low <= true) & (true <= high))[true != 0])
        rows.append([*row, f"{len(edges):,}", f"{np.mean(true == 0):.1%}", f"{cover:.0%}"])
    print_table(
        "MSE against the truth (slope)",
        ["cells", "scena", "pearson", "cscore", "edges", "false", "cover"],
        rows,
    )


if __name__ == "__main__":
    parsed = parse_arguments(__doc__, "scena-accuracy")
    for study in downsampled, shuffled, simulated:
        study(parsed)
