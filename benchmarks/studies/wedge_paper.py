#!/usr/bin/python3
"""Repeats the WEDGE paper's simulation and its Zeisel experiment, with the sweep of lambda."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.cluster.vq import kmeans, vq

from common import Array, parse_arguments, print_table, read_rows, read_values, run

LAMBDAS = (0, 0.05, 0.1, 0.15, 0.3, 0.5, 1)
DROPOUT_RATES = (0.3, 0.5, 0.7, 0.85)


def equal_sums(values: Array) -> Array:
    return np.asarray(1e4 * values / np.maximum(values.sum(0), 1e-9))


def on_wedge_scale(counts: Array) -> Array:
    return np.asarray(np.log1p(equal_sums(counts)))


def row_cmd(found: Array, reference: Array) -> float:
    """The correlation matrix distance between the rows' correlations."""
    with np.errstate(invalid="ignore"):
        a, b = (np.nan_to_num(np.corrcoef(values)) for values in (found, reference))
    return float(1 - np.vdot(a, b) / (np.linalg.norm(a) * np.linalg.norm(b)))


def kmeans_ari(values: Array, types: Array) -> float:
    """The adjusted Rand index of k-means on 20 principal components of the columns."""
    _, sizes, right = np.linalg.svd(values - values.mean(1, keepdims=True), full_matrices=False)
    scores = right[:20].T * sizes[:20]
    clusters = vq(scores, kmeans(scores, types.max() + 1, iter=50, seed=1)[0])[0]
    pairs = np.triu_indices(len(types), 1)
    a, b = ((labels[:, None] == labels)[pairs] for labels in (clusters, types))
    chance = a.mean() * b.mean()
    return float(((a & b).mean() - chance) / ((a.mean() + b.mean()) / 2 - chance))


def impute(arguments: argparse.Namespace, counts: Path, weight: float) -> tuple[Array, float]:
    """The imputed matrix and the objective."""
    out = arguments.out / "imputed"
    summary = run(arguments.scena, "impute", counts, "--lambda", weight, "--quiet", out=out)
    return np.load(out / "imputed.npy"), summary["objective"]


def simulation(arguments: argparse.Namespace) -> Iterator[list[str]]:
    folder = arguments.data / "wedge_figure1"
    markers = read_values(folder / "Mark_gene.csv.gz")[:, 0] > 0
    types = np.unique(read_rows(folder / "cellType.csv.gz"), return_inverse=True)[1].ravel()
    reference = on_wedge_scale(read_values(folder / "Reference.csv.gz"))[markers]
    observed = on_wedge_scale(read_values(folder / "Observed.csv.gz"))
    imputed, objective = impute(arguments, folder / "Observed.csv.gz", 0.15)
    for name, values, loss in ("observed", observed, ""), ("WEDGE", imputed, f"{objective:.6f}"):
        ari = kmeans_ari(equal_sums(values), types)
        yield [name, loss, f"{ari:.3f}", f"{row_cmd(values[markers], reference):.3f}"]


def zeisel(arguments: argparse.Namespace) -> Iterator[list[str]]:
    counts = read_values(arguments.data / "counts/zeisel_1000genes_mouse/counts.csv.gz")
    counts = counts[(counts > 0).mean(1) > 0.4]
    reference = on_wedge_scale(counts)
    path = arguments.out / "observed.csv"
    for rate in DROPOUT_RATES:
        observed = counts * (np.random.default_rng(1).random(counts.shape) >= rate)
        lines = [["gene", *(f"cell{c}" for c in range(observed.shape[1]))]]
        lines += [[f"gene{g}", *map(str, row)] for g, row in enumerate(observed.astype(int))]
        path.write_text("".join(",".join(line) + "\n" for line in lines))
        results = [on_wedge_scale(observed), *(impute(arguments, path, w)[0] for w in LAMBDAS)]
        distances = [(row_cmd(r, reference), row_cmd(r.T, reference.T)) for r in results]
        yield [f"{rate:.0%}", *(f"{genes:.2f} / {cells:.2f}" for genes, cells in distances)]


def main() -> None:
    arguments = parse_arguments(__doc__, "wedge-paper")
    header = ["", "objective", "ARI", "marker-gene CMD"]
    print_table("The simulated set", header, simulation(arguments))
    header = ["dropped", "observed", *(f"λ = {weight}" for weight in LAMBDAS)]
    print_table("Zeisel's cells: gene CMD / cell CMD", header, zeisel(arguments))


if __name__ == "__main__":
    main()
