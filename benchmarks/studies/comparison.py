#!/usr/bin/python3
"""Measures the calibration and the power of `scena compare` on simulated donors."""

import argparse

import numpy as np

from common import parse_arguments, print_table, read_table, run

GENES, CELLS, SEEDS = 300, 250, 3
CASES: dict[str, list[object]] = {
    "nothing changes": ["--rewired", 0],
    "a third of the means change tenfold": ["--rewired", 0, "--shifted", 0.33],
    "a tenth of the genes are rewired": [],
    "the same; unlike donors of 30 to 1,000 cells": ["--size-ratio", 33, "--donor-spread", 0.38],
}
PAIRINGS: dict[str, list[object]] = {"": [], " paired": ["--paired"]}


def measure(arguments: argparse.Namespace, donors: int, flags: list[object]) -> list[str]:
    """Over all seeds. Recall and cover are of true differences above 0.2."""
    null_p, covered, true, false, planted = [], [], 0, 0, 0
    for seed in range(1, SEEDS + 1):
        counts, truth_file = arguments.out / "counts.h5ad", arguments.out / "truth.npy"
        size = ["--genes", GENES, "--cells", 2 * donors * CELLS, "--density", 0.5, "--seed", seed]
        drawn = ["--donors", donors, "--truth", truth_file, *size, *flags]
        run(arguments.scena, "simulate", *drawn, "--quiet", out=counts)
        out = arguments.out / "changes"
        design = ["--condition", "condition", "--replicates", "donor", "--quiet"]
        run(arguments.scena, "compare", counts, *design, out=out)
        rows = read_table(out / "differences.tsv")
        a, b = ([int(row[side][4:]) - 1 for row in rows] for side in ("gene_a", "gene_b"))
        truth = np.load(truth_file)[a, b]
        p, fdr, low, high = (
            np.array([row[name] for row in rows], float) for name in ("p", "fdr", "low", "high")
        )
        strong = abs(truth) > 0.2
        null_p += p[truth == 0].tolist()
        covered += ((low <= truth) & (truth <= high))[strong].tolist()
        true += ((fdr <= 0.05) & (truth != 0)).sum()
        false += ((fdr <= 0.05) & (truth == 0)).sum()
        planted += (fdr[strong] <= 0.05).sum()
    shares = [f"{np.mean(np.array(null_p) < level):.4f}" for level in (0.05, 0.001)]
    found = [f"{planted / len(covered):.2f}", f"{np.mean(covered):.2f}"] if covered else ["", ""]
    return [*shares, f"{false} of {true + false}", *found]


def main() -> None:
    arguments = parse_arguments(__doc__, "comparison")
    print_table(
        f"{GENES} genes, {CELLS} cells a sample, {SEEDS} seeds",
        ["case", "donors", "null p < 0.05", "< 0.001", "false calls", "recall", "cover"],
        (
            [name, f"{donors}{kind}", *measure(arguments, donors, [*flags, *paired])]
            for name, flags in CASES.items()
            for donors in (3, 8, 40)
            for kind, paired in PAIRINGS.items()
        ),
    )


if __name__ == "__main__":
    main()
