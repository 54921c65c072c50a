#!/usr/bin/python3
"""Draws the README's figure from the result of `scena demo`: figure.py scena-demo docs/demo.png"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

demo, out = map(Path, sys.argv[1:])
truth = np.load(demo / "truth.npy")
counts = np.genfromtxt(demo / "counts.csv", delimiter=",", skip_header=1)[:, 1:]
pearson = np.corrcoef(np.log1p(counts * np.median(counts.sum(0)) / counts.sum(0)))
# Genes of one module have the same direction in the truth, up to its sign.
linked = truth - np.eye(len(truth))
alike = np.abs(np.corrcoef(linked + 1e-9 * np.eye(len(truth)))) > 0.97
order = np.lexsort(
    (linked[np.arange(len(truth)), alike.argmax(1)] < 0, alike.argmax(1), alike.sum(1) == 1)
)

figure, axes = plt.subplots(1, 3, figsize=(9, 3), constrained_layout=True)
panels = {"Truth": truth, "Pearson": pearson, "scena": np.load(demo / "correlation.npy")}
for axis, (title, matrix) in zip(axes, panels.items()):
    image = axis.imshow(matrix[np.ix_(order, order)], cmap="RdBu_r", vmin=-0.7, vmax=0.7)
    axis.set(title=title, xticks=[], yticks=[], xlabel="genes", ylabel="genes")
figure.colorbar(image, ax=axes, label="correlation", shrink=0.85)
figure.savefig(out, dpi=100)
