#!/usr/bin/python3
"""Repeats the SCENA paper's Table 2 and Figures 1 to 4 on the Darmanis brain cells.

scena's default method is an extra row. The figures are in report.html of the folder it writes.
"""

import numpy as np

from common import parse_arguments, print_table, prior_flags, read_table, run


def separation(rows: list[dict[str, str]]) -> float:
    """The share of the variance of two standardised components that lies between the types."""
    labels = np.array([row["label"] for row in rows])
    scores = np.array([[row["pc1"], row["pc2"]] for row in rows], dtype=float)
    within = sum(scores[labels == kind].var(0) * np.mean(labels == kind) for kind in set(labels))
    return float(np.mean(1 - within / scores.var(0)))


def main() -> None:
    arguments = parse_arguments(__doc__, "scena-study")
    folder = arguments.data / "counts/darmanis_366"
    out = arguments.out
    flags = ["--labels", folder / "labels.csv", "--genes", "common", "--normalize", "none"]
    flags += ["--depth", "total", "--noise", "counting"]
    summary = run(
        arguments.scena,
        "evaluate",
        folder / "counts.csv.gz",
        *flags,
        *prior_flags(arguments.data),
        out=out,
    )

    plain = summary["methods"]["pearson"]
    print_table(
        "Table 2: {genes} genes x {cells} cells, {zeros:.0%} zeros".format(**summary),
        ["method", "MSE", "CMD", "gain over Pearson"],
        (
            [
                name,
                f"{s['mse']:.5f}",
                f"{s['cmd']:.3f}",
                f"{plain['mse'] / s['mse']:.2f} / {plain['cmd'] / s['cmd']:.2f}",
            ]
            for name, s in summary["methods"].items()
        ),
    )
    weights = {
        row["estimate"]: float(row["weight"])
        for row in read_table(out / "weights.tsv")
        if row["method"] == "paper-ridge"
    }
    print_table(
        "Figure 1: the single estimates",
        ["estimate", "MSE", "CMD", "ridge weight"],
        (
            [
                row["estimate"],
                f"{float(row['mse']):.4f}",
                f"{float(row['cmd']):.3f}",
                f"{weights[row['estimate']]:+.3f}",
            ]
            for row in read_table(out / "single_estimates.tsv")
        ),
    )
    cells = [row for row in read_table(out / "scores.tsv") if row["pc1"] != "NA"]
    print_table(
        "Figure 2: separation of the types",
        ["method", "share of variance"],
        (
            [name, f"{separation([row for row in cells if row['method'] == name]):.2f}"]
            for name in ["reference", *summary["methods"]]
        ),
    )
    for title, across, score in ("Figure 3: ARI by share of variance", "variance", "ari"), (
        "Figure 4: F1 by number of edges",
        "edges",
        "f1",
    ):
        curves: dict[str, dict[str, str]] = {}
        for row in read_table(out / f"{score}.tsv"):
            curves.setdefault(row["method"], {})[
                row[across].replace("NA", "default recipe")
            ] = f"{float(row[score]):.2f}"
        print_table(
            title,
            ["method", *curves["pearson"]],
            ([name, *curve.values()] for name, curve in curves.items()),
        )


if __name__ == "__main__":
    main()
