#!/usr/bin/python3
"""Measures clusters against published labels, and modules and networks against a known truth."""

import argparse
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np

from common import ROOT, Array, parse_arguments, print_table, read_table, run, write_counts

LABELLED = ["darmanis_366", "mixology_celseq2_5cl", "pollen2014", "zheng_pbmc_facs", "kang_8donors"]
LABELLED += ["chu_100cells", "mixology_celseq2_3cl", "zeisel_1000genes_mouse"]
SIZES = [5, 5, 8, 8, 12, 20, 40, 100]


def clusters(arguments: argparse.Namespace) -> None:
    rows = []
    for name in LABELLED:
        folder = arguments.data / "counts" / name
        job = ["cluster", folder / "counts.csv.gz", "--cells", folder / "labels.csv", "--quiet"]
        job += ["--labels", "label"]
        header, *lines = (folder / "labels.csv").read_text().splitlines()
        types = len({line.split(",")[header.split(",").index("label")] for line in lines})
        free = run(arguments.scena, *job, out=arguments.out / "clusters")
        told = run(arguments.scena, *job, "--clusters", types, out=arguments.out / "clusters")
        aris = (f"{summary['ari']:.2f}" for summary in (free, told))
        rows.append([name, free["cells"], types, free["clusters"], *aris])
    print_table("Clusters", ["set", "cells", "types", "found", "ARI", "told the number"], rows)


def counts_of(logs: Array, mean: float, rng: np.random.Generator, path: Path) -> Array:
    """Writes Poisson counts of this standard normal expression, and returns their log values."""
    genes, cells = logs.shape
    levels = rng.lognormal(np.log(mean), 0.7, (genes, 1)) * np.exp(0.7 * logs)
    counts = rng.poisson(levels * rng.lognormal(0, 0.4, cells))
    write_counts(path, [f"g{g}" for g in range(genes)], counts)
    return np.asarray(np.log1p(counts * np.median(counts.sum(0)) / counts.sum(0)))


def recovery(found: Array, block: Array) -> list[str]:
    """Each programme's best F1 score, and the independent genes that are in a module."""
    scores = [
        max(
            (2 * np.sum((found == m) & (block == b)) / (np.sum(found == m) + size))
            for m in range(1, max(found.max(), 1) + 1)
        )
        for b, size in enumerate(SIZES)
    ]
    return [" ".join(f"{score:.2f}" for score in scores), str(np.sum(found[block < 0] > 0))]


def modules(arguments: argparse.Namespace) -> None:
    rng, out, rows = np.random.default_rng(1), arguments.out, []
    block = np.concatenate([np.repeat(range(len(SIZES)), SIZES), np.full(2000 - sum(SIZES), -1)])
    logs = rng.normal(size=(2000, 1500))
    shared = rng.normal(size=(len(SIZES), 1500))[block[block >= 0]]
    logs[block >= 0] = np.sqrt(0.6) * shared + np.sqrt(0.4) * logs[block >= 0]
    counts_of(logs, 0.6, rng, out / "counts.csv")
    start = time.monotonic()
    run(arguments.scena, "correlate", out / "counts.csv", "--quiet", out=out / "estimate")
    run(arguments.scena, "modules", out / "estimate", "--quiet", out=out / "modules")
    seconds = time.monotonic() - start
    found = np.array([int(row["module"]) for row in read_table(out / "modules/modules.tsv")])
    rows.append(["scena", *recovery(found, block), f"{seconds:.1f}"])
    for power in (3, 6, 12) if shutil.which("Rscript") else ():
        script = [ROOT / "benchmarks/peers/wgcna.R", out / "counts.csv", out / "wgcna.txt", power]
        subprocess.run(["Rscript", *map(str, script)], check=True, capture_output=True)
        seconds, *labels = np.loadtxt(out / "wgcna.txt")
        found = np.array(labels, int)
        rows.append([f"WGCNA, power {power}", *recovery(found, block), f"{seconds:.1f}"])
    print_table(f"Modules of {SIZES} genes", ["method", "F1", "stray genes", "seconds"], rows)


def sparse_graph(genes: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Two thirds of the genes are linked, each to one or two earlier ones."""
    precision = np.zeros((genes, genes))
    for g in range(1, 2 * genes // 3):
        for h in rng.choice(g, min(g, 1 + (rng.random() < 0.3)), replace=False):
            precision[g, h] = precision[h, g] = rng.uniform(0.6, 1) * rng.choice([-1, -1, -1, 1])
    covariance = np.linalg.inv(precision + np.diag(1.05 * abs(precision).sum(1) + 0.1))
    scale = np.sqrt(np.diag(covariance))
    return precision != 0, covariance / np.outer(scale, scale)


def shrunk_partials(logs: Array) -> Array:
    """GeneNet's estimate: the inverse of Schäfer and Strimmer's shrunk correlations."""
    genes, cells = logs.shape
    unit = (logs - logs.mean(1, keepdims=True)) / logs.std(1, keepdims=True)
    pearson, others = unit @ unit.T / cells, ~np.eye(genes, dtype=bool)
    noise = (unit**2 @ (unit**2).T / cells - pearson**2) / (cells - 1)
    kept = 1 - min(noise[others].sum() / (pearson[others] ** 2).sum(), 1)
    inverse = np.linalg.inv(np.where(others, kept * pearson, 1))
    return np.asarray(inverse / np.sqrt(np.outer(np.diag(inverse), np.diag(inverse))))


def networks(arguments: argparse.Namespace) -> None:
    rng, out, rows = np.random.default_rng(1), arguments.out, []
    for cells, mean in (500, 5.0), (2000, 2.0), (10000, 0.7):
        linked, correlation = sparse_graph(300, rng)
        logs = np.linalg.cholesky(correlation) @ rng.normal(size=(300, cells))
        logs = counts_of(logs, mean, rng, out / "counts.csv")

        def links(method: str, *flags: object) -> list[bool]:
            job = ["correlate", out / "counts.csv", "--method", method, "--quiet"]
            run(arguments.scena, *job, out=out / "estimate")
            run(arguments.scena, "network", out / "estimate", "--quiet", *flags, out=out / "links")
            edges = read_table(out / "links/edges.tsv")
            return [linked[int(e["gene_a"][1:]), int(e["gene_b"][1:])] for e in edges]

        ours, upper = links("scena"), np.triu_indices(300, 1)
        true = min(int(linked[upper].sum()), len(ours))
        glasso = links("pearson", "--edges", len(ours))
        genenet = linked[upper][np.argsort(-abs(shrunk_partials(logs)[upper]))][: len(ours)]
        found = (f"{sum(hits[:true])} ({sum(hits)})" for hits in (ours, glasso, list(genenet)))
        rows.append([f"{cells:,}", mean, true, len(ours), *found])
    header = ["cells", "mean count", "true links", "links", "scena", "glasso", "GeneNet"]
    print_table("True links among as many strongest (and among all)", header, rows)


if __name__ == "__main__":
    parsed = parse_arguments(__doc__, "scena-programmes")
    for study in clusters, modules, networks:
        study(parsed)
