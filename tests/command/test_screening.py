"""Merged, unfiltered, corrected and subset matrices give the right estimate, or are refused."""

import numpy as np

from support import CommandTest

GENE_COUNT, CELL_COUNT, MODULE_SIZE, CORRELATION = 400, 1200, 12, 0.6


def simulate_molecules(rng):
    """Genes x cells. The first MODULE_SIZE genes have the correlation CORRELATION."""
    logs = rng.normal(size=(GENE_COUNT, CELL_COUNT))
    logs[:MODULE_SIZE] *= np.sqrt(1 - CORRELATION)
    logs[:MODULE_SIZE] += np.sqrt(CORRELATION) * rng.normal(size=CELL_COUNT)
    means = rng.lognormal(-0.3, 1.3, (GENE_COUNT, 1))
    means[:MODULE_SIZE] = 2
    return rng.poisson(means * np.exp(0.5 * logs) * rng.lognormal(0, 0.4, CELL_COUNT))


class Screening(CommandTest):
    def setUp(self):
        super().setUp()
        self.rng = np.random.default_rng(1)
        self.counts = simulate_molecules(self.rng)

    def check_estimate(self, values, *flags):
        """Checks the module's correlation and the false edges, and returns the summary."""
        self.scena("correlate", self.write_counts(values), "--out", "fit", *flags)
        module = np.load(self.folder / "fit/correlation.npy")[:MODULE_SIZE, :MODULE_SIZE]
        mean = module[np.triu_indices(len(module), 1)].mean()
        self.assertAlmostEqual(mean, CORRELATION, delta=0.1)
        edges = self.table("fit/edges.tsv")
        self.assertLessEqual(sum(int(edge["gene_b"][1:]) >= MODULE_SIZE for edge in edges), 12)
        return self.summary("fit")

    def check_refusal(self, values, cause):
        self.refused("correlate", self.write_counts(values), "--out", "fit", saying=cause)
        self.assertFalse((self.folder / "fit").exists())

    def count_dropped_cells(self, reason):
        return sum(row["reason"].startswith(reason) for row in self.table("fit/dropped.tsv"))

    def test_few_reads_for_each_molecule_are_detected(self):
        reads = self.counts + self.rng.poisson(1.5 * self.counts)
        self.assertEqual(self.check_estimate(reads)["measurement"]["noise"], "amplified")

    def test_reads_merged_with_molecule_counts_need_no_covariate(self):
        for read_cell_count, gain in (150, 40), (900, 40), (400, 4):
            with self.subTest(read_cell_count=read_cell_count, gain=gain):
                values = self.counts.copy()
                molecules = values[:, :read_cell_count]
                molecules += self.rng.negative_binomial(molecules + 1e-12, 1 / gain)
                self.check_estimate(values)

    def test_repeated_cells_are_left_out(self):
        summary = self.check_estimate(np.c_[self.counts, self.counts[:, :500]])
        self.assertEqual(summary["cells"], CELL_COUNT)
        self.assertEqual(self.count_dropped_cells("duplicate of c"), 500)

    def test_empty_droplets_are_left_out(self):
        pool = self.counts.sum(1) / self.counts.sum()
        ambient = self.rng.poisson(np.outer(pool, self.rng.lognormal(3, 0.4, 5000)))
        summary = self.check_estimate(np.c_[self.counts, ambient])
        self.assertAlmostEqual(summary["cells"], CELL_COUNT, delta=10)
        self.assertGreater(self.count_dropped_cells("empty droplet"), 4990)

    def test_shallow_cells_are_kept(self):
        self.counts[:, ::2] = self.rng.binomial(self.counts[:, ::2], 0.06)
        self.scena("correlate", self.write_counts(self.counts), "--out", "fit")
        self.assertEqual(self.summary("fit")["cells"], CELL_COUNT)

    def test_a_log_normalised_part_is_refused(self):
        values = self.counts.astype(float)
        values[:, :60] = np.log1p(1e4 * values[:, :60] / values[:, :60].sum(0))
        self.check_refusal(values, ["60 of the 1200 cells", "log-normalised"])

    def test_binary_cells_are_refused(self):
        self.check_refusal(np.minimum(self.counts, 1), "binary")
        self.counts[:, :100] = np.minimum(self.counts[:, :100], 1)
        self.check_refusal(self.counts, "binary")

    def test_depth_corrected_counts_are_refused(self):
        depth, shares = self.counts.sum(0), self.counts.sum(1, keepdims=True) / self.counts.sum()
        expected, target = shares * depth, shares * np.median(depth)
        scale = np.sqrt((target + target**2 / 4) / (expected + expected**2 / 4))
        corrected = np.round(target + (self.counts - expected) * scale).clip(0).astype(int)
        self.check_refusal(corrected, "SCTransform")

    def test_counts_downsampled_to_one_depth_are_accepted(self):
        cells = [self.rng.multivariate_hypergeometric(x, min(x.sum(), 400)) for x in self.counts.T]
        self.scena("correlate", self.write_counts(np.transpose(cells)), "--out", "fit")
        self.assertEqual(self.summary("fit")["measurement"]["noise"], "counting")

    def test_a_few_markers_take_their_depth_from_the_total(self):
        # Markers of one cell type: the other cells have none of them.
        is_marked = np.arange(CELL_COUNT) % 5 == 0
        markers = self.rng.poisson(self.counts.sum(0) / 200 * is_marked, (5, CELL_COUNT))
        totals = self.counts.sum(0) + markers.sum(0)
        rows = "".join(f"c{c},{total}\n" for c, total in enumerate(totals))
        self.write("cells.csv", "cell,total_counts\n" + rows)
        self.check_refusal(markers, ["5 genes", "depth", "total_counts"])
        for flags in [], ["--depth", "total_counts"]:
            self.scena("correlate", "counts.csv", "--cells", "cells.csv", "--out", "fit", *flags)
            self.assertEqual(self.summary("fit")["cells"], CELL_COUNT)
            self.assertGreater(np.load(self.folder / "fit/correlation.npy").min(), 0.5)
