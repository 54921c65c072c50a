"""Writes the SCENA paper's simulation on the Darmanis brain cells, or a matrix made from it.

Arguments: the file to write, the data folder, and one of
  counts      the downsampled reference, as CSV
  pearson N   Pearson's correlation of the reference's first N genes, on log values
  pairwise N  the pairwise-complete correlation of the first N downsampled genes
"""

import gzip
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

SHAPE = 10


def first_fields(path: Path) -> list[tuple[str, str]]:
    with gzip.open(path, "rt") as text:
        return [(name, rest) for name, _, rest in (line.partition(",") for line in text)][1:]


def common_counts(data: Path) -> tuple[Array, Array]:
    """The names and counts of the genes that KEGG and the bulk tissues have too."""
    pathways = (data / "priors/kegg_human.gmt").read_text().splitlines()
    in_kegg = {gene for pathway in pathways for gene in pathway.split("\t")[2:]}
    wanted = in_kegg.intersection(dict(first_fields(data / "priors/bulk_human.csv.gz")))
    rows = [
        row for row in first_fields(data / "counts/darmanis_366/counts.csv.gz") if row[0] in wanted
    ]
    names, values = zip(*rows)
    return np.array(names), np.loadtxt(values, delimiter=",")


def reference_of(names: Array, counts: Array) -> tuple[Array, Array]:
    """The paper's Algorithm 1."""
    counts = counts[:, counts.sum(0) <= np.percentile(counts.sum(0), 95)]
    for cap, percent in (np.inf, 25), (1, 15):  # by total count, then by cells detected
        sizes = np.minimum(counts, cap).sum(1)
        keep = sizes >= np.percentile(sizes, percent)
        names, counts = names[keep], counts[keep]
    detected, depth = np.count_nonzero(counts, axis=1), counts.sum(0)
    keep = detected > np.median(detected)
    return names[keep], counts[keep][:, depth > np.percentile(depth, 5)]


def downsampled(reference: Array, zeros: float) -> Array:
    """The paper's Algorithm 2, at the rate that leaves this share of zeros."""
    values, repeats = np.unique(reference, return_counts=True)
    rates = np.geomspace(10, 1e5, 400)
    shares = (1 + values / rates[:, None]) ** -SHAPE @ repeats / reference.size
    rng = np.random.default_rng(1)
    efficiency = rng.gamma(SHAPE, 1 / np.interp(zeros, shares, rates), reference.shape[1])
    return np.asarray(rng.poisson(reference * efficiency))


def pairwise(logs: Array) -> Array:
    seen = (logs > 0).astype(float)
    pairs, sums = seen @ seen.T, logs @ seen.T
    spread = pairs * (logs**2 @ seen.T) - sums**2
    scale = np.sqrt(np.where(spread > 1e-8, spread, np.inf))
    matrix = (pairs * (logs @ logs.T) - sums * sums.T) / (scale * scale.T)
    np.fill_diagonal(matrix, 1)
    return np.asarray(matrix)


def main(out: Path, data: Path, kind: str, genes: int | None) -> None:
    names, counts = common_counts(data)
    names, reference = reference_of(names, counts)
    observed = downsampled(reference, float(np.mean(counts == 0)))
    if kind == "counts":
        header = ",".join(["gene", *(f"cell{c}" for c in range(observed.shape[1]))])
        np.savetxt(out, np.column_stack([names, observed]), "%s", ",", header=header, comments="")
    elif kind == "pearson":
        np.save(out, np.corrcoef(np.log1p(reference[:genes])).astype(np.float32))
    else:
        np.save(out, pairwise(np.log1p(observed[:genes])).astype(np.float32))


if __name__ == "__main__":
    main(
        Path(sys.argv[1]),
        Path(sys.argv[2]),
        sys.argv[3],
        int(sys.argv[4]) if sys.argv[4:] else None,
    )
